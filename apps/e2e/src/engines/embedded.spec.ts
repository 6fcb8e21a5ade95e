import { randomBytes } from 'node:crypto';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { GetCommand, PutCommand, QueryCommand, TransactWriteCommand } from '@aws-sdk/lib-dynamodb';
import { TOPICS } from '@crowsnest/contracts';
import { Dynamo, ensureTables } from '@crowsnest/dynamo';
import { EmbeddedDynamo, EmbeddedLog } from '@crowsnest/embedded';
import { sharedTable } from '@crowsnest/entities';
import { createLogger } from '@crowsnest/platform';
import { Cleanup, createTempFolder, eventually, recordTopic } from '@crowsnest/testing';
import { afterEach, describe, expect, it } from 'vitest';

const logger = createLogger('silent');
const cleanup = new Cleanup();
afterEach(() => cleanup.run());

describe('the embedded log', () => {
  const topic = TOPICS.workflowRuns;
  const publish = (log, ...texts) =>
    log.publish(
      topic,
      texts.map((text) => ({ key: null, value: Buffer.from(text) })),
    );

  async function read(log, group, last) {
    const reading = new Cleanup();
    const seen = recordTopic(log, topic, reading, group);
    await eventually(() => expect(String(seen.at(-1)?.value)).toBe(last));
    await reading.run();
    return seen.map(({ offset, value }) => `${offset}:${value}`);
  }

  it('trims only what every group has passed, and never reuses an offset', async () => {
    const folder = createTempFolder(cleanup);
    const before = await EmbeddedLog.open(folder, logger);
    await publish(before, 'a');
    await read(before, 'slow', 'a');
    await publish(before, 'b');
    await read(before, 'quick', 'b');
    await before.trim(0);
    expect(await read(before, 'late', 'b')).toEqual(['1:b']);
    expect(await read(before, 'slow', 'b')).toEqual(['1:b']);
    await before.trim(0);
    await before.close();

    const after = await EmbeddedLog.open(folder, logger);
    cleanup.add(() => after.close());
    await publish(after, 'c');
    expect(await read(after, 'new', 'c')).toEqual(['2:c']);
  });

  it('gives a slow group every record once, from the disk and then from memory', async () => {
    const log = await EmbeddedLog.open(createTempFolder(cleanup), logger);
    cleanup.add(() => log.close());
    const texts = Array.from({ length: 60 }, (_, number) => `${number}`.padEnd(250_000, '.'));
    for (const text of texts) await publish(log, text);
    await publish(log, 'last');
    const numbers = (await read(log, 'slow', 'last')).map((line) => line.replace(/\.+$/, ''));
    expect(numbers).toEqual([...texts.map((_, number) => `${number}:${number}`), '60:last']);
  });

  it('frees the disk space of trimmed records', async () => {
    const folder = createTempFolder(cleanup);
    const log = await EmbeddedLog.open(folder, logger);
    cleanup.add(() => log.close());
    const megabytes = () =>
      readdirSync(folder).reduce(
        (sum, name) => sum + (statSync(join(folder, name), { throwIfNoEntry: false })?.size ?? 0),
        0,
      ) /
      2 ** 20;
    for (let batch = 0; batch < 30; batch++)
      await publish(log, ...Array.from({ length: 100 }, () => randomBytes(7_500).toString('base64')));
    expect(megabytes()).toBeGreaterThan(25);
    await log.trim(0);
    expect(megabytes()).toBeLessThan(2);
  });
});

describe('the embedded DynamoDB', () => {
  const senderTo = (engine) => (Command, input) =>
    Dynamo.inProcess(engine, '').documentClient.send(new Command({ TableName: 'things', ...input }));
  const inIndex = (key) => ({
    IndexName: 'GSI1',
    KeyConditionExpression: 'GSI1PK = :key',
    ExpressionAttributeValues: { ':key': key },
  });

  async function openEngine() {
    const engine = await EmbeddedDynamo.open(createTempFolder(cleanup), logger, ({ PK }) => PK === 'unindexed');
    cleanup.add(() => engine.close());
    const dynamo = Dynamo.inProcess(engine, '');
    await ensureTables(dynamo, [sharedTable('things', dynamo)], true);
    return { engine, send: senderTo(engine) };
  }

  it('never lists an item under an index key that it has left, while it is being rewritten', async () => {
    const { send } = await openEngine();
    const put = (GSI1PK) => send(PutCommand, { Item: { PK: 'a', SK: '1', GSI1PK, GSI1SK: '1' } });
    const found = new Set();
    const look = async () => {
      for (let looks = 0; looks < 5; looks++)
        for (const { GSI1PK } of (await send(QueryCommand, inIndex('open'))).Items) found.add(GSI1PK);
    };
    for (let turn = 0; turn < 100; turn++) {
      const status = turn % 2 ? 'done' : 'open';
      await Promise.all([put(status), look(), look()]);
      expect((await send(GetCommand, { Key: { PK: 'a', SK: '1' } })).Item.GSI1PK).toBe(status);
    }
    expect([...found]).toEqual(['open']);
  });

  it('isolates a snapshot from later writes', async () => {
    const { engine, send } = await openEngine();
    const put = (GSI1SK) => send(PutCommand, { Item: { PK: 'a', SK: '1', GSI1PK: 'all', GSI1SK } });
    const readBy = async (sender) => (await sender(QueryCommand, inIndex('all'))).Items.map(({ GSI1SK }) => GSI1SK);
    await put('before');
    const snapshot = engine.snapshot();
    cleanup.add(() => snapshot.close());
    await put('after');

    expect(await readBy(senderTo(snapshot))).toEqual(['before']);
    expect(await readBy(send)).toEqual(['after']);
  });

  it('does not share stored objects with its caller', async () => {
    const { send } = await openEngine();
    const Key = { PK: 'a', SK: '1' };
    const Item = { ...Key, labels: ['bug'] };
    await send(PutCommand, { Item });
    Item.labels.push('given');
    (await send(GetCommand, { Key })).Item.labels.push('taken');
    expect((await send(GetCommand, { Key })).Item.labels).toEqual(['bug']);
  });

  it('removes what has expired, from its index too, but not an item whose expiry was extended', async () => {
    const { engine, send } = await openEngine();
    for (const [SK, expiresAt] of [
      ['old', 100],
      ['renewed', 100],
      ['renewed', 300],
      ['lasting', undefined],
    ]) {
      await send(PutCommand, { Item: { PK: 'a', SK, GSI1PK: 'all', GSI1SK: SK, expiresAt } });
    }

    await engine.removeExpired(new Date(200_000));

    expect((await send(QueryCommand, inIndex('all'))).Items.map(({ SK }) => SK)).toEqual(['lasting', 'renewed']);
    expect((await send(GetCommand, { Key: { PK: 'a', SK: 'old' } })).Item).toBeUndefined();
  });

  it('goes by the latest expiry of an item that it has replaced without reading it', async () => {
    const { engine, send } = await openEngine();
    const PK = 'unindexed';
    const write = (action) => send(TransactWriteCommand, { TransactItems: [action] });
    const put = (SK, expiresAt) => write({ Put: { TableName: 'things', Item: { PK, SK, expiresAt } } });
    const listAt = async (seconds) => {
      await engine.removeExpired(new Date(1000 * seconds));
      const query = { KeyConditionExpression: 'PK = :key', ExpressionAttributeValues: { ':key': PK } };
      return (await send(QueryCommand, query)).Items.map(({ SK }) => SK);
    };
    for (const SK of ['deleted', 'lasting', 'old', 'renewed']) await put(SK, 100);
    await write({ Delete: { TableName: 'things', Key: { PK, SK: 'deleted' } } });
    await put('lasting', undefined);
    await put('renewed', 300);

    expect(await listAt(200)).toEqual(['lasting', 'renewed']);
    expect(await listAt(400)).toEqual(['lasting']);
  });
});
