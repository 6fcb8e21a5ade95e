import * as z from 'zod';
import { parsedString } from '../common/fields';
import type { FieldError } from '../common/problem';
import { LIMITS } from '../limits';
import { parseGithubRepoName } from '../text/repo-name';
import { repositorySchema } from './momentum';

export const importQuerySchema = z.strictObject({
  repo: parsedString(parseGithubRepoName, 'must be owner/name')
    .optional()
    .describe('The repository, for a file with no column of repositories'),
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
    rows: z.int().describe('The number of rows that were imported as daily readings'),
    skipped: z.int(),
    repositories: z.int(),
    firstRepositories: z
      .array(repositorySchema.pick({ githubRepoId: true, fullName: true }))
      .describe(`The first ${LIMITS.reposNamedByImport} of them`),
    spikes: z.int(),
    breakouts: z.int(),
    coldStarts: z.int(),
    declines: z.int(),
    message: z.string().optional().describe('Why rows were skipped'),
  })
  .meta({ id: 'ImportResult' });
export type ImportResult = z.infer<typeof importResultSchema>;

export const NDJSON = 'application/x-ndjson';

/** The parameter of the `Accept` header that asks for progress while the file is checked, too. */
export const ALL_STAGES = 'stages=all';
export const NDJSON_ALL_STAGES = `${NDJSON}; ${ALL_STAGES}` as const;

/** The lines of an import's response under `Accept: application/x-ndjson`. */
export type ImportLine =
  // Only with `ALL_STAGES`.
  | { checkedBytes: number; totalBytes: number }
  | { done: number; total: number }
  | { result: ImportResult }
  // With `ALL_STAGES`, a file that is refused gives the other fields, as a problem document would.
  | { error: string; status?: number; code?: string; errors?: readonly FieldError[] };
