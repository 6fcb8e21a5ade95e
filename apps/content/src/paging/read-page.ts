import { CONTENT_LIMITS, type ListQuery } from '@crowsnest/contracts';
import type { ContentTable } from '../store/content-table';
import { toPageRequest, type PageRequest } from './cursor';
import { mergeSources, readLimitError, ROWS_PER_LOAD, type Row, type Source } from './sources';

/** A page number that skips more items than this is found without reading the list from its start, if possible. */
export const MAX_SHALLOW_SKIP = 1_000;

export interface Listing<Item> {
  readonly sources: readonly Source<Item>[];
  readonly isDescending: boolean;
  /** The number of items, or a quick way to find it. Without it, a list of several pages is counted by reading it. */
  readonly total?: number | (() => Promise<number>);
}

export interface ListPage<Item> {
  readonly items: Item[];
  /** The position to continue from. Absent on the last page. */
  readonly next?: string;
  /** The position to go back from. Absent on the first page, and on an empty one. */
  readonly previous?: string;
  /** The number of items in the whole list. */
  readonly total: number;
}

/** Consecutive items, in the order in which they were read. */
interface ItemBatch<Item> {
  readonly items: Item[];
  readonly positions: string[];
  readonly hasMore: boolean;
}

export async function readPage<Item>(
  table: ContentTable,
  listing: Listing<Item>,
  query: ListQuery,
): Promise<ListPage<Item>> {
  const request = toPageRequest(query);
  const { size, skip, after, before } = request;
  const getTotal = async (): Promise<number> => {
    if (typeof listing.total === 'number') return listing.total;
    return request.total ?? listing.total?.() ?? countItems(table, listing.sources);
  };
  const readBackwards = async (part: PageRequest, total: number): Promise<ListPage<Item>> => {
    const { items, positions, hasMore } = await readItems(
      table,
      { ...listing, isDescending: !listing.isDescending },
      part,
    );
    const next = part.skip > 0 || part.after !== undefined ? positions[0] : undefined;
    return { items: items.reverse(), next, previous: hasMore ? positions.at(-1) : undefined, total };
  };

  if (before !== undefined) return readBackwards({ size, skip: 0, after: before }, await getTotal());
  const total = skip > 0 ? await getTotal() : undefined;
  if (total !== undefined) {
    if (skip >= total) return { items: [], total };
    const itemsAfterPage = Math.max(0, total - skip - size);
    if (skip > MAX_SHALLOW_SKIP && itemsAfterPage < skip)
      return readBackwards({ size: Math.min(size, total - skip), skip: itemsAfterPage }, total);
  }
  const { items, positions, hasMore } = await readItems(table, listing, request);
  const isFirstPage = skip === 0 && after === undefined;
  return {
    items,
    next: hasMore ? positions.at(-1) : undefined,
    previous: isFirstPage ? undefined : positions[0],
    total: isFirstPage && !hasMore ? items.length : (total ?? (await getTotal())),
  };
}

export async function readAll<Item>(table: ContentTable, sources: readonly Source<Item>[]): Promise<Item[]> {
  const items: (Item | undefined)[] = [];
  for await (const rows of readRows(table, sources)) items.push(...(await load(table, rows)));
  return items.filter((item) => item !== undefined);
}

export async function countItems<Item>(table: ContentTable, sources: readonly Source<Item>[]): Promise<number> {
  let count = 0;
  for await (const rows of readRows(table, sources)) {
    const uncertain = rows.filter(({ isCertain }) => !isCertain);
    count += rows.length - (await load(table, uncertain)).filter((item) => item === undefined).length;
  }
  return count;
}

async function* readRows<Item>(table: ContentTable, sources: readonly Source<Item>[]): AsyncGenerator<Row<Item>[]> {
  const rows = mergeSources(sources, { isDescending: false, wanted: ROWS_PER_LOAD }, table);
  for (let taken = await take(rows, ROWS_PER_LOAD); taken.length > 0; taken = await take(rows, ROWS_PER_LOAD))
    yield taken;
}

export async function readItems<Item>(
  table: ContentTable,
  { sources, isDescending }: Listing<Item>,
  { size, skip, after }: PageRequest,
): Promise<ItemBatch<Item>> {
  const rows = mergeSources(sources, { isDescending, after, wanted: size + 1 }, table);
  const batch: ItemBatch<Item> = { items: [], positions: [], hasMore: false };
  let toSkip = skip;
  let budget: number = CONTENT_LIMITS.itemsReadPerList;

  // Looks for one item more than the page holds, so that the last page has no `next`.
  for (let count = size + 1; budget > 0; count = ROWS_PER_LOAD) {
    const taken = await take(rows, Math.min(count, budget));
    if (taken.length === 0) return batch;
    while (toSkip > 0 && taken[0]?.isCertain && taken.shift()) toSkip--;
    budget -= taken.length;

    const loaded = await load(table, taken);
    for (const [index, { position }] of taken.entries()) {
      const item = loaded[index];
      if (item === undefined || toSkip-- > 0) continue;
      if (batch.items.length === size) return { ...batch, hasMore: true };
      batch.items.push(item);
      batch.positions.push(position);
    }
  }
  if ((await rows.next()).done) return batch;
  if (batch.items.length === size) return { ...batch, hasMore: true };
  throw readLimitError();
}

function load<Item>(table: ContentTable, rows: readonly Row<Item>[]): Promise<(Item | undefined)[]> {
  const reader = table.reader();
  return Promise.all(rows.map((row) => row.load(reader)));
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
