/** Builds and converts listings without reading them. */
import type { Reader } from '../store/reader';
import type { Listing } from './read-page';
import { fromReferences, toSortable, type Row, type Source } from './sources';

export function toListing<Item>(items: readonly Item[]): Listing<Item> {
  const source = fromReferences(
    [...items.entries()],
    ([index]) => toSortable(index),
    ([, item]) => Promise.resolve(item),
  );
  return { sources: [source], isDescending: false, total: items.length };
}

/** Converts the items of a list. It keeps the total, so use `filterListing` to leave any out. */
export function mapListing<Item, Result>(listing: Listing<Item>, convert: (item: Item) => Result): Listing<Result> {
  return { ...filterListing(listing, convert), total: listing.total };
}

/** Converts the items of a list, and leaves out those for which `resolve` gives undefined. */
export function filterListing<Item, Result>(
  { sources, isDescending }: Listing<Item>,
  resolve: (item: Item, reader: Reader) => Result | undefined | Promise<Result | undefined>,
  beforeLoad?: () => void,
): Listing<Result> {
  const convertRow = ({ position, load }: Row<Item>): Row<Result> => ({
    position,
    load: async (reader) => {
      beforeLoad?.();
      const item = await load(reader);
      return item === undefined ? undefined : resolve(item, reader);
    },
  });
  const convertSource = (source: Source<Item>): Source<Result> =>
    async function* (slice, table) {
      for await (const rows of source(slice, table)) yield rows.map(convertRow);
    };
  return { sources: sources.map(convertSource), isDescending };
}
