/** The parts of DynamoDB's JSON protocol that the engine reads. */
import { sumBy } from 'es-toolkit/math';

export interface AttributeValue {
  S?: string;
  N?: string;
  B?: string;
  SS?: string[];
  NS?: string[];
  BS?: string[];
  L?: AttributeValue[];
  M?: Item;
}
export type Item = Record<string, AttributeValue>;
export type Request = Record<string, unknown>;

/** A request with `Item` puts it, and one with `Key` deletes it. */
export interface WriteRequest extends Request {
  Item?: Item;
  Key?: Item;
}

export type KeySchema = { AttributeName: string }[];

export interface IndexDescription {
  IndexName: string;
  KeySchema: KeySchema;
  Projection: { ProjectionType: 'ALL' | 'KEYS_ONLY' | 'INCLUDE'; NonKeyAttributes?: string[] };
}

export interface TableDescription {
  TableName: string;
  TableStatus: 'ACTIVE';
  KeySchema: KeySchema;
  GlobalSecondaryIndexes?: IndexDescription[];
  LocalSecondaryIndexes?: IndexDescription[];
  /** This is not one of DynamoDB's fields. It is stored here so that a table is a single record. */
  TimeToLiveAttribute?: string;
}

/** An error as the SDK would throw it. */
export function dynamoError(name: string, message: string, details: object = {}): Error {
  return Object.assign(new Error(message), { name }, details);
}

export function validationError(message: string): Error {
  return dynamoError('ValidationException', message);
}

export function pick(item: Item, names: readonly string[]): Item {
  const picked: Item = {};
  for (const name of names) if (item[name]) picked[name] = item[name];
  return picked;
}

export function getIndexes(table: TableDescription): IndexDescription[] {
  return [...(table.GlobalSecondaryIndexes ?? []), ...(table.LocalSecondaryIndexes ?? [])];
}

/**
 * The size in bytes, as DynamoDB's limits count it. dynalite counts characters, and so accepts items that are too
 * large.
 */
export function itemBytes(item: Item): number {
  return sumBy(Object.entries(item), ([name, value]) => Buffer.byteLength(name) + valueBytes(value));
}

function valueBytes({ S, N, B, SS, NS, BS, L, M }: AttributeValue): number {
  if (S !== undefined) return Buffer.byteLength(S);
  if (N !== undefined) return 1 + Math.ceil(N.length / 2);
  if (B !== undefined) return Buffer.byteLength(B, 'base64');
  if (SS) return sumBy(SS, (S) => valueBytes({ S }));
  if (NS) return sumBy(NS, (N) => valueBytes({ N }));
  if (BS) return sumBy(BS, (B) => valueBytes({ B }));
  if (L) return 3 + sumBy(L, (element) => 1 + valueBytes(element));
  return M ? 3 + Object.keys(M).length + itemBytes(M) : 1;
}
