import { CONTENT_LIMITS, ApiError } from '@crowsnest/contracts';
import { mergeSorted } from '@crowsnest/dynamo';
import type { KeyRange } from '@crowsnest/entities';
import type { ContentTable, Slice } from '../store/content-table';
import type { Reader } from '../store/reader';

/** A candidate for a list. Rows at one position are the same thing. */
export interface Row<Item> {
  readonly position: string;
  /** Gives nothing for what has gone, is hidden or fails the filter. */
  readonly load: (reader: Reader) => Promise<Item | undefined>;
  /** Whether it is known to give an item, so that it can be skipped unread. */
  readonly isCertain?: boolean;
}

/** Yields pages of rows in the order of their positions. */
export type Source<Item> = (slice: Slice, table: ContentTable) => AsyncGenerator<Row<Item>[]>;

export const ROWS_PER_LOAD = 100;

/** `resolve` leads from a stored item to what the list shows, if anything. */
export function fromRange<Stored, Item>(
  range: KeyRange,
  resolve: (stored: Stored, reader: Reader) => Item | undefined | Promise<Item | undefined>,
  lowest?: string,
): Source<Item> {
  return async function* (slice, table) {
    for await (const entries of table.entries(range, { lowest, ...slice })) {
      yield entries.map(({ position, key, item }) => ({
        position,
        load: async (reader) => {
          const stored = (item ?? (await reader.at(key))) as Stored | undefined;
          return stored === undefined ? undefined : resolve(stored, reader);
        },
      }));
    }
  };
}

export function fromItems<Item>(items: readonly Item[], positionOf: (item: Item) => string): Source<Item> {
  const rows = items.map((item) => ({
    position: positionOf(item),
    load: () => Promise.resolve(item),
    isCertain: true,
  }));
  return inOrder(() => Promise.resolve(rows));
}

/** For an order with no index: reads every row, and keeps only its place. */
export function sortedBy<Item>(sources: readonly Source<Item>[], positionOf: (item: Item) => string): Source<Item> {
  return inOrder(async (table) => {
    const all: Row<Item>[] = [];
    // Counted first, so that too many are refused before any is loaded.
    for await (const row of merged(sources, { isDescending: false, wanted: ROWS_PER_LOAD, isKeysOnly: true }, table)) {
      if (all.push(row) > CONTENT_LIMITS.itemsReadPerList) throw tooMuchToRead();
    }
    const placed: Row<Item>[] = [];
    while (all.length > 0) {
      const reader = table.reader();
      const place = async ({ load }: Row<Item>): Promise<void> => {
        const item = await load(reader);
        if (item !== undefined) placed.push({ position: positionOf(item), load, isCertain: true });
      };
      await Promise.all(all.splice(0, ROWS_PER_LOAD).map(place));
    }
    return placed;
  });
}

function inOrder<Item>(read: (table: ContentTable) => Promise<Row<Item>[]>): Source<Item> {
  return async function* ({ isDescending, after }, table) {
    const follows = (position: string, other: string): boolean => (isDescending ? position < other : position > other);
    const rows = (await read(table)).filter(({ position }) => after === undefined || follows(position, after));
    yield rows.sort((a, b) => (follows(a.position, b.position) ? 1 : -1));
  };
}

export async function* merged<Item>(
  sources: readonly Source<Item>[],
  slice: Slice,
  table: ContentTable,
): AsyncGenerator<Row<Item>> {
  const pages = sources.map((source) => source(slice, table));
  let last: string | undefined;
  for await (const row of mergeSorted(pages, ({ position }) => position, slice.isDescending)) {
    if (row.position !== last) yield row;
    last = row.position;
  }
}

export function tooMuchToRead(): ApiError {
  return new ApiError(
    'invalid',
    `This would read more than ${CONTENT_LIMITS.itemsReadPerList.toLocaleString('en')} items. ` +
      'Instead of a page number, follow the Link header; instead of this sort or filter, use one with an index, such as sort=updated with since.',
  );
}

/** A position for a count, or for an id that breaks a tie. */
export function sortable(number: number): string {
  return String(number).padStart(16, '0');
}
