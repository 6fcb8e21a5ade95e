import { truncate } from '@crowsnest/contracts';
import { isNil, once } from 'es-toolkit';
import { filterListing, toListing } from '../paging/listings';
import { countItems, readItems, type Listing } from '../paging/read-page';
import { GraphqlApiError } from './api-errors';
import type { GraphqlContext } from './graphql-context';

export interface PagingArgs {
  readonly first?: number | null;
  readonly after?: string | null;
  readonly last?: number | null;
  readonly before?: string | null;
}

interface Edge<Item> {
  readonly cursor: string;
  readonly node: Item;
}

export interface EdgePage<Item> {
  readonly edges: readonly Edge<Item>[];
  readonly hasNextPage: boolean;
  readonly hasPreviousPage: boolean;
}

const CURSOR_FORM = /^cursor:([!-~]{1,500})$/;

/** Its methods are the fields of a connection. It reads the page and the total only if they are asked for. */
export class Connection<Item> {
  private readonly getPage: () => Promise<EdgePage<Item>>;
  readonly totalCount: () => Promise<number>;

  constructor(readPage: () => Promise<EdgePage<Item>>, count: () => Promise<number>) {
    this.getPage = once(readPage);
    this.totalCount = once(count);
  }

  async edges(): Promise<readonly Edge<Item>[]> {
    return (await this.getPage()).edges;
  }

  async nodes(): Promise<Item[]> {
    return (await this.edges()).map(({ node }) => node);
  }

  async pageInfo(): Promise<object> {
    const { edges, hasNextPage, hasPreviousPage } = await this.getPage();
    return { hasNextPage, hasPreviousPage, startCursor: edges[0]?.cursor, endCursor: edges.at(-1)?.cursor };
  }
}

export function connectListing<Item>(
  context: GraphqlContext,
  listing: Listing<Item>,
  args: PagingArgs,
): Connection<Item> {
  const { total } = listing;
  const charged = filterListing(
    listing,
    (item) => item,
    () => context.budget.spendItems(1),
  );
  return new Connection(
    () => readEdges(context, charged, args),
    async () =>
      typeof total === 'number' ? total : (total?.() ?? countItems(context.services.table, charged.sources)),
  );
}

/** For a list that is in memory, and in its final order. */
export function connectItems<Item>(
  context: GraphqlContext,
  items: readonly Item[],
  args: PagingArgs,
): Connection<Item> {
  return connectListing(context, toListing(items), args);
}

const EMPTY_CONNECTION = {
  nodes: [],
  edges: [],
  totalCount: 0,
  pageInfo: { hasNextPage: false, hasPreviousPage: false },
};

export function emptyConnection(): object {
  return EMPTY_CONNECTION;
}

export function encodeCursor(position: string): string {
  return Buffer.from(`cursor:${position}`).toString('base64url');
}

/** Returns the position in a cursor. It must match `form`. */
export function decodeCursor(cursor: string, form = /./): string {
  const position = CURSOR_FORM.exec(Buffer.from(cursor, 'base64url').toString())?.[1];
  if (position !== undefined && form.test(position)) return position;
  throw new GraphqlApiError(
    'INVALID_CURSOR_ARGUMENTS',
    `\`${truncate(cursor, 100)}\` does not appear to be a valid cursor.`,
  );
}

/** Returns the size of the page, and where it starts. */
export function parsePaging({ first, after, last, before }: PagingArgs): {
  size: number;
  isBackward: boolean;
  cursor?: string;
} {
  const size = first ?? last;
  if (isNil(size)) {
    const message = 'You must provide a `first` or `last` value to properly paginate the connection.';
    throw new GraphqlApiError('MISSING_PAGINATION_BOUNDARIES', message);
  }
  const isBackward = isNil(first);
  if (isBackward ? after : before || !isNil(last)) {
    const message = 'Paginate with either `first` and `after`, or `last` and `before`.';
    throw new GraphqlApiError('INVALID_CURSOR_ARGUMENTS', message);
  }
  return { size, isBackward, cursor: after || before || undefined };
}

async function readEdges<Item>(
  context: GraphqlContext,
  listing: Listing<Item>,
  args: PagingArgs,
): Promise<EdgePage<Item>> {
  const { size, isBackward, cursor } = parsePaging(args);
  const after = cursor && decodeCursor(cursor);
  const ordered = { ...listing, isDescending: listing.isDescending !== isBackward };
  const { items, positions, hasMore } = await readItems(context.services.table, ordered, { size, skip: 0, after });
  const page = items.map((node, index) => ({ node, cursor: encodeCursor(positions[index] ?? '') }));
  return isBackward
    ? { edges: page.reverse(), hasPreviousPage: hasMore, hasNextPage: cursor !== undefined }
    : { edges: page, hasNextPage: hasMore, hasPreviousPage: cursor !== undefined };
}
