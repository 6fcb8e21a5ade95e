import { randomUUID } from 'node:crypto';
import { CreateTableCommand, DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { DynamoDBDocument } from '@aws-sdk/lib-dynamodb';
import { Cleanup, eventually, seededRandom, testCluster } from '@crowsnest/testing';
import { afterEach, describe, expect, it } from 'vitest';
import { DynamoProxy } from './dynamo-proxy';

const cleanup = new Cleanup();
afterEach(() => cleanup.run());

/** Two counters, which each transaction increases together. */
async function setUp() {
  const proxy = await DynamoProxy.start(testCluster().dynamoEndpoint, seededRandom(1), cleanup);
  const client = new DynamoDBClient({
    endpoint: proxy.url,
    region: 'us-east-1',
    credentials: { accessKeyId: 'test', secretAccessKey: 'test' },
  });
  cleanup.add(() => client.destroy());
  const [dynamo, TableName, keys] = [DynamoDBDocument.from(client), randomUUID(), [{ id: 'a' }, { id: 'b' }]];
  await client.send(
    new CreateTableCommand({
      TableName,
      KeySchema: [{ AttributeName: 'id', KeyType: 'HASH' }],
      AttributeDefinitions: [{ AttributeName: 'id', AttributeType: 'S' }],
      BillingMode: 'PAY_PER_REQUEST',
    }),
  );
  for (const key of keys) await eventually(() => dynamo.put({ TableName, Item: { ...key, n: 0 } }));
  const increase = (limits = [1_000, 1_000], ClientRequestToken = undefined) =>
    dynamo.transactWrite({
      ClientRequestToken,
      TransactItems: keys.map((Key, index) => ({
        Update: {
          TableName,
          Key,
          UpdateExpression: 'ADD n :one',
          ConditionExpression: 'n < :limit',
          ExpressionAttributeValues: { ':one': 1, ':limit': limits[index] },
        },
      })),
    });
  const read = async () =>
    (await dynamo.batchGet({ RequestItems: { [TableName]: { Keys: keys, ConsistentRead: true } } })).Responses[
      TableName
    ].map(({ n }) => n);
  proxy.beginFault('half-visible transactions');
  return { proxy, increase, read };
}

describe("the proxy's half-visible transactions", () => {
  it('show a reader one item without the other, but only until the response', async () => {
    const { increase, read } = await setUp();
    await eventually(async () => {
      let [isDone, sawHalf] = [false, false];
      const writing = increase().finally(() => (isDone = true));
      while (!isDone && !sawHalf) sawHalf = new Set(await read()).size === 2;
      await writing;
      expect(sawHalf).toBe(true);
    });
    expect(new Set(await read()).size).toBe(1);
  });

  it('are serializable, and write nothing if any condition fails', async () => {
    const { increase, read } = await setUp();
    const results = await Promise.allSettled(Array.from({ length: 8 }, () => increase([1_000, 3])));
    const reasons = results.flatMap(({ reason }) => reason?.CancellationReasons.map(({ Code }) => Code).join() ?? []);
    expect(reasons).toEqual(Array(5).fill('None,ConditionalCheckFailed'));
    expect(await read()).toEqual([3, 3]);
  });

  it('are applied once for each token, even if the fault begins or ends between attempts', async () => {
    const { proxy, increase, read } = await setUp();
    const [split, whole] = [randomUUID(), randomUUID()];
    await Promise.all([increase(undefined, split), increase(undefined, split)]);
    await proxy.endFault();
    for (const token of [split, whole]) await increase(undefined, token);
    proxy.beginFault('half-visible transactions');
    await increase(undefined, whole);
    expect(await read()).toEqual([2, 2]);
  });
});
