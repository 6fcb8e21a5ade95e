import { isDeepStrictEqual } from 'node:util';

/** Absent leaves a field alone, and null clears one that is optional. */
export type Patch<Item> = {
  readonly [Field in keyof Item]?: undefined extends Item[Field] ? Item[Field] | null : Item[Field];
};

/** Returns the very same item if nothing changes. */
export function patched<Item extends object>(item: Item, patch: Patch<Item>): Item {
  const changes = Object.entries<unknown>(patch)
    .filter(
      ([field, value]) => value !== undefined && !isDeepStrictEqual(value ?? undefined, item[field as keyof Item]),
    )
    .map(([field, value]) => [field, value ?? undefined] as const);
  return changes.length > 0 ? { ...item, ...Object.fromEntries(changes) } : item;
}
