/**
 * The reads and writes by key that make up nearly all requests. dynalite's own actions take several times as long,
 * because they validate and measure every attribute more than once.
 */
import type { Catalog } from './catalog';
import type { Layer } from './committed-store';
import { assertValidItem, assertValidKey, itemKey, matchesCondition } from './dynalite';
import { itemPrefix } from './layout';
import {
  dynamoError,
  validationError,
  type Item,
  type Request,
  type TableDescription,
  type WriteRequest,
} from './protocol';
import type { StagingArea } from './staging-area';

const MAX_BATCH_READS = 100;
const MAX_BATCH_WRITES = 25;

/** Validates the request's key, and returns the key under which its item is stored. */
export function getStoredKey(table: TableDescription, { Item, Key = {} }: WriteRequest): string {
  if (Item) assertValidItem(Item, table);
  else assertValidKey(Key, table);
  return itemPrefix(table.TableName) + itemKey(Item ?? Key, table);
}

/** Returns false, and writes nothing, if the request's condition fails. */
export function writeItem(staging: StagingArea, table: TableDescription, key: string, request: WriteRequest): boolean {
  const skipsRead = request.ConditionExpression === undefined && staging.catalog.isNeverIndexed(request);
  const before = skipsRead ? undefined : staging.readItem(key)?.item;
  if (!matchesCondition(request, before)) return false;

  if (request.Item) staging.putItem(key, request.Item, { isCacheable: !skipsRead });
  else if (before || skipsRead) staging.deleteItem(key);
  staging.reindex(table, key, before, request.Item ?? null);
  return true;
}

export function putOrDelete(staging: StagingArea, request: WriteRequest): object {
  if (request.ReturnValues) throw validationError('The embedded engine returns no item from a put or a delete');
  const table = staging.catalog.get(request.TableName);
  if (!writeItem(staging, table, getStoredKey(table, request), request))
    throw dynamoError('ConditionalCheckFailedException', 'The conditional request failed');
  return {};
}

export function batchWrite(staging: StagingArea, request: Request): object {
  const tables = request.RequestItems as Record<string, { PutRequest?: WriteRequest; DeleteRequest?: WriteRequest }[]>;
  const writes = Object.entries(tables).flatMap(([name, requests]) => {
    const table = staging.catalog.get(name);
    return requests.map(({ PutRequest, DeleteRequest }) => {
      const write = PutRequest ?? DeleteRequest ?? {};
      return { table, write, key: getStoredKey(table, write) };
    });
  });
  assertValidBatch(writes, MAX_BATCH_WRITES);
  for (const { table, key, write } of writes) writeItem(staging, table, key, write);
  return { UnprocessedItems: {} };
}

export function batchGet(store: Layer, catalog: Catalog, request: Request): object {
  const tables = request.RequestItems as Record<string, { Keys: Item[]; ProjectionExpression?: string }>;
  const reads = Object.entries(tables).flatMap(([name, { Keys, ProjectionExpression }]) => {
    if (ProjectionExpression) throw validationError('The embedded engine reads only whole items in a batch');
    return Keys.map((Key) => ({ name, key: getStoredKey(catalog.get(name), { Key }) }));
  });
  assertValidBatch(reads, MAX_BATCH_READS);

  const Responses = Object.fromEntries(Object.keys(tables).map((name): [string, Item[]] => [name, []]));
  // DynamoDB returns the items in any order, so no caller may come to rely on the order of its keys.
  for (const { name, key } of reads.reverse()) {
    const stored = store.readItem(key);
    if (stored) Responses[name]?.push(stored.item);
  }
  return { Responses, UnprocessedKeys: {} };
}

/** Checks that a batch or a transaction is within its limit, and names no item twice. */
export function assertValidBatch(requests: readonly { key: string }[], max: number): void {
  if (requests.length < 1 || requests.length > max)
    throw validationError(`A request must name between 1 and ${max} items`);
  if (new Set(requests.map(({ key }) => key)).size < requests.length)
    throw validationError('A request cannot include multiple operations on one item');
}
