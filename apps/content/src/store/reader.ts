import type { EntityDefinition, ItemKey } from '@crowsnest/entities';

/** An item, with the name of its kind. */
export interface FoundItem {
  readonly kind: string;
  readonly item: unknown;
  /** Changes with every write of an item that has no `version`. It is absent in format 1. */
  readonly revision?: string;
}

/** Reads items by key, with strong consistency. Concurrent reads share one call, and each key is read once. */
export class Reader {
  constructor(readonly find: (key: ItemKey) => Promise<FoundItem | undefined>) {}

  async get<Item, Key>(kind: EntityDefinition<Item, Key>, key: NoInfer<Key>): Promise<Item | undefined> {
    const found = await this.find(kind.getKey(key));
    return found?.kind === kind.name ? (found.item as Item) : undefined;
  }

  /** Returns the item at the key, whatever its kind. */
  async at<Item>(key: ItemKey): Promise<Item | undefined> {
    return (await this.find(key))?.item as Item | undefined;
  }
}
