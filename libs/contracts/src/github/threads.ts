/** Issues and pull requests. */
import * as z from 'zod';
import { CONTENT_LIMITS } from '../limits';
import {
  accountName,
  branchName,
  clearable,
  commitSha,
  direction,
  flag,
  freeText,
  line,
  listQuerySchema,
  markdown,
  oneOf,
  positiveNumber,
  since,
  title,
} from './fields';
import { labelNames } from './labels';

export const STATE_REASONS = ['completed', 'not_planned', 'duplicate', 'reopened'] as const;

export const LOCK_REASONS = ['off-topic', 'too heated', 'resolved', 'spam'] as const;
export type LockReason = (typeof LOCK_REASONS)[number];

const state = oneOf('open', 'closed').optional();
const assignees = z.array(accountName).max(CONTENT_LIMITS.assigneesPerIssue);
const NOT_SUPPORTED = 'is not supported';

export const newIssueSchema = z.object({
  title,
  body: clearable(markdown),
  labels: labelNames.nullish(),
  assignees: assignees.nullish(),
  assignee: clearable(accountName),
  milestone: clearable(positiveNumber).describe("A milestone's number"),
  type: z.null(NOT_SUPPORTED).optional(),
});
export type NewIssue = z.infer<typeof newIssueSchema>;

export const issuePatchSchema = newIssueSchema.extend({
  title: title.optional(),
  state,
  state_reason: oneOf(...STATE_REASONS).nullish(),
});
export type IssuePatch = z.infer<typeof issuePatchSchema>;

export const lockSchema = z.object({ lock_reason: clearable(oneOf(...LOCK_REASONS)) });

export const assigneeListSchema = z.object({ assignees });

const headSha = commitSha
  .optional()
  .describe("An extension to GitHub's API: the commit at the head, which a merge's `sha` must match");

export const newPullSchema = z.object({
  title,
  body: clearable(freeText(CONTENT_LIMITS.newPullBodyCharacters)),
  head: z
    .string()
    .transform((input): { owner?: string; branch: string } => {
      const colon = input.indexOf(':');
      return { owner: colon < 0 ? undefined : input.slice(0, colon), branch: input.slice(colon + 1) };
    })
    .pipe(z.object({ owner: accountName.optional(), branch: branchName }))
    .describe('`branch`, or `owner:branch`'),
  base: branchName.nullish().describe("The repository's default branch, if absent"),
  head_sha: headSha,
  draft: flag.default(false),
});
export type NewPull = z.infer<typeof newPullSchema>;

export const pullPatchSchema = z.object({
  title: title.optional(),
  body: clearable(markdown),
  state,
  base: branchName.optional(),
  head_sha: headSha,
  draft: flag.optional().describe("An extension to GitHub's REST API, which offers this only in GraphQL"),
});
export type PullPatch = z.infer<typeof pullPatchSchema>;

export const mergeSchema = z.object({
  sha: clearable(line(100)).describe("What the pull request's `head_sha` must be"),
  merge_commit_sha: clearable(commitSha).describe("An extension to GitHub's API: the commit that you merged it in"),
  commit_title: clearable(markdown).describe('Read for closing keywords, and not stored'),
  commit_message: clearable(markdown).describe('Read for closing keywords, and not stored'),
});
export type Merge = z.infer<typeof mergeSchema>;

const threadQuerySchema = listQuerySchema.extend({ state: oneOf('open', 'closed', 'all').default('open'), direction });

export const issueQuerySchema = threadQuerySchema.extend({
  sort: oneOf('created', 'updated', 'comments').default('created'),
  labels: z.string().optional().describe('Comma-separated names; an issue must have them all'),
  label: z.string().optional().describe("An extension to GitHub's API: one name, which may contain commas"),
  assignee: z.string().optional().describe('A login, `none` or `*`'),
  creator: z.string().optional(),
  since,
  milestone: z
    .union([oneOf('*', 'none'), positiveNumber], "must be a milestone's number, * or none")
    .optional()
    .describe("A milestone's number, `none` or `*`"),
  type: z.literal('none', NOT_SUPPORTED).optional(),
  mentioned: z.string().optional().describe('A login that the body or a comment mentions'),
});
export type IssueQuery = z.infer<typeof issueQuerySchema>;

export const userIssueQuerySchema = issueQuerySchema
  .omit({ assignee: true, creator: true, mentioned: true, milestone: true })
  .extend({ filter: oneOf('assigned', 'created', 'mentioned', 'subscribed', 'repos', 'all').default('assigned') });
export type UserIssueQuery = z.infer<typeof userIssueQuerySchema>;

export const pullQuerySchema = threadQuerySchema.extend({
  sort: oneOf('created', 'updated', 'popularity').default('created'),
  head: z.string().optional().describe('`owner:branch`, `owner` or `branch`'),
  base: z.string().optional(),
});
export type PullQuery = z.infer<typeof pullQuerySchema>;
