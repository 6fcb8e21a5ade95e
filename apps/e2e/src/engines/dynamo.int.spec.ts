import { randomUUID } from 'node:crypto';
import { setImmediate } from 'node:timers/promises';
import { DescribeTimeToLiveCommand } from '@aws-sdk/client-dynamodb';
import {
  BatchGetCommand,
  BatchWriteCommand,
  GetCommand,
  paginateQuery,
  PutCommand,
  TransactWriteCommand,
  UpdateCommand,
} from '@aws-sdk/lib-dynamodb';
import { buildPut, commitWriteGroups, ensureTables, fromStoredItem, getItems } from '@crowsnest/dynamo';
import { AccountEntities, sharedTable, TicketEntities } from '@crowsnest/entities';
import { cancelTransaction, Cleanup, injectFault, onCluster, openTestHost } from '@crowsnest/testing';
import { UnavailableError } from '@crowsnest/utils';
import { afterAll, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { PutTransaction } from 'dynamodb-toolbox/entity/actions/transactPut';
import { chunk } from 'es-toolkit';

const cleanup = new Cleanup();
let dynamo, entities, TableName, PK;
beforeAll(async () => {
  ({ dynamo } = await openTestHost(cleanup));
  entities = new AccountEntities(dynamo);
  TableName = entities.table.getName();
  await ensureTables(dynamo, [entities.spec], true);
});
beforeEach(() => void (PK = randomUUID()));
afterAll(() => cleanup.run());

const send = (command) => dynamo.documentClient.send(command);
const transact = (TransactItems, options) => send(new TransactWriteCommand({ TransactItems, ...options }));
const put = (SK, fields, options) => ({ Put: { TableName, Item: { PK, SK, ...fields }, ...options } });
const create = (SK, fields) => put(SK, fields, { ConditionExpression: 'attribute_not_exists(PK)' });
const get = async (SK) => (await send(new GetCommand({ TableName, Key: { PK, SK }, ConsistentRead: true }))).Item;
const range = (length) => Array.from({ length }, (_, index) => String(index));

async function query(key = 'PK', IndexName = undefined) {
  const input = {
    TableName,
    IndexName,
    KeyConditionExpression: `${key} = :pk`,
    ExpressionAttributeValues: { ':pk': PK },
  };
  const items = [];
  for await (const { Items } of paginateQuery({ client: dynamo.documentClient, pageSize: 500 }, input))
    items.push(...Items);
  return items;
}

describe('a transaction', () => {
  it('is rolled back entirely, index included, and gives its reasons in order', async () => {
    await transact([put('taken', { owner: 'first' })]);
    const claim = put(
      'taken',
      {},
      { ConditionExpression: 'attribute_not_exists(PK)', ReturnValuesOnConditionCheckFailure: 'ALL_OLD' },
    );
    await expect(transact([put('new', { GSI1PK: PK, GSI1SK: 'a' }), claim])).rejects.toMatchObject({
      name: 'TransactionCanceledException',
      CancellationReasons: [{ Code: 'None' }, { Code: 'ConditionalCheckFailed', Item: { owner: { S: 'first' } } }],
    });
    expect([await get('new'), await query('GSI1PK', 'GSI1')]).toEqual([undefined, []]);
  });

  it('updates, deletes and checks', async () => {
    await transact([put('a', { count: 1 }), put('b'), put('c')]);
    await transact([
      {
        Update: {
          TableName,
          Key: { PK, SK: 'a' },
          UpdateExpression: 'ADD #c :two',
          ExpressionAttributeNames: { '#c': 'count' },
          ExpressionAttributeValues: { ':two': 2 },
        },
      },
      { Delete: { TableName, Key: { PK, SK: 'b' } } },
      { ConditionCheck: { TableName, Key: { PK, SK: 'c' }, ConditionExpression: 'attribute_exists(PK)' } },
    ]);
    expect(await query()).toEqual([
      { PK, SK: 'a', count: 3 },
      { PK, SK: 'c' },
    ]);
  });

  it.each([
    ['101 actions', () => range(101).map((SK) => put(SK))],
    ['one item twice', () => [put('a'), put('a')]],
    ['an empty key', () => [put('a'), put('')]],
    ['a key of the wrong type', () => [put('a'), put(1)]],
    ['an index key of the wrong type', () => [put('a'), put('b', { GSI1PK: 1, GSI1SK: 'b' })]],
    ['a condition that does not parse', () => [put('a'), put('b', {}, { ConditionExpression: 'a = = b' })]],
    ['over 4 MB', () => range(12).map((SK) => put(SK, { text: 'x'.repeat(390_000) }))],
    ['an item over 400 KB, counted in bytes', () => [put('a'), put('b', { text: '€'.repeat(140_000) })]],
  ])('is rejected with %s', async (_, actions) => {
    await expect(transact(actions())).rejects.toMatchObject({
      name: expect.stringMatching(/Validation|TransactionCanceled/),
    });
    expect(await query()).toEqual([]);
  });

  // The SDK's retries depend on this. The embedded engine is called without the SDK, so it does not need it.
  if (onCluster)
    it('runs only once for each idempotency token', async () => {
      const options = { ClientRequestToken: randomUUID() };
      await transact([create('a')], options);
      await transact([create('a')], options);
      await expect(transact([create('b')], options)).rejects.toMatchObject({
        name: 'IdempotentParameterMismatchException',
      });
    });

  it('succeeds for only one of many concurrent writers', async () => {
    const results = await Promise.allSettled(
      range(30).map((writer) => transact([create('claim'), put(`by ${writer}`)])),
    );
    expect(results.filter(({ status }) => status === 'fulfilled')).toHaveLength(1);
    expect(await query()).toHaveLength(2);
  });
});

describe('a table', () => {
  it('loses no concurrent update', async () => {
    const update = {
      TableName,
      Key: { PK, SK: 'a' },
      UpdateExpression: 'ADD hits :one',
      ExpressionAttributeValues: { ':one': 1 },
    };
    await Promise.all(range(100).map(() => send(new UpdateCommand(update))));
    expect(await get('a')).toMatchObject({ hits: 100 });
  });

  it('sorts by UTF-8 bytes', async () => {
    const keys = ['A', 'a', 'a#', 'a/', 'ab', 'é', '\uff5e', '😀'];
    await transact([...keys].reverse().map((SK) => put(SK)));
    expect((await query()).map(({ SK }) => SK)).toEqual(keys);
  });

  it('moves an item in its index, and out of it', async () => {
    await transact([put('a', { GSI1PK: PK, GSI1SK: '1' }), put('b', { GSI1PK: PK, GSI1SK: '2' })]);
    await send(new PutCommand(put('a', { GSI1PK: PK, GSI1SK: '3', hidden: true }).Put));
    await send(new PutCommand(put('b').Put));
    expect(await query('GSI1PK', 'GSI1')).toEqual([{ PK, SK: 'a', GSI1PK: PK, GSI1SK: '3' }]);
  });

  it('shows each kind of change to a query that was asked before', async () => {
    const indexed = (SK, GSI1SK) => put(SK, { GSI1PK: PK, GSI1SK });
    const list = async () => [
      (await query()).map(({ SK, note = '' }) => SK + note),
      (await query('GSI1PK', 'GSI1')).map(({ SK }) => SK),
    ];
    expect(await list()).toEqual([[], []]);
    await transact([indexed('a', '1'), indexed('b', '2')]);
    expect(await list()).toEqual([
      ['a', 'b'],
      ['a', 'b'],
    ]);
    await transact([put('a', { GSI1PK: PK, GSI1SK: '3', note: '!' })]);
    expect(await list()).toEqual([
      ['a!', 'b'],
      ['b', 'a'],
    ]);
    await transact([{ Delete: { TableName, Key: { PK, SK: 'b' } } }]);
    expect(await list()).toEqual([['a!'], ['a']]);
  });

  it('shows a write to the next query, even if another query ran during that write', async () => {
    for (const SK of range(30)) {
      let isWritten = false;
      const writing = transact([put(SK)]).finally(() => (isWritten = true));
      for (let reads = 0; !isWritten && reads < 100; reads++) await Promise.all([query(), setImmediate()]);
      await writing;
      expect(await query()).toHaveLength(Number(SK) + 1);
    }
  });

  it('rejects a batch that is too large, or names an item twice', async () => {
    const read = (SKs) =>
      send(new BatchGetCommand({ RequestItems: { [TableName]: { Keys: SKs.map((SK) => ({ PK, SK })) } } }));
    const write = (SKs) =>
      send(
        new BatchWriteCommand({
          RequestItems: { [TableName]: SKs.map((SK) => ({ PutRequest: { Item: { PK, SK } } })) },
        }),
      );
    for (const request of [
      () => read(range(101)),
      () => read(['a', 'a']),
      () => write(range(26)),
      () => write(['a', 'a']),
    ])
      await expect(request()).rejects.toMatchObject({ name: 'ValidationException' });
    expect(await query()).toEqual([]);
  });

  it('pages through many items with one index key', async () => {
    for (const keys of chunk(range(1_200), 25)) {
      const requests = keys.map((SK) => ({ PutRequest: { Item: { PK, SK, GSI1PK: PK, GSI1SK: 'same' } } }));
      await send(new BatchWriteCommand({ RequestItems: { [TableName]: requests } }));
    }
    expect((await query('GSI1PK', 'GSI1')).map(({ SK }) => SK).sort()).toEqual(range(1_200).sort());
  });
});

describe('ensureTables', () => {
  it('lets several replicas create a table at once, and enables expiry', async () => {
    const spec = sharedTable('raced', dynamo);
    await Promise.all(range(3).map(() => ensureTables(dynamo, [spec], true)));
    const answer = await dynamo.client.send(new DescribeTimeToLiveCommand({ TableName: spec.table.getName() }));
    expect(answer.TimeToLiveDescription).toEqual({ AttributeName: 'expiresAt', TimeToLiveStatus: 'ENABLED' });
  });

  it('creates nothing if that is turned off', async () => {
    await ensureTables(dynamo, [entities.spec], false);
    await expect(ensureTables(dynamo, [sharedTable('absent', dynamo)], false)).rejects.toThrow(/absent is missing/);
  });

  it('names the keys and indexes that an existing table lacks', async () => {
    await ensureTables(dynamo, [sharedTable('to-dos', dynamo)], true);
    await expect(ensureTables(dynamo, new TicketEntities(dynamo).specs, true)).rejects.toThrow(
      /to-dos lacks the key \(id\) and the index repo-status \(repo, status\)/,
    );
  });
});

describe('commitWriteGroups', () => {
  async function commit(groups) {
    const done = [];
    await commitWriteGroups(dynamo, groups, (committed) =>
      done.push(...committed.map((group) => groups.indexOf(group))),
    );
    return done.sort((a, b) => a - b);
  }

  it('splits by actions and by bytes', async () => {
    const many = range(150).map((SK) => ({ writes: [put(`${SK}a`), put(`${SK}b`)] }));
    const large = range(15).map((SK) => ({ writes: [put(SK, { text: '€'.repeat(120_000) })] }));
    expect(await commit([...many, ...large])).toHaveLength(165);
    expect(await query()).toHaveLength(315);
  });

  it('skips only the group whose condition fails', async () => {
    await transact([put('taken')]);
    const groups = [{ writes: [put('a')] }, { writes: [put('b'), create('taken')] }, { writes: [put('c')] }];
    expect(await commit(groups)).toEqual([0, 2]);
    expect((await query()).map(({ SK }) => SK)).toEqual(['a', 'c', 'taken']);
  });

  it.each(['TransactionConflict', 'ThrottlingError'])('tries again after a %s', async (code) => {
    const fault = injectFault(dynamo, 'TransactWriteItems', 2, cancelTransaction(code));
    expect(await commit([{ writes: [create('a')] }])).toEqual([0]);
    expect([fault.left, await get('a')]).toEqual([0, { PK, SK: 'a' }]);
  });

  it('throws UnavailableError if the store is throttled', async () => {
    const throttled = Object.assign(new Error('Slow down'), { name: 'ProvisionedThroughputExceededException' });
    injectFault(dynamo, 'TransactWriteItems', 1, () => Promise.reject(throttled));
    await expect(commit([{ writes: [put('a')] }])).rejects.toThrow(UnavailableError);
  });
});

describe('an error', () => {
  const failWith = (error) => {
    injectFault(dynamo, 'GetItem', 1, () => Promise.reject(error));
    return get('a');
  };

  it.each([NaN, Infinity, 2 ** 60, new Set()])('is no outage if %o cannot be stored', async (value) => {
    const error = await transact([put('a', { value })]).catch((error) => error);
    expect(error).toMatchObject({ name: 'Error' });
  });

  it.each([TypeError, RangeError, ReferenceError])('is no outage if it is a %o', async (ErrorClass) => {
    await expect(failWith(new ErrorClass('a bug'))).rejects.toThrow(ErrorClass);
  });

  it.each([
    ['a refused connection', Object.assign(new Error('refused'), { code: 'ECONNREFUSED' })],
    ['a full disk', new Error('The disk is full')],
    ["a proxy's error page", Object.assign(new SyntaxError('Unexpected token <'), { $metadata: { attempts: 3 } })],
  ])('is an outage if it is %s', async (_, error) => {
    await expect(failWith(error)).rejects.toThrow(UnavailableError);
  });
});

describe('items', () => {
  const token = (id) => ({ id, name: 'ci', login: 'mona', role: 'member', createdAt: 'now', secretHash: 'hash' });

  it('are written and read as dynamodb-toolbox would', () => {
    const { Item } = buildPut(entities.token, token('1')).Put;
    expect(Item).toEqual(entities.token.build(PutTransaction).item(token('1')).params().Put.Item);
    expect(fromStoredItem(entities.token, Item)).toEqual(token('1'));
  });

  it('are all read even if the store leaves keys unprocessed', async () => {
    const writes = range(130).map((id) => buildPut(entities.token, token(id)));
    for (const batch of chunk(writes, 100)) await transact(batch);
    injectFault(dynamo, 'BatchGetItem', 3, async ({ RequestItems }, forward) => {
      const [first, ...Keys] = RequestItems[TableName].Keys;
      const answer = await forward({ RequestItems: { [TableName]: { Keys: [first] } } });
      return { ...answer, UnprocessedKeys: { [TableName]: { Keys } } };
    });
    const keys = writes.map(({ Put: { Item } }) => ({ PK: Item.PK, SK: Item.SK }));
    const items = await getItems(entities.token, [...keys, ...keys, { PK, SK: 'absent' }]);
    expect(items.map(({ id }) => id).sort()).toEqual(range(130).sort());
  });
});
