/**
 * The fields of GitHub's own objects that a mirror keeps. They are the same in REST and in webhooks. Only what
 * identifies an object is required, because GitHub's older servers leave out fields and its newer ones add values.
 * Parsing a parsed object again changes nothing.
 */
import * as z from 'zod';
import { CONTENT_LIMITS } from '../limits';
import { GITHUB_REPO_NAME } from '../text/repo-name';
import { PLACEHOLDER_TYPES } from './placeholders';
import { LOCK_REASONS, STATE_REASONS } from './threads';

/** A value that is absent, null or not understood becomes undefined. */
function lenient<T>(schema: z.ZodType<T>): z.ZodType<T | undefined> {
  return schema.optional().catch(undefined);
}

const id = z.int().min(0).lt(CONTENT_LIMITS.idFloor);
const text = z.string().overwrite((input) => input.toWellFormed());
const time = z.iso.datetime({ offset: true }).overwrite((input) => {
  const date = new Date(input);
  return Number.isNaN(date.getTime()) ? input : date.toISOString();
});
const sha = lenient(z.string().regex(/^[\da-f]{4,64}$/));
const threadNumber = z.int().min(1).max(CONTENT_LIMITS.maxIssueNumber);
const state = z.enum(['open', 'closed']).catch('open');

export const upstreamUserSchema = z.object({
  login: text.regex(/^.{1,100}$/),
  id: id.catch(0),
  type: z.enum(PLACEHOLDER_TYPES).catch('User'),
});
export type UpstreamUser = z.infer<typeof upstreamUserSchema>;
const user = lenient(upstreamUserSchema);

export const upstreamRepoSchema = z.object({
  id,
  full_name: z.string().regex(GITHUB_REPO_NAME),
  // If GitHub does not say, the copy is hidden.
  private: z.boolean().catch(true),
  owner: user,
  html_url: lenient(z.url({ protocol: /^https?$/ })),
  description: lenient(text),
  homepage: lenient(z.url({ protocol: /^https?$/ })),
  language: lenient(text),
  default_branch: lenient(text.min(1)),
  topics: lenient(z.array(text)),
  archived: lenient(z.boolean()),
  has_issues: lenient(z.boolean()),
  created_at: lenient(time),
  updated_at: lenient(time),
});
export type UpstreamRepo = z.infer<typeof upstreamRepoSchema>;

export const upstreamLabelSchema = z.object({ id, name: text, color: lenient(text), description: lenient(text) });

/** GitHub's schema lets an issue show a label without its id, or as a bare name. */
const threadLabelSchema = z.preprocess(
  (input) => (typeof input === 'string' ? { name: input } : input),
  upstreamLabelSchema.partial({ id: true }),
);
export type UpstreamLabel = z.infer<typeof threadLabelSchema>;

export const upstreamMilestoneSchema = z.object({
  number: z.int().min(1),
  title: text,
  description: lenient(text),
  state,
  creator: user,
  due_on: lenient(time),
  closed_at: lenient(time),
  created_at: time,
  updated_at: time,
});
export type UpstreamMilestone = z.infer<typeof upstreamMilestoneSchema>;

const postFields = {
  body: lenient(text),
  user,
  author_association: lenient(z.string().regex(/^[A-Z_]{1,40}$/)),
  reactions: lenient(z.record(z.string(), lenient(z.int()))).describe('The count for each word, such as `+1`'),
  created_at: time,
  updated_at: time,
};

const threadFields = {
  ...postFields,
  number: threadNumber,
  title: text,
  state,
  labels: lenient(z.array(lenient(threadLabelSchema))),
  assignees: lenient(z.array(user)),
  milestone: lenient(upstreamMilestoneSchema),
  locked: lenient(z.boolean()),
  active_lock_reason: lenient(z.enum(LOCK_REASONS)),
  draft: lenient(z.boolean()),
  closed_at: lenient(time),
};

/** An issue, or a pull request as the issue routes show it. */
export const upstreamIssueSchema = z.object({
  ...threadFields,
  repository_url: lenient(z.string()),
  state_reason: lenient(z.enum(STATE_REASONS)),
  closed_by: user,
  pull_request: lenient(z.object({ merged_at: lenient(time) })),
});
export type UpstreamIssue = z.infer<typeof upstreamIssueSchema>;

export const upstreamPullSchema = z.object({
  ...threadFields,
  head: z.object({ ref: text, sha, user }),
  base: z.object({ ref: text }),
  merge_commit_sha: sha,
  merged_at: lenient(time),
  merged_by: user,
});
export type UpstreamPull = z.infer<typeof upstreamPullSchema>;

/** A comment in a conversation has `issue_url`. One on a line has `pull_request_url` and `path`. */
export const upstreamCommentSchema = z.object({
  ...postFields,
  id,
  issue_url: lenient(z.string()),
  pull_request_url: lenient(z.string()),
  path: lenient(text),
  line: lenient(z.int()),
  original_line: lenient(z.int()),
  start_line: lenient(z.int()),
  position: lenient(z.int()),
  side: lenient(z.enum(['LEFT', 'RIGHT'])),
  commit_id: sha,
  in_reply_to_id: lenient(id),
});
export type UpstreamComment = z.infer<typeof upstreamCommentSchema>;
