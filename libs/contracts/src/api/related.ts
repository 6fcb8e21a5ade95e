import * as z from 'zod';
import { lineSchema } from '../common/fields';
import { timestampSchema } from '../common/timestamp';
import { LIMITS } from '../limits';
import { repoNameSchema } from '../text/repo-name';

export const MAX_RELATED_ISSUES = 5;

export const relatedIssueSchema = z.object({
  repo: z.string().describe("The mirror's name, whose owner may not be the one on GitHub"),
  number: z.int(),
  title: z.string(),
});
export type RelatedIssue = z.infer<typeof relatedIssueSchema>;

const relatedPullRequestSchema = relatedIssueSchema.extend({
  state: z.enum(['open', 'closed', 'merged']),
  author: z.string().describe('A login on GitHub'),
  commit: z.string().describe('The commit by which it was found'),
});
export type RelatedPullRequest = z.infer<typeof relatedPullRequestSchema>;

export const mirrorLookupQuerySchema = z.strictObject({
  repo: repoNameSchema.describe('The name on GitHub'),
  host: lineSchema(LIMITS.nameCharacters).optional().describe('If given, the original must be on this host'),
  commit: z
    .preprocess(
      (input) => (typeof input === 'string' ? [input] : input),
      z.array(z.string().max(LIMITS.nameCharacters)).max(LIMITS.redWorkflowsShown),
    )
    .optional()
    .describe('The full SHA of a merge commit or a head. It may be repeated'),
});
export type MirrorLookupQuery = z.infer<typeof mirrorLookupQuerySchema>;

export const mirrorLookupSchema = z.object({
  mirror: z
    .object({ repo: z.string(), upstreamUrl: z.string(), syncedAt: timestampSchema.nullable() })
    .nullable()
    .describe('Null if there is none, or if you may not read it'),
  pullRequests: z.array(relatedPullRequestSchema),
});
export type MirrorLookup = z.infer<typeof mirrorLookupSchema>;

export const ticketRelatedSchema = mirrorLookupSchema
  .extend({
    issues: z.array(relatedIssueSchema).describe(`Up to ${MAX_RELATED_ISSUES} open ones, the best match first`),
    unavailable: z
      .array(z.enum(['pullRequests', 'issues']))
      .describe('The lists that are empty because a service is down'),
  })
  .meta({ id: 'TicketRelated' });
export type TicketRelated = z.infer<typeof ticketRelatedSchema>;

export function describeUnavailable({ unavailable }: Pick<TicketRelated, 'unavailable'>): string | undefined {
  const names = unavailable.map((list) => (list === 'issues' ? 'issues' : 'pull requests'));
  return names.length > 0 ? `Related ${names.join(' and ')} cannot be read now.` : undefined;
}

export const mirrorOwnersSchema = z.object({ items: z.array(z.object({ login: z.string() })) });
export type MirrorOwners = z.infer<typeof mirrorOwnersSchema>;
