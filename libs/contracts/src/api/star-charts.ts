import * as z from 'zod';
import { keywordSchema } from '../common/fields';
import { timestampSchema } from '../common/timestamp';
import { LIMITS } from '../limits';
import { repositorySchema } from './momentum';
import { repoReferenceSchema } from './radars';

export const newStarChartSchema = z.strictObject({
  repos: z.array(repoReferenceSchema).min(1).max(LIMITS.reposPerChart).describe('Public repositories'),
});
export type NewStarChart = z.infer<typeof newStarChartSchema>;

export const starChartSchema = z
  .object({
    id: z.string(),
    repos: z.array(repositorySchema.pick({ githubRepoId: true, fullName: true })),
    createdAt: timestampSchema,
    createdBy: z.string(),
  })
  .meta({ id: 'StarChart' });
export type StarChart = z.infer<typeof starChartSchema>;

export const keyUrlSchema = z.object({ url: z.string().describe('Contains the key, and is shown only once') });
export type KeyUrl = z.infer<typeof keyUrlSchema>;

export const issuedStarChartSchema = starChartSchema.extend(keyUrlSchema.shape);
export type IssuedStarChart = z.infer<typeof issuedStarChartSchema>;

/** Unknown parameters are allowed, because pages add them to bypass caches. */
export const starChartQuerySchema = z.object({
  theme: keywordSchema(['light', 'dark']).optional().describe('By default `light`'),
  scale: keywordSchema(['linear', 'log']).optional().describe('By default `linear`'),
  align: keywordSchema(['date', 'age']).optional().describe("`age` starts each line at its repository's creation"),
  days: z.coerce
    .number()
    .int()
    .min(1)
    .max(36_500)
    .optional()
    .describe('Only the last days, or by age the first. By default all'),
});
export type StarChartQuery = z.infer<typeof starChartQuerySchema>;
