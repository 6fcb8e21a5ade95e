import * as z from 'zod';
import { LIMITS } from '../limits';

export const pageQuerySchema = z.strictObject({
  limit: z.coerce.number().int().min(1).max(LIMITS.pageItems).default(50),
  cursor: z.string().max(2_000).optional().describe('The `nextCursor` of the previous page'),
});
export type PageQuery = z.infer<typeof pageQuerySchema>;

export interface Page<Item> {
  readonly items: Item[];
  readonly nextCursor: string | null;
}

export interface CountedPage<Item> extends Page<Item> {
  readonly total: number;
}

export function countedPageSchema<Item>(item: z.ZodType<Item>): z.ZodType<CountedPage<Item>> {
  return z.object({ items: z.array(item), nextCursor: z.string().nullable(), total: z.int() });
}

export function pageSchema<Item>(item: z.ZodType<Item>): z.ZodType<Page<Item>> {
  return z.object({ items: z.array(item), nextCursor: z.string().nullable() });
}
