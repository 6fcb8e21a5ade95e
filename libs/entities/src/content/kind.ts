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
  /** Whether each digit of the position is stored as nine less itself. */
  readonly isInverted?: boolean;
}

/** An item's place in an index. */
export type Placement = readonly [range: KeyRange, position: string];

/** An entity of the content table, before it is bound to a DynamoDB. */
export interface Kind<Item = never, Key = never> {
  readonly name: string;
  readonly schema: ItemSchema;
  keyOf(key: Key): ItemKey;
  placementsOf(item: Item): readonly Placement[];
}

export type ItemOf<K> = K extends Kind<infer Item, never> ? Item : never;

export function kind<Schema extends ItemSchema, Key>(
  name: string,
  schema: Schema,
  keyOf: (key: Key) => ItemKey,
  placementsOf: (item: FormattedValue<Schema>) => readonly Placement[] = () => [],
): Kind<FormattedValue<Schema>, Key> {
  return { name, schema, keyOf, placementsOf };
}

/** The key of an item that has a partition to itself. */
export function alone(key: string): ItemKey {
  return { PK: key, SK: key };
}

export function keyIn({ partition, prefix }: KeyRange, position: string): ItemKey {
  return { PK: partition, SK: prefix + position };
}

/** Places an item in an index under its own key. */
export function mirrored(index: ContentIndex, { PK, SK }: ItemKey): Placement {
  return [{ index, partition: PK, prefix: SK }, ''];
}

/** Turns a position into what is stored, and back. */
export function storedPosition({ isInverted }: KeyRange, position: string): string {
  return isInverted ? position.replace(/\d/g, (digit) => String(9 - Number(digit))) : position;
}

export function indexKeysOf(placements: readonly Placement[]): Record<string, string> {
  const keys: Record<string, string> = {};
  for (const [range, position] of placements) {
    keys[`${range.index}PK`] = range.partition;
    keys[`${range.index}SK`] = range.prefix + storedPosition(range, position);
  }
  return keys;
}
