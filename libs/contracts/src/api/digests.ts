import * as z from 'zod';
import { timestampSchema } from '../common/timestamp';
import { activitySchema } from './momentum';
import { periodQuerySchema, periodSchema } from './periods';
import { comparedStatisticsSchema, repoFiltersSchema, statsSchema } from './stats';

/** The length of a channel's digest. */
export const DIGEST_DAYS = 7;
/** The length of each list in a digest. */
export const MAX_DIGEST_ITEMS = 5;

export const digestQuerySchema = periodQuerySchema.extend(repoFiltersSchema.shape);
export type DigestQuery = z.infer<typeof digestQuerySchema>;

const filterFields = { teams: z.array(z.string()).nullable(), repos: z.array(z.string()).nullable() };
const WITHOUT_DIAGNOSIS = 'Null if the diagnosis service is not installed or did not answer';

export const radarDigestSchema = z.object({
  name: z.string(),
  topMovers: z.array(z.object({ githubRepoId: z.int(), fullName: z.string(), gain: z.int(), stars: z.int() })),
  activity: z.array(activitySchema).describe('The newest signals and releases in the period'),
  activityCount: z.int(),
});
export type RadarDigest = z.infer<typeof radarDigestSchema>;

export const radarDigestQuerySchema = periodSchema.extend({ repos: repoFiltersSchema.shape.repos });
export type RadarDigestQuery = z.infer<typeof radarDigestQuerySchema>;

export const digestSchema = comparedStatisticsSchema
  .extend({
    ...periodSchema.shape,
    ...filterFields,
    createdAt: timestampSchema.describe('The time of `redCount`, `longestRed` and `warnings`'),
    longestRed: statsSchema.shape.longestRed,
    causes: z
      .array(z.object({ id: z.uuid(), title: z.string(), repoCount: z.int(), redCount: z.int() }))
      .nullable()
      .describe(`The largest that are open or were found in the period. ${WITHOUT_DIAGNOSIS}`),
    flakyTests: z
      .array(z.object({ repo: z.string(), job: z.string().nullable(), name: z.string(), flakeCount: z.int() }))
      .nullable()
      .describe(WITHOUT_DIAGNOSIS),
    radars: z
      .array(radarDigestSchema)
      .optional()
      .describe("The radars that have joined a channel's digest, if any have"),
    warnings: z.array(z.string()).describe('Why data may be missing, such as a watch that is failing or stale'),
  })
  .meta({ id: 'Digest' });
export type Digest = z.infer<typeof digestSchema>;

export const dueDigestSchema = periodSchema.extend({ channelId: z.uuid(), dueAt: timestampSchema, ...filterFields });
export type DueDigest = z.infer<typeof dueDigestSchema>;

export const digestToQueueSchema = z.object({
  digest: digestSchema,
  /** Absent if a person has asked for it. */
  dueAt: timestampSchema.optional(),
});
export type DigestToQueue = z.infer<typeof digestToQueueSchema>;
