import { z } from 'zod';
import type { Page } from './paging';
import { validationError } from './api-error';

/** A list's position, as opaque text. It holds no partition key, so it can never lead into another list. */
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
      // Refused below, like one that does not fit.
    }
    throw validationError([{ field: 'cursor', message: 'is not a `nextCursor` of this list' }]);
  }

  /** Give it one item more than the limit, where there is one, so that the last page has no cursor. */
  page<Item>(found: readonly Item[], limit: number, positionOf: (item: Item) => Position, hasMore = false): Page<Item> {
    const items = found.slice(0, limit);
    const last = items.at(-1);
    const goesOn = last !== undefined && (hasMore || found.length > limit);
    return { items, nextCursor: goesOn ? this.encode(positionOf(last)) : null };
  }
}
