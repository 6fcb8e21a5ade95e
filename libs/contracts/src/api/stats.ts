import { z } from 'zod';
import { teamSchema } from '../common/fields';
import { timestampSchema } from '../common/timestamp';
import { LIMITS } from '../limits';
import { repoNameSchema } from '../text/repo-name';

export const statsQuerySchema = z
  .strictObject({
    days: z.coerce.number().int().min(1).max(LIMITS.historyDays).default(30).describe('UTC days, today included'),
    repo: repoNameSchema.optional(),
    team: teamSchema.optional(),
  })
  .refine(({ repo, team }) => !(repo && team), { path: ['team'], error: 'cannot be given with repo' });
export type StatsQuery = z.infer<typeof statsQuerySchema>;

const runStatisticsSchema = z.object({
  runs: z.int(),
  failures: z.int(),
  failureRate: z.number().nullable().describe('From 0 to 1'),
  episodes: z.int().describe('How often a ticket was opened or reopened'),
  timeToRecovery: z.object({ count: z.int(), medianSeconds: z.number().nullable(), p90Seconds: z.number().nullable() }),
});
export type RunStatistics = z.infer<typeof runStatisticsSchema>;

export const statsSchema = runStatisticsSchema
  .extend({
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
  })
  .meta({ id: 'Stats' });
export type Stats = z.infer<typeof statsSchema>;

export const coverageSchema = z.object({ repositories: z.int(), red: z.int() });
export type Coverage = z.infer<typeof coverageSchema>;
