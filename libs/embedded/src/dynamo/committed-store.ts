import { MEGABYTE } from '@crowsnest/contracts';
import { LRUCache } from 'lru-cache';
import type { Level, Snapshot } from '../level';
import type { Item } from './protocol';

export interface StoredItem {
  readonly item: Item;
  /** Of its JSON. */
  readonly length: number;
}

/** What can be read by key. Its items are shared, and must not be changed. */
export interface Layer {
  read(key: string): string | undefined;
  readItem(key: string): StoredItem | undefined;
}

export interface Changes {
  /** `undefined` deletes its key. */
  readonly writes: ReadonlyMap<string, string | undefined>;
  /** Those of the writes that are items. */
  readonly items: ReadonlyMap<string, StoredItem | undefined>;
}

/** The store as it was once. */
export interface ReadView {
  readonly snapshot: Snapshot;
  readonly commits: number;
}

interface CachedItem extends StoredItem {
  /** It has been the stored value since so many commits were made. */
  readonly sinceCommit: number;
}

const MAX_CACHED_JSON_LENGTH = 8 * MEGABYTE;

/** What is on disk, with the items that were read or written of late kept parsed. */
export class CommittedStore implements Layer {
  private readonly cache = new LRUCache<string, CachedItem>({
    maxSize: MAX_CACHED_JSON_LENGTH,
    sizeCalculation: ({ length }) => length,
  });
  private commits = 0;
  /** While a write is under way, or after one has failed, what is read may be about to change. */
  private isStable = true;

  constructor(readonly level: Level) {}

  /** The caller closes its snapshot. */
  openView(): ReadView {
    return { snapshot: this.level.snapshot(), commits: this.commits };
  }

  read(key: string): string | undefined {
    return this.level.getSync(key);
  }

  readItem(key: string, view?: ReadView): StoredItem | undefined {
    const commits = view?.commits ?? this.commits;
    const cached = this.cache.get(key);
    if (cached && cached.sinceCommit <= commits) return cached;

    const json = view ? this.level.getSync(key, { snapshot: view.snapshot }) : this.read(key);
    if (json === undefined) return undefined;
    const read = { item: JSON.parse(json) as Item, length: json.length, sinceCommit: commits };
    if (this.isStable && commits === this.commits) this.cache.set(key, read);
    return read;
  }

  /** One call at a time. */
  async write({ writes, items }: Changes): Promise<void> {
    for (const key of items.keys()) this.cache.delete(key);
    this.isStable = false;
    await this.level.writeDurably(writes);
    this.isStable = true;
    const sinceCommit = ++this.commits;
    for (const [key, stored] of items) {
      if (stored) this.cache.set(key, { item: stored.item, length: stored.length, sinceCommit });
    }
  }
}
