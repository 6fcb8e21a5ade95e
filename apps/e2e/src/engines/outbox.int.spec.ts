import { ScanCommand } from '@aws-sdk/lib-dynamodb';
import { numberedEvent, TOPICS } from '@crowsnest/contracts';
import { ensureTables, Outbox } from '@crowsnest/dynamo';
import { sharedTable } from '@crowsnest/entities';
import { Cleanup, eventually, openTestHost, parseRecords, recordTopic } from '@crowsnest/testing';
import { UnavailableError } from '@crowsnest/utils';
import { afterEach, beforeEach, describe, expect, it } from 'vitest';

const topic = TOPICS.ticketEvents;
const cleanup = new Cleanup();
let host, table, published;
beforeEach(async () => {
  host = await openTestHost(cleanup);
  const spec = sharedTable('things', host.dynamo);
  await ensureTables(host.dynamo, [spec], true);
  table = spec.table;
  published = recordTopic(host.bus, topic, cleanup);
});
afterEach(() => cleanup.run());

function replica({ isRelaying = true, bus = host.bus } = {}) {
  const outbox = new Outbox({ ...host, bus, table, topic });
  if (isRelaying) outbox.start();
  cleanup.add(() => outbox.close());
  return outbox;
}

function commit(outbox, numbers, { writes = [], data = {} } = {}) {
  const fields = { type: 'changed', time: new Date().toISOString(), subject: 'thing', data };
  return outbox.commit(
    outbox.prepare(
      writes,
      numbers.map((number) => numberedEvent('tickets', number, fields)),
    ),
  );
}

/** The sequence numbers that a consumer would apply. It skips those that it has already seen. */
function applied() {
  const numbers = [];
  for (const { subjectsequence } of parseRecords(published))
    if (subjectsequence > (numbers.at(-1) ?? 0)) numbers.push(subjectsequence);
  return numbers;
}

async function expectSent(numbers) {
  await eventually(() => expect(applied().at(-1)).toBe(numbers.at(-1)));
  expect(applied()).toEqual(numbers);
  const scan = () => host.dynamo.documentClient.send(new ScanCommand({ TableName: table.getName() }));
  await eventually(async () => expect((await scan()).Items).toEqual([]));
}

describe('the outbox', () => {
  it('publishes CloudEvents keyed by subject, even if they need several items, and then deletes them', async () => {
    await commit(replica(), [1, 2, 3], { data: { text: 'x'.repeat(200_000) } });
    await expectSent([1, 2, 3]);
    expect(published[0]).toMatchObject({ key: 'thing', headers: { 'content-type': 'application/cloudevents+json' } });
    expect(parseRecords(published)[0]).toMatchObject({
      specversion: '1.0',
      id: 'thing:1',
      source: '/crowsnest/tickets',
    });
  });

  it('publishes no event of a change that failed', async () => {
    const outbox = replica();
    const check = {
      TableName: table.getName(),
      Key: { PK: 'a', SK: 'a' },
      ConditionExpression: 'attribute_exists(PK)',
    };
    expect(await commit(outbox, [1, 2, 3], { writes: [{ ConditionCheck: check }] })).toBe(false);
    await commit(outbox, [1]);
    await expectSent([1]);
  });

  it('publishes the events that a crashed process left', async () => {
    await commit(replica({ isRelaying: false }), [1, 2]);
    replica();
    await expectSent([1, 2]);
  });

  it("sends another replica's older events before its own", async () => {
    const [alive, crashed] = [replica(), replica({ isRelaying: false })];
    await commit(alive, [1]);
    await expectSent([1]);
    await commit(crashed, [2, 3]);
    await commit(alive, [4]);
    await expectSent([1, 2, 3, 4]);
  });

  it('commits while the bus is down, and publishes once it is back', async () => {
    let failures = 3;
    const publish = (...args) =>
      failures-- > 0 ? Promise.reject(new UnavailableError('down')) : host.bus.publish(...args);
    const outbox = replica({ bus: { publish } });
    for (const number of [1, 2, 3]) expect(await commit(outbox, [number])).toBe(true);
    await expectSent([1, 2, 3]);
  });
});
