import * as z from 'zod';
import { lineSchema, parsedString } from '../common/fields';
import { pageQuerySchema } from '../common/paging';
import { timestampSchema } from '../common/timestamp';
import { LIMITS } from '../limits';
import { parseGithubRepoName } from '../text/repo-name';

export const SYNC_STATES = ['pending', 'syncing', 'synced', 'failed', 'retry'] as const;
export type SyncState = (typeof SYNC_STATES)[number];

export const freshnessFields = {
  fetchedAt: timestampSchema.nullable(),
  ageSeconds: z.int().nullable(),
  isStale: z.boolean().describe('Whether it is older than it should be, because GitHub has not answered since'),
};
export type Freshness = z.infer<z.ZodObject<typeof freshnessFields>>;

const pauseSchema = z.object({
  lastAt: timestampSchema.describe('The start of the UTC day of the last one'),
  usualGapDays: z.number().describe('The average number of days between the last ten'),
});
export type Pause = z.infer<typeof pauseSchema>;

export const stallSchema = z
  .object({
    releases: pauseSchema.nullable().describe('Null if it had too few to have a usual gap'),
    closings: pauseSchema.nullable().describe('The same for the days on which issues were closed'),
  })
  .meta({ id: 'Stall' });
export type Stall = z.infer<typeof stallSchema>;

export const repositorySchema = z
  .object({
    githubRepoId: z.int().describe('Negative for an imported name that nobody tracks yet'),
    fullName: z.string(),
    owner: z.string(),
    name: z.string(),
    description: z.string().nullable(),
    language: z.string().nullable(),
    isPrivate: z.boolean(),
    isHosted: z.boolean().describe('Whether it is hosted here, and not on GitHub'),
    currentStars: z.int(),
    weeklyChange: z.int().nullable().describe('The change in stars over the week before the latest reading'),
    lastReadingAt: timestampSchema
      .nullable()
      .describe('The UTC day of the latest reading, on which `weeklyChange` ends'),
    isReadingCurrent: z
      .boolean()
      .describe("False if the latest reading is too old for `weeklyChange` to be this week's"),
    repoCreatedAt: timestampSchema.nullable().describe('When the repository was created, if that is known'),
    isArchived: z.boolean(),
    stall: stallSchema.nullable().describe('Set if its releases and the closing of its issues have stopped'),
    syncState: z.enum(SYNC_STATES),
    syncError: z.string().nullable().describe('Why the last sync failed'),
    ...freshnessFields,
  })
  .meta({ id: 'Repository' });
export type TrackedRepository = z.infer<typeof repositorySchema>;

export const repositoryQuerySchema = pageQuerySchema.extend({
  repo: parsedString(parseGithubRepoName, 'must be owner/name')
    .optional()
    .describe('The whole name, in any letter case'),
  search: lineSchema(LIMITS.nameCharacters).optional().describe('Words that the name must contain'),
  scope: z
    .enum(['all', 'mine', 'radars'])
    .default('all')
    .describe('`radars` lists only the repositories on my radars, and `mine` also those with imported history'),
  sort: z
    .enum(['fullName', 'weeklyChange', 'currentStars'])
    .default('fullName')
    .describe('Numbers are sorted from the highest to the lowest. Old weekly changes come after all current ones'),
});
export type RepositoryQuery = z.infer<typeof repositoryQuerySchema>;

export const seriesQuerySchema = pageQuerySchema.extend({
  limit: pageQuerySchema.shape.limit.unwrap().default(LIMITS.pageItems),
  order: z.enum(['asc', 'desc']).default('asc'),
  format: z
    .enum(['json', 'csv'])
    .optional()
    .describe('`csv`, like `Accept: text/csv`, gives the whole series as a file'),
});
export type SeriesQuery = z.infer<typeof seriesQuerySchema>;

export const starMetricSchema = z
  .object({
    recordedAt: timestampSchema.describe('The start of its UTC day'),
    starCount: z.int(),
    dailyChange: z.number().nullable(),
    weeklyChange: z.int().nullable(),
    growthRate: z.number().nullable().describe('In percent per day'),
    isSpike: z.boolean(),
    isBreakout: z.boolean(),
    isColdStart: z.boolean(),
    isDecline: z.boolean(),
    isBackfilled: z.boolean(),
  })
  .meta({ id: 'StarMetric' });
export type StarMetric = z.infer<typeof starMetricSchema>;

export const weeklyStarsSchema = starMetricSchema
  .pick({ recordedAt: true, starCount: true, isBackfilled: true })
  .meta({ id: 'WeeklyStars' });
export type WeeklyStars = z.infer<typeof weeklyStarsSchema>;

export const issueMetricSchema = z
  .object({
    recordedAt: timestampSchema,
    openCount: z.int().describe('Without pull requests'),
    closedCount: z.int(),
    totalCount: z.int(),
    velocity: z.number().describe('Issues closed per day, over the last 7 days'),
    avgCloseTime: z.number().nullable().describe('The average time that those issues took to close, in hours'),
  })
  .meta({ id: 'IssueMetric' });
export type IssueMetric = z.infer<typeof issueMetricSchema>;

export const releaseSummarySchema = z.object({
  githubId: z.int(),
  version: z.string(),
  tagName: z.string(),
  name: z.string().nullable(),
  isPrerelease: z.boolean(),
  publishedAt: timestampSchema,
});
export type ReleaseSummary = z.infer<typeof releaseSummarySchema>;

export const releaseTagSchema = releaseSummarySchema.pick({ tagName: true, publishedAt: true, isPrerelease: true });
export type ReleaseTag = z.infer<typeof releaseTagSchema>;

export const RELEASE_LEVELS = ['major', 'minor', 'patch'] as const;
export type ReleaseLevel = (typeof RELEASE_LEVELS)[number];

export const releaseSchema = releaseSummarySchema.extend({ body: z.string().nullable() }).meta({ id: 'Release' });
export type Release = z.infer<typeof releaseSchema>;

export const SIGNALS = ['spike', 'breakout', 'coldStart', 'decline'] as const;
export type Signal = (typeof SIGNALS)[number];

export const activitySchema = z
  .object({
    id: z.uuid(),
    type: z.enum([...SIGNALS, 'release', 'newcomer', 'stalled', 'archived']),
    occurredAt: timestampSchema,
    githubRepoId: z.int(),
    fullName: z.string(),
    metric: starMetricSchema.optional().describe('The reading on which a signal fired'),
    release: releaseSummarySchema.optional(),
    releaseLevel: z.enum(RELEASE_LEVELS).optional().describe('Absent if the tag is not a version number'),
    precedingRelease: releaseTagSchema.optional().describe('A release in the week before a signal of growth'),
    stall: stallSchema.optional(),
    radar: z.object({ id: z.uuid(), name: z.string() }).optional().describe('The radar that a newcomer has joined'),
    reason: z.string().optional().describe('Why a newcomer has joined it'),
  })
  .meta({ id: 'Activity' });
export type Activity = z.infer<typeof activitySchema>;
