import type { DynamoDBDocumentClient } from '@aws-sdk/lib-dynamodb';
import { Table } from 'dynamodb-toolbox/table';
import { hash } from 'node:crypto';

/** What the table definitions need in order to connect to a DynamoDB. */
export interface DynamoConnection {
  readonly documentClient: DynamoDBDocumentClient;
  readonly tablePrefix: string;
}

/** Everything that is needed to create a table. */
export interface TableSpec {
  readonly table: Table;
  readonly projection: 'ALL' | 'KEYS_ONLY';
  readonly expiryAttribute?: typeof EXPIRY_ATTRIBUTE;
}

const EXPIRY_ATTRIBUTE = 'expiresAt';

export type ItemKey = { PK: string; SK: string };

const PK = { name: 'PK', type: 'string' } as const;
const SK = { name: 'SK', type: 'string' } as const;
type Indexes<Name extends string> = {
  [Index in Name]: {
    type: 'global';
    partitionKey: { name: `${Index}PK`; type: 'string' };
    sortKey: { name: `${Index}SK`; type: 'string' };
  };
};

/** A table for several kinds of item. */
export type SharedTable = Table<typeof PK, typeof SK, Indexes<'GSI1'>>;

/** Defines a shared table. Its indexes hold keys only, so that rewriting an item costs no index write. */
export function sharedTable(
  name: string,
  connection: DynamoConnection,
  indexNames: readonly ['GSI1', ...string[]] = ['GSI1'],
): TableSpec & { readonly table: SharedTable } {
  const { documentClient, tablePrefix } = connection;
  const indexes = Object.fromEntries(
    indexNames.map((index) => [
      index,
      {
        type: 'global',
        partitionKey: { name: `${index}PK`, type: 'string' },
        sortKey: { name: `${index}SK`, type: 'string' },
      },
    ]),
  ) as Indexes<'GSI1'>;
  return {
    table: new Table({ name: tablePrefix + name, partitionKey: PK, sortKey: SK, indexes, documentClient }),
    projection: 'KEYS_ONLY',
    expiryAttribute: EXPIRY_ATTRIBUTE,
  };
}

/** Returns the shard of an id. Sharding spreads the writes of one logical partition over several keys. */
export function getShard(id: string, shards: number): number {
  return parseInt(hash('sha1', id).slice(0, 4), 16) % shards;
}

export function listShardKeys(prefix: string, length: number): string[] {
  return Array.from({ length }, (_, shard) => `${prefix}#${shard}`);
}

export function padNumber(number: number): string {
  return String(number).padStart(12, '0');
}

const DAY_SECONDS = 86_400;

export function expiryAfter(timestamp: string, days: number): number {
  return Math.ceil(Date.parse(timestamp) / 1000) + days * DAY_SECONDS;
}

/** DynamoDB can take days to delete an expired item, and returns it until then, so readers must check this. */
export function hasExpired({ expiresAt }: { expiresAt: number }, now: Date): boolean {
  return expiresAt * 1000 < now.getTime();
}

/** For use as the key of a `Map`. */
export function toKeyText({ PK, SK }: ItemKey): string {
  return JSON.stringify([PK, SK]);
}
