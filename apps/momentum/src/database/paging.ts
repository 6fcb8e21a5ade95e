import { CursorCodec, type Page, type PageQuery } from '@crowsnest/contracts';
import * as z from 'zod';
import type { Sql } from './database';

export interface ListQuery {
  /** Distinguishes this list's cursors from those of other lists. */
  readonly name: string;
  /** A SELECT that also yields the sort key: a number `rank`, and a text `tie` that is unique among equal ranks. */
  readonly select: string;
  readonly parameters: readonly unknown[];
  readonly isDescending?: boolean;
}

const positionSchema = z.tuple([z.number(), z.string().regex(/^[ -~]*$/)]);

export async function readPage<Row, Item>(
  sql: Sql,
  list: ListQuery,
  { limit, cursor }: PageQuery,
  toItem: (row: Row) => Item,
): Promise<Page<Item>> {
  const cursors = new CursorCodec(list.name, positionSchema);
  const [rank = null, tie = null] = cursors.decode(cursor) ?? [];
  const $rank = `$${list.parameters.length + 1}::float8`;
  const $tie = `$${list.parameters.length + 2}::text`;
  const [comparison, order] = list.isDescending ? ['<', 'DESC'] : ['>', 'ASC'];
  const rows = await sql.query<(Row & { rank: string | number; tie: string })[]>(
    `SELECT * FROM (${list.select}) listed
     WHERE ${$rank} IS NULL OR (rank::float8, tie COLLATE "C") ${comparison} (${$rank}, ${$tie})
     ORDER BY rank::float8 ${order}, tie COLLATE "C" ${order} LIMIT ${limit + 1}`,
    [...list.parameters, rank, tie],
  );
  const { items, nextCursor } = cursors.page(rows, limit, (row) => [Number(row.rank), row.tie]);
  return { items: items.map(toItem), nextCursor };
}
