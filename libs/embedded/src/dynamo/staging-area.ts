import type { Catalog } from './catalog';
import type { Changes, Layer, StoredItem } from './committed-store';
import { itemKey, MAX_ITEM_BYTES, type ActionStore, type Callback, type ItemAccess } from './dynalite';
import { expiryPrefix, getTableName, indexPrefix, itemPrefix } from './layout';
import {
  getIndexes,
  itemBytes,
  validationError,
  type AttributeValue,
  type Item,
  type TableDescription,
} from './protocol';

/** A TTL attribute that is not a number is ignored. */
const NEVER = Number.MAX_SAFE_INTEGER;

/** Uncommitted writes, layered over the committed data. Discarding a staging area undoes its writes. */
export class StagingArea implements ActionStore, Layer, Changes {
  readonly writes = new Map<string, string | undefined>();
  readonly items = new Map<string, StoredItem | undefined>();

  constructor(
    readonly catalog: Catalog,
    private readonly base: Layer,
  ) {}

  read(key: string): string | undefined {
    return this.writes.has(key) ? this.writes.get(key) : this.base.read(key);
  }

  readItem(key: string): StoredItem | undefined {
    return this.items.has(key) ? this.items.get(key) : this.base.readItem(key);
  }

  putItem(key: string, item: Item, { isCacheable } = { isCacheable: true }): void {
    const json = JSON.stringify(item);
    // No character takes more than three bytes, so most items need no counting.
    if (json.length * 3 > MAX_ITEM_BYTES && itemBytes(item) > MAX_ITEM_BYTES)
      throw validationError('Item size has exceeded the maximum allowed size');
    this.writes.set(key, json);
    this.items.set(key, { item, length: json.length, isCacheable });
  }

  deleteItem(key: string): void {
    this.writes.set(key, undefined);
    this.items.set(key, undefined);
  }

  overlay(): StagingArea {
    return new StagingArea(this.catalog, this);
  }

  merge(overlay: StagingArea): void {
    overlay.writes.forEach((value, key) => this.writes.set(key, value));
    overlay.items.forEach((item, key) => this.items.set(key, item));
  }

  getTable(name: string, done: Callback<TableDescription>): void {
    this.catalog.getTable(name, done);
  }

  getItemDb(table: string): ItemAccess {
    const prefix = itemPrefix(table);
    return {
      // One write runs at a time.
      lock: (_key, locked): void => locked((done) => done),
      get: (key, done): void => done(null, this.readItem(prefix + key)?.item),
      put: (key, item, done): void => {
        this.putItem(prefix + key, item);
        done(null);
      },
    };
  }

  /** Updates the item's index entries and its expiry entry. */
  reindex(table: TableDescription, key: string, before: Item | undefined, after: Item | null): void {
    const prefix = itemPrefix(table.TableName);
    const move = (names: readonly string[], getPointerKey: (item: Item) => string): void => {
      const [oldItem, newItem] = [before, after].map((item) =>
        item && names.every((name) => name in item) ? item : undefined,
      );
      if (oldItem && newItem && names.every((name) => isSameScalar(oldItem[name], newItem[name]))) return;
      if (oldItem) this.writes.set(getPointerKey(oldItem), undefined);
      if (newItem) this.writes.set(getPointerKey(newItem), key);
    };

    for (const { IndexName, KeySchema } of getIndexes(table)) {
      move(
        KeySchema.map(({ AttributeName }) => AttributeName),
        (item) => indexPrefix(table.TableName, IndexName) + itemKey(item, table, KeySchema) + key.slice(prefix.length),
      );
    }
    const { TimeToLiveAttribute: expiry } = table;
    if (expiry) move([expiry], (item) => getExpiryKey(item[expiry], key));
  }

  /** Deletes an expiry entry that is due, and its item unless that has another expiry by now. */
  expire(expiryKey: string): void {
    const key = this.read(expiryKey);
    if (key === undefined) return;
    this.writes.set(expiryKey, undefined);
    const table = this.catalog.get(getTableName(key));
    const item = this.readItem(key)?.item;
    if (!item || getExpiryKey(item[table.TimeToLiveAttribute ?? ''], key) !== expiryKey) return;
    this.reindex(table, key, item, null);
    this.deleteItem(key);
  }
}

function getExpiryKey(expiresAt: AttributeValue | undefined, storedKey: string): string {
  return expiryPrefix(Number(expiresAt?.N ?? NEVER)) + storedKey;
}

function isSameScalar(a: AttributeValue = {}, b: AttributeValue = {}): boolean {
  return a.S === b.S && a.N === b.N && a.B === b.B;
}
