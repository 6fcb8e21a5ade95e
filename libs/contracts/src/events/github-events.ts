import * as z from 'zod';
import { upstreamCommentSchema, upstreamIssueSchema, upstreamPullSchema, upstreamRepoSchema } from '../github/upstream';
import { cloudEventSchema } from './cloud-event';

export const GITHUB_WEBHOOK_RECEIVED = 'crowsnest.github.webhookReceived.v1';

/** The values of `X-GitHub-Event` that can change a mirror. */
export const MIRROR_WEBHOOK_EVENTS = [
  'issues',
  'issue_comment',
  'pull_request',
  'pull_request_review_comment',
  'label',
  'milestone',
  'repository',
] as const;

/** The parts of a webhook's payload that a mirror keeps. If they are too large, only the repository is present. */
export const githubWebhookSchema = z.object({
  event: z.enum(MIRROR_WEBHOOK_EVENTS),
  action: z.string().max(100),
  repository: upstreamRepoSchema
    .pick({ id: true, full_name: true, updated_at: true })
    .extend({ private: z.boolean().catch(false) }),
  issue: upstreamIssueSchema.optional().catch(undefined),
  pull_request: upstreamPullSchema.optional().catch(undefined),
  comment: upstreamCommentSchema.optional().catch(undefined),
});
export type GithubWebhook = z.infer<typeof githubWebhookSchema>;

export const githubEventSchema = cloudEventSchema.extend({
  type: z.literal(GITHUB_WEBHOOK_RECEIVED),
  data: githubWebhookSchema,
});
export type GithubEvent = z.infer<typeof githubEventSchema>;
