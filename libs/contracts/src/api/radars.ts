import * as z from 'zod';
import { keywordSchema, lineSchema } from '../common/fields';
import { pageQuerySchema } from '../common/paging';
import { timestampSchema } from '../common/timestamp';
import { warningsSchema } from '../common/warnings';
import { LIMITS } from '../limits';
import { parseGithubRepoName, parseRepo } from '../text/repo-name';
import { freshnessFields, releaseTagSchema, repositorySchema, SIGNALS } from './momentum';
import { momentumSchema, newRadarSourceSchema, radarSourceSchema, sourceStatusSchema } from './radar-sources';

/** `minor` includes major versions. */
export const RADAR_RELEASE_LEVELS = ['all', 'minor', 'major'] as const;
export type RadarReleaseLevel = (typeof RADAR_RELEASE_LEVELS)[number];

export const radarSchema = z
  .object({
    id: z.uuid(),
    name: z.string(),
    repoCount: z.int(),
    pinnedCount: z.int().describe('The number of repositories that a person added or pinned'),
    source: radarSourceSchema.nullable(),
    sourceStatus: sourceStatusSchema.nullable(),
    channels: z.array(z.uuid()).describe('The channels that are notified of its signals and releases'),
    digestChannels: z.array(z.uuid()).describe('The channels whose weekly digests include it'),
    releaseLevel: z.enum(RADAR_RELEASE_LEVELS),
    hasFeed: z.boolean(),
    createdAt: timestampSchema,
    updatedAt: timestampSchema,
    warnings: warningsSchema,
  })
  .meta({ id: 'Radar' });
export type Radar = z.infer<typeof radarSchema>;

const channelListSchema = z.array(z.string().trim().max(LIMITS.teamCharacters)).max(LIMITS.channelsPerRadar);

/** The service checks the length of the name, because the limit is a setting. */
export const newRadarSchema = z.strictObject({
  channels: channelListSchema.optional().describe('The names or ids of channels'),
  digestChannels: channelListSchema
    .optional()
    .describe('The names or ids of channels whose weekly digests should include it'),
  name: lineSchema(),
  source: newRadarSourceSchema.nullish().describe('Where the radar finds repositories by itself'),
  releaseLevel: keywordSchema(RADAR_RELEASE_LEVELS)
    .optional()
    .describe(
      'Which releases its channels, digests and feed get: `all`, `minor` and major versions, or only `major` ones',
    ),
});
export type NewRadar = z.infer<typeof newRadarSchema>;

export const radarPatchSchema = newRadarSchema.partial();
export type RadarPatch = z.infer<typeof radarPatchSchema>;

/** The web or API URL of a hosted repository, on any host. */
const HOSTED_URL = /^https?:\/\/(?!(?:\w+\.)?github\.com\/)[^/]+(?:\/api\/v3)?\/repos\/([\w-]+\/[\w.-]+)/i;

export const repoReferenceSchema = z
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
  .describe('`owner/name`, a URL or a numeric id. A name means a hosted repository, if there is a public one');
export type RepoReference = z.infer<typeof repoReferenceSchema>;

export const radarRepoRequestSchema = z.strictObject({ repo: repoReferenceSchema });

export const radarRepoPatchSchema = z.strictObject({ isPinned: z.boolean({ error: 'must be true or false' }) });
export type RadarRepoPatch = z.infer<typeof radarRepoPatchSchema>;

const ciSchema = z.object({
  status: z.enum(['red', 'green']),
  ticketId: z.uuid(),
  redSince: timestampSchema.nullable(),
});

export const radarRepoSchema = repositorySchema
  .extend({
    addedAt: timestampSchema,
    isPinned: z.boolean().describe("False if the radar's source chose it, and may replace it"),
    momentum: momentumSchema
      .nullable()
      .describe("Null unless it is a candidate of the radar's source, and has a trend"),
    reason: z.string().nullable().describe("Why the radar's source ranks it where it does"),
    ci: ciSchema.nullable().describe('Null if the repository has never had a ticket'),
    recentStars: z.array(z.int().nullable()).describe('The counts of the last 30 days, oldest first; null is a gap'),
    signals: z.array(z.enum(SIGNALS)).describe('The signals that fired in the last 7 days'),
    precedingRelease: releaseTagSchema
      .nullable()
      .describe('A release in the week before a current signal of growth began'),
    latestRelease: releaseTagSchema.nullable(),
  })
  .meta({ id: 'RadarRepository' });
export type RadarRepository = z.infer<typeof radarRepoSchema>;

export const radarLimitsSchema = z.object({
  radarsPerUser: z.int(),
  reposPerRadar: z.int(),
  reposPerUser: z.int(),
  candidatesPerRadar: z.int(),
  nameCharacters: z.int(),
  trackedRepos: z.int().describe('The number of distinct repositories on all my radars'),
});
export type RadarUsage = z.infer<typeof radarLimitsSchema>;

const starredRepoSchema = repositorySchema
  .pick({ githubRepoId: true, fullName: true, description: true, language: true, currentStars: true })
  .extend({
    starredAt: timestampSchema,
    isTracked: z.boolean().describe('Whether it is on one of my radars'),
    ...freshnessFields,
  })
  .meta({ id: 'StarredRepository' });
export type StarredRepository = z.infer<typeof starredRepoSchema>;

export const starredRepoQuerySchema = pageQuerySchema.extend({
  search: lineSchema(LIMITS.nameCharacters)
    .optional()
    .describe('Words that the name, description or language must contain'),
});
export type StarredRepoQuery = z.infer<typeof starredRepoQuerySchema>;

export const starredPageSchema = z.object({
  items: z.array(starredRepoSchema),
  nextCursor: z.string().nullable(),
  fetchedCount: z.int().describe('The number of stars that were fetched'),
  isComplete: z.boolean().describe('False if there are more on GitHub than Crowsnest fetches'),
});
export type StarredPage = z.infer<typeof starredPageSchema>;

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
