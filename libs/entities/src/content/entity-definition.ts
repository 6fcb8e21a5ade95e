import type { FormattedValue, ItemSchema } from 'dynamodb-toolbox/schema';
import type { ItemKey } from '../tables';

export const CONTENT_INDEXES = ['GSI1', 'GSI2', 'GSI3', 'GSI4'] as const;
export type ContentIndex = (typeof CONTENT_INDEXES)[number];

/** Items that share a partition and the start of their sort key. What follows `prefix` is an item's position. */
export interface KeyRange {
  /** Absent for the table itself. */
  readonly index?: ContentIndex;
  readonly partition: string;
  readonly prefix: string;
  /** If true, each digit d of the position is stored as 9 - d, which reverses the sort order. */
  readonly isInverted?: boolean;
}

/** An item's place in an index. */
export type Placement = readonly [range: KeyRange, position: string];

/** An entity of the content table, before it is bound to a DynamoDB. */
export interface EntityDefinition<Item = never, Key = never> {
  readonly name: string;
  readonly schema: ItemSchema;
  getKey(key: Key): ItemKey;
  getPlacements(item: Item): readonly Placement[];
}

export type ItemOf<K> = K extends EntityDefinition<infer Item, never> ? Item : never;

export function defineEntity<Schema extends ItemSchema, Key>(
  name: string,
  schema: Schema,
  getKey: (key: Key) => ItemKey,
  getPlacements: (item: FormattedValue<Schema>) => readonly Placement[] = () => [],
): EntityDefinition<FormattedValue<Schema>, Key> {
  return { name, schema, getKey, getPlacements };
}

/** The key of an item that has a partition to itself. */
export function singleItemKey(key: string): ItemKey {
  return { PK: key, SK: key };
}

export function keyInRange({ partition, prefix }: KeyRange, position: string): ItemKey {
  return { PK: partition, SK: prefix + position };
}

/** Places an item in an index under its own key. */
export function placeUnderOwnKey(index: ContentIndex, { PK, SK }: ItemKey): Placement {
  return [{ index, partition: PK, prefix: SK }, ''];
}

/** Turns a position into what is stored, and back. */
export function storedPosition({ isInverted }: KeyRange, position: string): string {
  return isInverted ? position.replace(/\d/g, (digit) => String(9 - Number(digit))) : position;
}

export function toIndexKeys(placements: readonly Placement[]): Record<string, string> {
  const keys: Record<string, string> = {};
  for (const [range, position] of placements) {
    keys[`${range.index}PK`] = range.partition;
    keys[`${range.index}SK`] = range.prefix + storedPosition(range, position);
  }
  return keys;
}
