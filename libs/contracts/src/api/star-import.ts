import { z } from 'zod';

export const importQuerySchema = z.strictObject({
  dateFormat: z
    .string()
    .regex(/^(d+[^a-z]?m+|m+[^a-z]?d+)[^a-z]?y+$/i, 'must be DMY or MDY, or a pattern such as DD/MM/YYYY')
    .transform((format) => (/^d/i.test(format) ? 'DMY' : 'MDY'))
    .optional()
    .describe('`DMY` or `MDY`, for dates that could be read two ways'),
});
export type ImportQuery = z.infer<typeof importQuerySchema>;

export const importResultSchema = z
  .object({
    rows: z.int().describe('The number of rows that were imported'),
    skipped: z.int(),
    repositories: z.int(),
    spikes: z.int(),
    breakouts: z.int(),
    coldStarts: z.int(),
    declines: z.int(),
    message: z.string().optional().describe('Why rows were skipped'),
  })
  .meta({ id: 'ImportResult' });
export type ImportResult = z.infer<typeof importResultSchema>;

export const NDJSON = 'application/x-ndjson';

/** The lines of an import's response under `Accept: application/x-ndjson`. */
export type ImportLine = { done: number; total: number } | { result: ImportResult } | { error: string };
