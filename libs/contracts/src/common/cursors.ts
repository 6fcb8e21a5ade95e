import * as z from 'zod';
import { validationError } from './api-error';
import type { Page } from './paging';

/**
 * Encodes a position in a list as an opaque cursor. A cursor holds no partition key, so it cannot be used to read
 * another list.
 */
export class CursorCodec<Position> {
  private readonly schema: z.ZodType<[string, Position]>;

  constructor(
    private readonly list: string,
    position: z.ZodType<Position>,
  ) {
    this.schema = z.tuple([z.literal(list), position]);
  }

  encode(position: Position): string {
    return Buffer.from(JSON.stringify([this.list, position])).toString('base64url');
  }

  decode(cursor: string | undefined, fits: (position: Position) => boolean = () => true): Position | undefined {
    if (cursor === undefined) return undefined;
    try {
      const [, position] = this.schema.parse(JSON.parse(Buffer.from(cursor, 'base64url').toString()));
      if (fits(position)) return position;
    } catch {
      // A malformed cursor gets the same error as one from another list.
    }
    throw validationError([{ field: 'cursor', message: 'is not a `nextCursor` of this list' }]);
  }

  /** Builds a page. Pass one item more than the limit, if there is one, so that only the last page has no cursor. */
  page<Item>(
    found: readonly Item[],
    limit: number,
    getPosition: (item: Item) => Position,
    hasMore = false,
  ): Page<Item> {
    const items = found.slice(0, limit);
    const last = items.at(-1);
    const hasNextPage = last !== undefined && (hasMore || found.length > limit);
    return { items, nextCursor: hasNextPage ? this.encode(getPosition(last)) : null };
  }
}
