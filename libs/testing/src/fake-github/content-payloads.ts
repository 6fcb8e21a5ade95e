/** The fake GitHub's content as JSON, which is the same in REST and in webhooks. */
import { crc32 } from 'node:zlib';
import type { FakeComment, FakeLabel, FakeMilestone, FakePost, FakeThread } from './content';
import type { FakeRepo } from './model';
import { buildObject } from './responses';

const API = 'https://api.github.example';

export function toIssuePayload(repo: FakeRepo, thread: FakeThread): object {
  const { number, state_reason = null, pull } = thread;
  const links = { url: null, html_url: null, diff_url: null, patch_url: null };
  return buildObject('issue', {
    ...toThreadFields(thread),
    url: `${API}/repos/${repo.name}/issues/${number}`,
    repository_url: `${API}/repos/${repo.name}`,
    state_reason,
    reactions: toReactions(thread),
    ...(pull && { draft: pull.draft ?? false, pull_request: { ...links, merged_at: pull.merged_at ?? null } }),
  });
}

/** `schema` is `pull-request` for the route of a single pull request. */
export function toPullPayload(repo: FakeRepo, thread: FakeThread, schema = 'pull-request-simple'): object {
  const [owner = ''] = repo.name.split('/');
  const {
    head = '',
    sha,
    headOwner = owner,
    draft = false,
    merged_at = null,
    merge_commit_sha = null,
  } = thread.pull ?? {};
  const { head: branch } = buildObject(schema, {}) as { head: object };
  return buildObject(schema, {
    ...toThreadFields(thread),
    url: `${API}/repos/${repo.name}/pulls/${thread.number}`,
    head: { ...branch, ref: head, sha, user: toUser(headOwner) },
    base: { ...branch, ref: 'main', user: toUser(owner) },
    draft,
    merged_at,
    merge_commit_sha,
  });
}

export function toCommentPayload(repo: FakeRepo, comment: FakeComment): object {
  const { number, path, line } = comment;
  const fields = { ...toPostFields(comment), reactions: toReactions(comment) };
  const base = `${API}/repos/${repo.name}`;
  return path === undefined
    ? buildObject('issue-comment', { ...fields, issue_url: `${base}/issues/${number}` })
    : buildObject('pull-request-review-comment', {
        ...fields,
        pull_request_url: `${base}/pulls/${number}`,
        path,
        line,
        commit_id: 'c'.repeat(40),
      });
}

export function toLabelPayload(label: FakeLabel): object {
  return buildObject('label', { description: '', ...label });
}

export function toMilestonePayload(milestone: FakeMilestone): object {
  return buildObject('milestone', { ...milestone, creator: toUser('octocat') });
}

/** The payload of a webhook about a thread, or about one of its comments, as they are now. */
export function toContentWebhook(
  repo: FakeRepo,
  action: string,
  thread: FakeThread,
  comment?: FakeComment,
): { event: string; payload: object } {
  const isPullEvent = comment ? comment.path !== undefined : thread.pull !== undefined;
  const payload = {
    action,
    repository: buildObject('minimal-repository', { id: repo.id, full_name: repo.name, private: repo.isPrivate }),
    ...(isPullEvent ? { pull_request: toPullPayload(repo, thread) } : { issue: toIssuePayload(repo, thread) }),
    ...(comment && { comment: toCommentPayload(repo, comment) }),
  };
  if (comment) return { event: isPullEvent ? 'pull_request_review_comment' : 'issue_comment', payload };
  return { event: isPullEvent ? 'pull_request' : 'issues', payload };
}

function toThreadFields(thread: FakeThread): object {
  const { number, title, state, closed_at = null, locked = false, labels, assignees, milestone } = thread;
  return {
    ...toPostFields(thread),
    number,
    title,
    state,
    closed_at,
    locked,
    labels: labels.map(toLabelPayload),
    assignees: assignees.map(toUser),
    milestone: milestone ? toMilestonePayload(milestone) : null,
  };
}

function toPostFields({ id, body, user, created_at, updated_at }: FakePost): object {
  return {
    id,
    body,
    user: user === null ? null : toUser(user),
    author_association: 'CONTRIBUTOR',
    created_at,
    updated_at,
  };
}

function toReactions({ reactions = {} }: FakePost): object {
  const total_count = Object.values(reactions).reduce((sum, count) => sum + count, 0);
  return buildObject('reaction-rollup', { ...reactions, total_count });
}

function toUser(login: string): object {
  return buildObject('simple-user', { login, id: crc32(login), type: login.endsWith('[bot]') ? 'Bot' : 'User' });
}
