import { ensureTables } from '@crowsnest/dynamo';
import { cancelTransaction, Cleanup, injectFault, openTestHost } from '@crowsnest/testing';
import { afterEach, beforeEach, describe, expect, it } from 'vitest';
import { dumpTables, listStores, loadItems } from './tables';
import { retryWhileThrottled } from './throttling';

const cleanup = new Cleanup();
let dynamo, store, table;
beforeEach(async () => {
  ({ dynamo } = await openTestHost(cleanup));
  [store] = listStores(dynamo);
  table = store.specs[0].table.getName().slice(dynamo.tablePrefix.length);
  await ensureTables(dynamo, store.specs, true);
});
afterEach(() => cleanup.run());

const ITEMS = Array.from({ length: 5 }, (_, index) => ({ PK: { S: 'a' }, SK: { S: String(index) } }));
const failWith = (name) => () => Promise.reject(Object.assign(new Error(name), { name }));
const processNothing = async ({ RequestItems }) => ({ UnprocessedItems: RequestItems });

async function processOne({ RequestItems }, send) {
  const [[name, [first, ...rest]]] = Object.entries(RequestItems);
  await send({ RequestItems: { [name]: [first] } });
  return { UnprocessedItems: rest.length > 0 ? { [name]: rest } : {} };
}

async function dump() {
  const items = [];
  for await (const part of dumpTables(dynamo)) items.push(...part.items);
  return items;
}

describe('a throttled backup or restore', () => {
  it.each(['ProvisionedThroughputExceededException', 'ThrottlingException', 'RequestLimitExceeded'])(
    'repeats every kind of request after %s',
    async (name) => {
      const faults = ['BatchWriteItem', 'Scan', 'DescribeTable'].map((operation) =>
        injectFault(dynamo, operation, 2, failWith(name)),
      );
      retryWhileThrottled(dynamo);
      await loadItems(dynamo, table, ITEMS);
      expect([await dump(), faults.map(({ left }) => left)]).toEqual([ITEMS, [0, 0, 0]]);
    },
  );

  it('sends unprocessed items again', async () => {
    injectFault(dynamo, 'BatchWriteItem', Infinity, processOne);
    injectFault(dynamo, 'BatchWriteItem', 2, processNothing);
    retryWhileThrottled(dynamo);
    await loadItems(dynamo, table, ITEMS);
    expect(await dump()).toEqual(ITEMS);
  });

  it.each([
    ['an error', 'BatchWriteItem', failWith('ThrottlingException')],
    ['unprocessed items', 'BatchWriteItem', processNothing],
    ['a cancelled transaction', 'TransactWriteItems', cancelTransaction('ThrottlingError')],
  ])('gives up at its time limit, if the throttling shows as %s', async (_, operation, fault) => {
    injectFault(dynamo, operation, Infinity, fault);
    retryWhileThrottled(dynamo, { maxStallMs: 100 });
    await expect(loadItems(dynamo, table, ITEMS).then(() => store.format.write({ format: 1 }))).rejects.toThrow(
      "DynamoDB is unavailable: it has throttled a request for 0.1 s. Raise the tables' capacity",
    );
  });

  it('does not repeat a request that failed for another reason', async () => {
    injectFault(dynamo, 'BatchWriteItem', 1, failWith('AccessDeniedException'));
    retryWhileThrottled(dynamo);
    await expect(loadItems(dynamo, table, ITEMS)).rejects.toThrow('AccessDeniedException');
  });
});
