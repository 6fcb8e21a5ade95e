import type { Catalog } from './catalog';
import { indexKey, itemKey, MOST_ITEM_BYTES, type ActionStore, type Callback, type ItemAccess } from './dynalite';
import { expiryPrefix, indexPrefix, itemPrefix } from './layout';
import { indexesOf, itemBytes, refusal, type Item, type TableDescription } from './protocol';

export type Reader = (key: string) => string | undefined;

/** Writes that are not yet committed, laid over what is. Dropping a stage undoes them. */
export class Stage implements ActionStore {
  /** `undefined` deletes its key. */
  readonly writes = new Map<string, string | undefined>();

  constructor(
    private readonly catalog: Catalog,
    private readonly beneath: Reader,
  ) {}

  readonly read: Reader = (key) => (this.writes.has(key) ? this.writes.get(key) : this.beneath(key));

  readItem(key: string): Item | undefined {
    const json = this.read(key);
    return json === undefined ? undefined : (JSON.parse(json) as Item);
  }

  overlay(): Stage {
    return new Stage(this.catalog, this.read);
  }

  absorb(overlay: Stage): void {
    for (const [key, value] of overlay.writes) this.writes.set(key, value);
  }

  getTable(name: string, done: Callback<TableDescription>): void {
    this.catalog.getTable(name, done);
  }

  getItemDb(table: string): ItemAccess {
    const prefix = itemPrefix(table);
    return {
      // One write runs at a time.
      lock: (_key, locked): void => locked((done) => done),
      get: (key, done): void => done(null, this.readItem(prefix + key)),
      put: (key, item, done): void => {
        const json = JSON.stringify(item);
        // No character takes more than three bytes, so most items need no counting.
        if (json.length * 3 > MOST_ITEM_BYTES && itemBytes(item) > MOST_ITEM_BYTES) {
          return done(refusal('ValidationException', 'Item size has exceeded the maximum allowed size'));
        }
        this.writes.set(prefix + key, json);
        done(null);
      },
      del: (key, done): void => {
        this.writes.set(prefix + key, undefined);
        done(null);
      },
    };
  }

  reindex(table: TableDescription, before: Item | undefined, after: Item | null): void {
    const stale = new Map(before ? pointersTo(before, table) : []);
    for (const [pointer, target] of after ? pointersTo(after, table) : []) {
      if (!stale.delete(pointer)) this.writes.set(pointer, target);
    }
    for (const pointer of stale.keys()) this.writes.set(pointer, undefined);
  }
}

/** The index and expiry entries of an item. */
function pointersTo(item: Item, table: TableDescription): [pointer: string, target: string][] {
  const indexes = indexesOf(table).filter(({ KeySchema }) => KeySchema.every((key) => key.AttributeName in item));
  const expiresAt = table.TimeToLiveAttribute && item[table.TimeToLiveAttribute]?.N;
  if (indexes.length === 0 && !expiresAt) return [];

  const target = itemPrefix(table.TableName) + itemKey(item, table);
  const pointers = indexes.map(
    (index) => indexPrefix(table.TableName, index.IndexName) + indexKey(item, table, index.KeySchema),
  );
  if (expiresAt) pointers.push(expiryPrefix(Number(expiresAt)) + target);
  return pointers.map((pointer) => [pointer, target]);
}
