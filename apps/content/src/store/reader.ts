import type { ItemKey, Kind } from '@crowsnest/entities';

/** An item, with the name of its kind. */
export interface Found {
  readonly kind: string;
  readonly item: unknown;
}

export function keyText({ PK, SK }: ItemKey): string {
  return `${PK}\n${SK}`;
}

/** Reads items by key, strongly consistent. Reads that are asked for together share a call, and none is made twice. */
export class Reader {
  constructor(readonly find: (key: ItemKey) => Promise<Found | undefined>) {}

  async get<Item, Key>(kind: Kind<Item, Key>, key: NoInfer<Key>): Promise<Item | undefined> {
    const found = await this.find(kind.keyOf(key));
    return found?.kind === kind.name ? (found.item as Item) : undefined;
  }

  /** Whatever is at the key. */
  async at<Item>(key: ItemKey): Promise<Item | undefined> {
    return (await this.find(key))?.item as Item | undefined;
  }
}
