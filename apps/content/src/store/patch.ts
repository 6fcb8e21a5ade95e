import { isDeepStrictEqual } from 'node:util';

/** An absent field is left as it is, and null clears an optional field. */
export type Patch<Item> = {
  readonly [Field in keyof Item]?: undefined extends Item[Field] ? Item[Field] | null : Item[Field];
};

/** Returns the same object if nothing changes. */
export function applyPatch<Item extends object>(item: Item, patch: Patch<Item>): Item {
  const changes = Object.entries<unknown>(patch)
    .filter(
      ([field, value]) => value !== undefined && !isDeepStrictEqual(value ?? undefined, item[field as keyof Item]),
    )
    .map(([field, value]) => [field, value ?? undefined] as const);
  return changes.length > 0 ? { ...item, ...Object.fromEntries(changes) } : item;
}
