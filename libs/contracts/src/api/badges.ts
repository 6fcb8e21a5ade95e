import { z } from 'zod';
import { timestampSchema } from '../events/cloud-event';
import { repoNameSchema } from '../text/repo-name';
import { repoScopeSchema, teamSchema } from './fields';
import { ALL_REPOS } from './policy';

export const newBadgeSchema = z.strictObject({
  repo: repoScopeSchema.default(ALL_REPOS).describe('The repository or the pattern that its key may show'),
  team: teamSchema.nullish(),
});
export type NewBadge = z.infer<typeof newBadgeSchema>;

export const badgeSchema = z
  .object({
    id: z.string(),
    repo: z.string(),
    team: z.string().nullable(),
    createdAt: timestampSchema,
    createdBy: z.string(),
  })
  .meta({ id: 'Badge' });
export type Badge = z.infer<typeof badgeSchema>;

export const issuedBadgeSchema = badgeSchema.extend({
  url: z.string().describe('It holds the key, and is shown only this once'),
});
export type IssuedBadge = z.infer<typeof issuedBadgeSchema>;

/** Not strict, since pages add parameters to get past caches. */
export const badgeQuerySchema = z.object({
  repo: repoNameSchema.optional().describe("One repository within the key's reach"),
});
export type BadgeQuery = z.infer<typeof badgeQuerySchema>;
