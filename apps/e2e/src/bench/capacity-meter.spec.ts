import { BatchGetCommand, DeleteCommand, PutCommand, QueryCommand, TransactWriteCommand } from '@aws-sdk/lib-dynamodb';
import { ensureTables } from '@crowsnest/dynamo';
import { TicketEntities } from '@crowsnest/entities';
import { Cleanup, openTestHost } from '@crowsnest/testing';
import { afterAll, expect, it } from 'vitest';
import { CapacityMeter } from './capacity-meter';

const cleanup = new Cleanup();
afterAll(() => cleanup.run());

it("counts units by Amazon's rules", async () => {
  const { dynamo } = await openTestHost(cleanup);
  await ensureTables(dynamo, new TicketEntities(dynamo).specs, true);
  const meter = new CapacityMeter(dynamo);
  const cost = async (Command, input) => {
    await dynamo.documentClient.send(new Command(input));
    const { reads, writes } = meter.take();
    return reads || Object.fromEntries(writes);
  };
  const [TableName, Key] = ['to-dos-log', { PK: 'a', SK: '1' }];
  const Item = { ...Key, GSI1PK: 'all', GSI1SK: '1', text: 'x'.repeat(5_000) };

  expect(await cost(PutCommand, { TableName, Item })).toEqual({ 'to-dos-log a': 5, 'to-dos-log/GSI1 all': 1 });
  const ofKey = { TableName, KeyConditionExpression: 'PK = :a', ExpressionAttributeValues: { ':a': 'a' } };
  expect(await cost(QueryCommand, ofKey)).toBe(1);
  const Keys = [{ PK: 'none', SK: '1' }, Key];
  expect(await cost(BatchGetCommand, { RequestItems: { [TableName]: { Keys, ConsistentRead: true } } })).toBe(3);
  // The larger version counts, twice in a transaction, and an index of keys is not touched.
  const TransactItems = [{ Put: { TableName, Item: { ...Item, text: '' } } }];
  expect(await cost(TransactWriteCommand, { TransactItems })).toEqual({ 'to-dos-log a': 10 });
  const moved = { ...Key, GSI1PK: 'all', GSI1SK: '2' };
  expect(await cost(PutCommand, { TableName, Item: moved })).toEqual({ 'to-dos-log a': 1, 'to-dos-log/GSI1 all': 2 });
  expect(await cost(DeleteCommand, { TableName, Key })).toEqual({ 'to-dos-log a': 1, 'to-dos-log/GSI1 all': 1 });
});
