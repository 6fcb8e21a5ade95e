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
    private readonly operation: 'Query' | 'Scan',
    private readonly asOf?: ReadView,
  ) {}

  async readRange(table: TableDescription, indexName: string | undefined, range: Range): Promise<RangeRead> {
    const { committed, asOf } = this;
    const bounds = toLevelRange(
      indexName ? indexPrefix(table.TableName, indexName) : itemPrefix(table.TableName),
      range,
    );
    const names = indexName ? getProjectedNames(table, indexName) : undefined;
    const createPage = (view?: ReadView): Page =>
      new Page(range.limit, indexName ? (key): StoredItem => this.readIndexedItem(key, names, view) : parseItem);

    const isCacheable = this.operation === 'Query' && !asOf;
    const cached = isCacheable && committed.findQuery(bounds);
    if (cached) {
      const page = createPage();
      page.addAll(cached.values);
      // The items of an index may have shrunk, so that more of them fit than were read.
      if (page.isTruncated || !cached.isTruncated) return page;
    }

    // An index holds only keys, so its entries and their items are read from one snapshot.
    const view = asOf ?? committed.openView();
    try {
      const page = createPage(view);
      await this.fill(page, bounds, view);
      if (isCacheable) committed.cacheQuery(bounds, page, view);
      return page;
    } finally {
      if (!asOf) await view.snapshot.close();
    }
  }

  private async fill(page: Page, bounds: Range, { snapshot }: ReadView): Promise<void> {
    const iterator = this.committed.level.values({ snapshot, highWaterMarkBytes: 256 * 1024, ...bounds });
    try {
      while (!page.isTruncated) {
        const values = await iterator.nextv(ITEMS_PER_READ);
        if (values.length === 0) return;
        page.addAll(values);
      }
    } finally {
      await iterator.close();
    }
  }

  private readIndexedItem(key: string, names: string[] | undefined, view?: ReadView): StoredItem {
    const stored = this.committed.readItem(key, view);
    if (!stored) throw new Error('An index points to an item that is missing');
    return names ? { item: pick(stored.item, names), length: key.length } : stored;
  }
}

/** Takes values until it has as many items as the limit, or a megabyte of them. */
class Page implements RangeRead {
  readonly values: string[] = [];
  readonly items: Item[] = [];
  isTruncated = false;
  private length = 0;

  constructor(
    private readonly limit: number,
    private readonly toItem: (value: string) => StoredItem,
  ) {}

  addAll(values: readonly string[]): void {
    for (const value of values) {
      if (this.isTruncated) return;
      const { item, length } = this.toItem(value);
      this.values.push(value);
      this.length += length;
      this.isTruncated = this.items.push(item) === this.limit || this.length >= MEGABYTE;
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
