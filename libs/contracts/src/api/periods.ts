import * as z from 'zod';
import { parsedString } from '../common/fields';
import { LIMITS } from '../limits';

export const DEFAULT_PERIOD_DAYS = 30;

/** The year must come first, because 03/04 is March in some countries and April in others. */
function parseDate(input: string): string | undefined {
  const [, year, month = '', day = ''] = /^(\d{4})[-/.](\d\d?)[-/.](\d\d?)$/.exec(input) ?? [];
  return z.iso.date().safeParse(`${year}-${month.padStart(2, '0')}-${day.padStart(2, '0')}`).data;
}

const dateSchema = parsedString(parseDate, 'must be a date with the year first, such as 2026-03-31');

export const periodQuerySchema = z.strictObject({
  days: z.coerce.number().int().min(1).max(LIMITS.historyDays).optional().meta({
    default: DEFAULT_PERIOD_DAYS,
    description: 'The number of UTC days. The default applies unless `from` is given. Give at most two of the three',
  }),
  from: dateSchema.optional().describe('The first UTC day'),
  to: dateSchema.optional().describe('The last UTC day, which is included; by default today'),
});
export type PeriodQuery = z.infer<typeof periodQuerySchema>;

export const periodSchema = z.object({
  from: z.iso.date().describe('The first UTC day'),
  to: z.iso.date().describe('The last UTC day, which is included'),
});
export type Period = z.infer<typeof periodSchema>;
