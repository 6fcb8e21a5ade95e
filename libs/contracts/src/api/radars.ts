import { z } from 'zod';
import { lineSchema } from '../common/fields';
import { timestampSchema } from '../common/timestamp';
import { LIMITS } from '../limits';
import { parseGithubRepoName, parseRepo } from '../text/repo-name';
import { freshnessFields, releaseSummarySchema, repositorySchema, SIGNALS } from './momentum';

export const radarSchema = z
  .object({
    id: z.uuid(),
    name: z.string(),
    repoCount: z.int(),
    channels: z.array(z.uuid()).describe('The channels that are notified of its signals and releases'),
    createdAt: timestampSchema,
    updatedAt: timestampSchema,
  })
  .meta({ id: 'Radar' });
export type Radar = z.infer<typeof radarSchema>;

/** The service checks the length of the name, because the limit is a setting. */
export const newRadarSchema = z.strictObject({
  channels: z
    .array(z.string().trim().max(LIMITS.teamCharacters))
    .max(LIMITS.channelsPerRadar)
    .optional()
    .describe('The names or ids of channels'),
  name: lineSchema(),
});
export type NewRadar = z.infer<typeof newRadarSchema>;

export const radarPatchSchema = newRadarSchema.partial();
export type RadarPatch = z.infer<typeof radarPatchSchema>;

/** The web or API URL of a hosted repository, on any host. */
const HOSTED_URL = /^https?:\/\/(?!(?:\w+\.)?github\.com\/)[^/]+(?:\/api\/v3)?\/repos\/([\w-]+\/[\w.-]+)/i;

export const radarRepoRequestSchema = z.strictObject({
  repo: z
    .union([z.string(), z.number()], {
      error: ({ input }) => (input === undefined ? 'is required' : 'must be text or a number'),
    })
    .transform((value, context): { id: number } | { name: string; host?: string; isHosted?: boolean } => {
      const input = String(value).trim();
      if (/^-?\d{1,16}$/.test(input) && Number.isSafeInteger(Number(input))) return { id: Number(input) };
      const hosted = HOSTED_URL.exec(input)?.[1];
      if (hosted) return { name: hosted, isHosted: true };
      const name = parseGithubRepoName(input);
      if (name) return { name, host: parseRepo(input)?.host };
      context.addIssue({ code: 'custom', message: 'must be owner/name, a GitHub URL or a numeric id' });
      return z.NEVER;
    })
    .describe('`owner/name`, a URL or a numeric id. A name means a hosted repository, if there is a public one'),
});
export type RepoReference = z.infer<typeof radarRepoRequestSchema>['repo'];

const ciSchema = z.object({
  status: z.enum(['red', 'green']),
  ticketId: z.uuid(),
  redSince: timestampSchema.nullable(),
});

export const radarRepoSchema = repositorySchema
  .extend({
    addedAt: timestampSchema,
    ci: ciSchema.nullable().describe('Null if the repository has never had a ticket'),
    recentStars: z.array(z.int().nullable()).describe('The counts of the last 30 days, oldest first; null is a gap'),
    signals: z.array(z.enum(SIGNALS)).describe('The signals of the last 7 days'),
    latestRelease: releaseSummarySchema.pick({ tagName: true, publishedAt: true, isPrerelease: true }).nullable(),
  })
  .meta({ id: 'RadarRepository' });
export type RadarRepository = z.infer<typeof radarRepoSchema>;

export const radarLimitsSchema = z.object({
  radarsPerUser: z.int(),
  reposPerRadar: z.int(),
  reposPerUser: z.int(),
  nameCharacters: z.int(),
  trackedRepos: z.int().describe('The number of distinct repositories on all my radars'),
});
export type RadarUsage = z.infer<typeof radarLimitsSchema>;

export const starredRepoSchema = repositorySchema
  .pick({ githubRepoId: true, fullName: true, description: true, language: true, currentStars: true })
  .extend({
    starredAt: timestampSchema,
    isTracked: z.boolean().describe('Whether it is on one of my radars'),
    ...freshnessFields,
  })
  .meta({ id: 'StarredRepository' });
export type StarredRepository = z.infer<typeof starredRepoSchema>;

export const starredSyncRequestSchema = z.strictObject({
  login: z
    .string()
    .trim()
    .overwrite((input) => input.replace(/^@/, ''))
    .regex(/^[\w-]{1,39}$/, 'must be a GitHub login')
    .optional()
    .describe('Remembered for later syncs; by default the account that I signed in with'),
});
export const starredSyncSchema = z.object({
  login: z.string(),
  count: z.int(),
  isComplete: z.boolean(),
  syncedAt: timestampSchema,
});
export type StarredSync = z.infer<typeof starredSyncSchema>;
