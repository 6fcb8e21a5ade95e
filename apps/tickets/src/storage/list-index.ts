import { queryPages } from '@crowsnest/dynamo';
import { ticketKeys, type ListState } from '@crowsnest/entities';
import type { Table } from 'dynamodb-toolbox/table';

/** Shards are uneven, and reading a little more from each at first is cheaper than asking again. */
const SHARD_OVERFETCH = 1.4;

export interface ListIndex {
  readonly table: Table;
  readonly name: string;
  readonly partitionKey: string;
  readonly sortKey: string;
}

/** Returns the shards of these states, and how many items to read from each at a time to get about `expected`. */
export function getShards(states: readonly ListState[], expected: number): { shard: string; limit: number }[] {
  return states.map(ticketKeys.listShards).flatMap((shards) => {
    const limit = Math.ceil((SHARD_OVERFETCH * expected) / shards.length);
    return shards.map((shard) => ({ shard, limit }));
  });
}

/** Yields the pages of one partition, highest sort key first. The items are not validated. */
export async function* scanDescending<Item>(
  { table, name, partitionKey, sortKey }: ListIndex,
  partition: string,
  limit: number,
  before?: string,
): AsyncGenerator<Item[]> {
  const query = {
    IndexName: name,
    KeyConditionExpression: `${partitionKey} = :partition${before ? ` AND ${sortKey} < :before` : ''}`,
    ExpressionAttributeValues: { ':partition': partition, ':before': before || undefined },
    ScanIndexForward: false,
    Limit: limit,
  };
  for await (const { Items = [] } of queryPages(table, query)) yield Items as Item[];
}
