import { MEGABYTE } from '@crowsnest/contracts';
import { LRUCache } from 'lru-cache';
import type { Level, Snapshot } from '../level';
import type { Range } from './dynalite';
import type { Item } from './protocol';
import { QueryCache, type CachedQuery } from './query-cache';

export interface StoredItem {
  readonly item: Item;
  /** The length of the item's JSON. */
  readonly length: number;
  readonly isCacheable?: boolean;
}

/** A source of items by key. The items are shared, and must not be modified. */
export interface Layer {
  read(key: string): string | undefined;
  readItem(key: string): StoredItem | undefined;
}

export interface Changes {
  /** A value of `undefined` deletes the key. */
  readonly writes: ReadonlyMap<string, string | undefined>;
  /** The parsed form of the writes that store items. */
  readonly items: ReadonlyMap<string, StoredItem | undefined>;
}

/** A point-in-time view of the store. */
export interface ReadView {
  readonly snapshot: Snapshot;
  readonly commits: number;
}

interface CachedItem extends StoredItem {
  /** The commit count from which this has been the stored value. */
  readonly sinceCommit: number;
}

const MAX_CACHED_JSON_LENGTH = 8 * MEGABYTE;

/** The committed data, with a cache of recently used items. */
export class CommittedStore implements Layer {
  private readonly cache = new LRUCache<string, CachedItem>({
    maxSize: MAX_CACHED_JSON_LENGTH,
    sizeCalculation: ({ length }) => length,
  });
  private readonly queries = new QueryCache();
  private commits = 0;
  /** Nothing is cached during a write or after a failed one, because the value may be about to change. */
  private isStable = true;

  constructor(readonly level: Level) {}

  /** The caller must close the snapshot. */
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

  /** Returns what `cacheQuery` was given for this range, if that is still what is stored. */
  findQuery(range: Range): CachedQuery | undefined {
    return this.queries.get(range);
  }

  cacheQuery(range: Range, query: CachedQuery, view: ReadView): void {
    if (this.isStable && view.commits === this.commits) this.queries.set(range, query);
  }

  /** Must not be called concurrently. */
  async write({ writes, items }: Changes): Promise<void> {
    for (const key of items.keys()) this.cache.delete(key);
    this.queries.invalidate(writes.keys());
    this.isStable = false;
    await this.level.writeDurably(writes);
    this.isStable = true;
    const sinceCommit = ++this.commits;
    for (const [key, stored] of items) {
      if (stored?.isCacheable) this.cache.set(key, { item: stored.item, length: stored.length, sinceCommit });
    }
  }
}
