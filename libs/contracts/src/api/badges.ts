import * as z from 'zod';
import { repoScopeSchema, teamSchema } from '../common/fields';
import { timestampSchema } from '../common/timestamp';
import { warningsSchema } from '../common/warnings';
import { repoNameSchema } from '../text/repo-name';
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
  url: z.string().describe('Contains the key, and is shown only once'),
  warnings: warningsSchema,
});
export type IssuedBadge = z.infer<typeof issuedBadgeSchema>;

/** Unknown parameters are allowed, because pages add them to bypass caches. */
export const badgeQuerySchema = z.object({
  repo: repoNameSchema.optional().describe('One of the repositories that the key may show'),
});
export type BadgeQuery = z.infer<typeof badgeQuerySchema>;
