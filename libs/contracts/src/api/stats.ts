import * as z from 'zod';
import { keywordSchema, repoScopeSchema, teamSchema } from '../common/fields';
import { timestampSchema } from '../common/timestamp';
import { warningsSchema } from '../common/warnings';
import { LIMITS } from '../limits';
import { isRepoAllowed } from '../text/patterns';
import { repoNameSchema } from '../text/repo-name';
import { isSameName } from './accounts';
import { periodQuerySchema, periodSchema } from './periods';

/** A query parameter that may be given several times. */
function repeatable(item: z.ZodType<string>): z.ZodType<string[]> {
  return z.preprocess((input) => [input].flat(), z.array(item).max(LIMITS.patternsPerRule));
}

/** A repository must pass both filters, as with a channel's. */
export const repoFiltersSchema = z.object({
  teams: repeatable(teamSchema).optional().describe('Repeat it for several teams'),
  repos: repeatable(repoScopeSchema).optional().describe('A name or a pattern. Repeat it for several'),
});
export type RepoFilters = z.infer<typeof repoFiltersSchema>;

export function passesRepoFilters(
  { teams, repos }: RepoFilters,
  { repo, team }: { readonly repo: string; readonly team: string | null },
): boolean {
  return isRepoAllowed(repos, repo) && (teams?.some((wanted) => isSameName(wanted, team ?? '')) ?? true);
}

export const teamStatsQuerySchema = periodQuerySchema.extend({
  format: keywordSchema(['json', 'csv']).optional().describe('With `csv`, the response is a file'),
});
export type TeamStatsQuery = z.infer<typeof teamStatsQuerySchema>;

export const statsQuerySchema = teamStatsQuerySchema
  .extend({ repo: repoNameSchema.optional(), team: teamSchema.optional(), ...repoFiltersSchema.shape })
  .refine(({ repo, team }) => !(repo && team), { path: ['team'], error: 'cannot be given with repo' })
  .refine(({ repo, team, repos }) => !(repos && (repo ?? team)), {
    path: ['repos'],
    error: 'cannot be given with repo or team',
  })
  .refine(({ repo, team, teams }) => !(teams && (repo ?? team)), {
    path: ['teams'],
    error: 'cannot be given with repo or team',
  });
export type StatsQuery = z.infer<typeof statsQuerySchema>;

const runStatisticsSchema = z.object({
  runs: z.int(),
  failures: z.int(),
  failureRate: z.number().nullable().describe('From 0 to 1'),
  episodes: z.int().describe('How often a ticket was opened or reopened'),
  timeToRecovery: z.object({ count: z.int(), medianSeconds: z.number().nullable(), p90Seconds: z.number().nullable() }),
});
export type RunStatistics = z.infer<typeof runStatisticsSchema>;

export const comparedStatisticsSchema = runStatisticsSchema.extend({
  previous: runStatisticsSchema
    .extend(periodSchema.shape)
    .nullable()
    .describe('The period of the same length just before. Null if some of its days are no longer kept'),
  redCount: z.int().describe('The repositories that are red now, whatever the period'),
});
export type ComparedStatistics = z.infer<typeof comparedStatisticsSchema>;

export const statsSchema = comparedStatisticsSchema
  .extend({
    ...periodSchema.shape,
    days: z.int(),
    repo: z.string().nullable(),
    team: z.string().nullable(),
    episodesPerDay: z.number(),
    daily: z.array(runStatisticsSchema.extend({ date: z.iso.date() })).describe('Oldest first'),
    longestRed: z
      .array(
        z.object({
          ticketId: z.uuid(),
          repo: z.string(),
          team: z.string().nullable(),
          redSince: timestampSchema,
          seconds: z.int(),
          isStartUnknown: z.boolean().optional().describe('If true, it has been red for at least this long'),
        }),
      )
      .describe('The currently red repositories that have been red the longest'),
    flakiest: z.array(
      z.object({ repo: z.string(), source: z.string(), workflowName: z.string().nullable(), flakes: z.int() }),
    ),
    warnings: warningsSchema,
  })
  .meta({ id: 'Stats' });
export type Stats = z.infer<typeof statsSchema>;

export const teamStatsSchema = periodSchema
  .extend({
    days: z.int(),
    items: z
      .array(comparedStatisticsSchema.extend({ team: z.string().nullable() }))
      .describe('By name. The repositories without a team come last, with the team null'),
  })
  .meta({ id: 'TeamStats' });
export type TeamStats = z.infer<typeof teamStatsSchema>;

export const coverageSchema = z.object({ repositories: z.int(), red: z.int() });
export type Coverage = z.infer<typeof coverageSchema>;
