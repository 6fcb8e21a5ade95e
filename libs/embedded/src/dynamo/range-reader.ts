import { MEGABYTE } from '@crowsnest/contracts';
import { prefixUpperBound } from '../level';
import type { Catalog } from './catalog';
import type { CommittedStore, ReadView, StoredItem } from './committed-store';
import type { ActionStore, Range, RangeRead } from './dynalite';
import { indexPrefix, itemPrefix } from './layout';
import { getIndexes, pick, type Item, type TableDescription } from './protocol';

const ITEMS_PER_READ = 200;

/** The store that `Query` and `Scan` run against. It sees only what is committed. */
export class RangeReader implements ActionStore {
  readonly getTable = this.catalog.getTable;

  constructor(
    private readonly committed: CommittedStore,
    private readonly catalog: Catalog,
    private readonly asOf?: ReadView,
  ) {}

  async readRange(table: TableDescription, indexName: string | undefined, range: Range): Promise<RangeRead> {
    const { committed, asOf } = this;
    if (!indexName) return this.readPage(itemPrefix(table.TableName), range, asOf, parseItem);

    // An index holds only keys, so its entries and their items are read from one snapshot.
    const view = asOf ?? committed.openView();
    const names = getProjectedNames(table, indexName);
    const readIndexedItem = (key: string): StoredItem => {
      const stored = committed.readItem(key, view);
      if (!stored) throw new Error(`The index ${indexName} points to an item that is missing`);
      return names ? { item: pick(stored.item, names), length: key.length } : stored;
    };
    try {
      return await this.readPage(indexPrefix(table.TableName, indexName), range, view, readIndexedItem);
    } finally {
      if (!asOf) await view.snapshot.close();
    }
  }

  private async readPage(
    prefix: string,
    range: Range,
    view: ReadView | undefined,
    toItem: (value: string) => StoredItem,
  ): Promise<RangeRead> {
    const options = Object.assign(toLevelRange(prefix, range), {
      snapshot: view?.snapshot,
      highWaterMarkBytes: 256 * 1024,
    });
    const values = this.committed.level.values(options);
    const items: Item[] = [];
    try {
      for (let length = 0; ;) {
        const read = await values.nextv(ITEMS_PER_READ);
        if (read.length === 0) return { items, isTruncated: false };
        for (const value of read) {
          const stored = toItem(value);
          length += stored.length;
          if (items.push(stored.item) === range.limit || length >= MEGABYTE) return { items, isTruncated: true };
        }
      }
    } finally {
      await values.close();
    }
  }
}

function parseItem(json: string): StoredItem {
  return { item: JSON.parse(json) as Item, length: json.length };
}

function toLevelRange(prefix: string, { gt, gte = '', lt, lte, reverse, limit }: Range): Range {
  const bounds: Range = { reverse, limit };
  if (gt === undefined) bounds.gte = prefix + gte;
  else bounds.gt = prefix + gt;
  if (lte === undefined) bounds.lt = lt === undefined ? prefixUpperBound(prefix) : prefix + lt;
  else bounds.lte = prefix + lte;
  return bounds;
}

/** Returns undefined if the index projects every attribute. */
function getProjectedNames(table: TableDescription, indexName: string): string[] | undefined {
  const index = getIndexes(table).find(({ IndexName }) => IndexName === indexName);
  if (!index || index.Projection.ProjectionType === 'ALL') return undefined;
  const keyNames = [...table.KeySchema, ...index.KeySchema].map(({ AttributeName }) => AttributeName);
  return [...keyNames, ...(index.Projection.NonKeyAttributes ?? [])];
}
