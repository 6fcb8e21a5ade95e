import * as z from 'zod';
import { keywordSchema, lineSchema, repoScopeSchema, teamSchema } from '../common/fields';
import { pageQuerySchema } from '../common/paging';
import { timestampSchema } from '../common/timestamp';
import { warningsSchema } from '../common/warnings';
import { LIMITS } from '../limits';
import { prioritySchema } from './priority';
import { teamOriginSchema } from './team-sources';

export const REPO_STATUSES = ['red', 'resolved', 'unknown', 'green', 'retired'] as const;
export type RepoStatus = (typeof REPO_STATUSES)[number];

export const fleetRepoSchema = z
  .object({
    id: z.uuid().describe('Also the id of its ticket, if it has one'),
    repo: z.string(),
    status: z
      .enum(REPO_STATUSES)
      .describe(
        '`resolved` if a workflow still fails but a person has resolved the ticket, `unknown` if no workflow counts, and `retired` if it is archived or deleted',
      ),
    team: z.string().nullable(),
    ...teamOriginSchema.shape,
    priority: prioritySchema,
    hasTicket: z.boolean(),
    redSince: timestampSchema.nullable(),
    lastRunAt: timestampSchema.nullable(),
  })
  .meta({ id: 'FleetRepo' });
export type FleetRepo = z.infer<typeof fleetRepoSchema>;

export const fleetPageSchema = z.object({
  items: z.array(fleetRepoSchema),
  nextCursor: z.string().nullable(),
  warnings: warningsSchema,
});

export const fleetQuerySchema = pageQuerySchema.extend({
  limit: z.coerce.number().int().min(1).max(LIMITS.fleetPageItems).default(50),
  repo: repoScopeSchema.optional().describe('A name or a pattern'),
  search: lineSchema(LIMITS.nameCharacters).optional().describe('Words that the name must contain'),
  team: teamSchema.optional().describe('A name, `@mine` or `@none`'),
  status: keywordSchema(REPO_STATUSES).optional(),
});
export type FleetQuery = z.infer<typeof fleetQuerySchema>;
