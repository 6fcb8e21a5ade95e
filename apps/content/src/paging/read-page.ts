import { CONTENT_LIMITS, type ListQuery } from '@crowsnest/contracts';
import type { ContentTable } from '../store/content-table';
import { toPageRequest, type PageRequest } from './cursor';
import { mergeSources, readLimitError, ROWS_PER_LOAD, type Row, type Source } from './sources';

export interface Listing<Item> {
  readonly sources: readonly Source<Item>[];
  readonly isDescending: boolean;
  /** Known only for lists that have a stored count. */
  readonly total?: number;
}

export interface ListPage<Item> {
  readonly items: Item[];
  /** The position to continue from. Absent on the last page. */
  readonly next?: string;
  readonly total?: number;
}

export async function readPage<Item>(
  table: ContentTable,
  listing: Listing<Item>,
  query: ListQuery,
): Promise<ListPage<Item>> {
  const { items, next } = await readItems(table, listing, toPageRequest(query));
  return { items, next, total: listing.total };
}

async function readItems<Item>(
  table: ContentTable,
  listing: Listing<Item>,
  { size, skip, after }: PageRequest,
): Promise<ListPage<Item>> {
  const { sources, isDescending, total } = listing;
  if (total !== undefined && skip >= total && skip > 0) return { items: [] };
  const rows = mergeSources(sources, { isDescending, after, wanted: size + 1 }, table);
  const items: Item[] = [];
  let [toSkip, budget]: [number, number] = [skip, CONTENT_LIMITS.itemsReadPerList];
  let last: string | undefined;

  // Looks for one item more than the page holds, so that the last page has no `next`.
  for (let count = size + 1; budget > 0; count = ROWS_PER_LOAD) {
    const taken = await take(rows, Math.min(count, budget));
    if (taken.length === 0) return { items };
    budget -= taken.length;
    while (toSkip > 0 && taken[0]?.isCertain && taken.shift()) toSkip--;

    const reader = table.reader();
    const loaded = await Promise.all(taken.map(({ load }) => load(reader)));
    for (const [index, item] of loaded.entries()) {
      if (item === undefined || toSkip-- > 0) continue;
      if (items.length === size) return { items, next: last };
      items.push(item);
      last = taken[index]?.position;
    }
  }
  if ((await rows.next()).done) return { items };
  if (items.length === size) return { items, next: last };
  throw readLimitError();
}

async function take<Item>(rows: AsyncIterator<Row<Item>>, count: number): Promise<Row<Item>[]> {
  const taken: Row<Item>[] = [];
  while (taken.length < count) {
    const next = await rows.next();
    if (next.done) break;
    taken.push(next.value);
  }
  return taken;
}
