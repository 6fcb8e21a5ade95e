import { getShownLogin } from '@crowsnest/contracts';
import type { PullRequest, Repository } from '@crowsnest/entities';
import { getActiveAssignees } from '../model/accounts';
import { findForkByOwner } from '../model/fork-links';
import { getThreadLabels } from '../model/labels';
import { getThreadMilestone } from '../model/milestones.store';
import { getRepoAccess, isVisible } from '../model/permissions';
import { getNumber, getState, isPull, type Thread } from '../model/thread';
import { presentLogin } from './account.presenter';
import { presentLabel } from './label.presenter';
import { presentMilestone } from './milestone.presenter';
import { presentReactionCounts } from './reaction.presenter';
import { getRepoUrls, presentRepo } from './repo.presenter';
import { formatTime, toNodeId, type Json, type View } from './view';

/** On the issue routes, a pull request has a different id. */
export async function presentIssue(view: View, repo: Repository, thread: Thread): Promise<Json> {
  const { url: repository_url } = getRepoUrls(view, repo);
  const url = `${repository_url}/issues/${getNumber(thread)}`;
  const id = isPull(thread) ? thread.issue_id : thread.id;
  const [common, closed_by] = await Promise.all([
    presentCommonFields(view, repo, thread),
    thread.closed_by ? presentLogin(view, thread.closed_by) : null,
  ]);
  const issue: Json = {
    id,
    node_id: toNodeId('Issue', id),
    url,
    repository_url,
    labels_url: `${url}/labels{/name}`,
    events_url: `${url}/events`,
    comments: thread.comments,
    state_reason: thread.state_reason ?? null,
    closed_by,
    reactions: presentReactionCounts(url, thread),
    ...common,
  };
  if (isPull(thread)) {
    const { html_url } = common;
    issue.draft = thread.is_draft;
    issue.pull_request = {
      url: `${repository_url}/pulls/${thread.pr_number}`,
      html_url,
      ...presentDiffLinks(html_url),
      merged_at: formatMergeTime(thread),
    };
  }
  return issue;
}

/** There is no git data, so SHAs that nobody gave are empty. */
async function presentPull(view: View, repo: Repository, pull: PullRequest): Promise<Json> {
  const { url: repoUrl } = getRepoUrls(view, repo);
  const url = `${repoUrl}/pulls/${pull.pr_number}`;
  const [common, head, base] = await Promise.all([
    presentCommonFields(view, repo, pull),
    getHeadRepo(view, repo, pull).then((headRepo) =>
      presentBranch(view, headRepo, pull.source_owner ?? repo.owner, pull.source_branch, pull.source_sha),
    ),
    presentBranch(view, repo, repo.owner, pull.target_branch),
  ]);
  const links = {
    self: url,
    html: common.html_url,
    issue: `${repoUrl}/issues/${pull.pr_number}`,
    comments: common.comments_url,
    review_comments: `${url}/comments`,
    review_comment: `${repoUrl}/pulls/comments{/number}`,
    commits: `${url}/commits`,
    statuses: `${repoUrl}/statuses/${pull.source_sha ?? ''}`,
  };
  return {
    id: pull.id,
    node_id: toNodeId('PullRequest', pull.id),
    url,
    issue_url: links.issue,
    commits_url: links.commits,
    review_comments_url: links.review_comments,
    review_comment_url: links.review_comment,
    statuses_url: links.statuses,
    head,
    base,
    draft: pull.is_draft,
    merged_at: formatMergeTime(pull),
    merge_commit_sha: pull.merge_commit_sha ?? null,
    auto_merge: null,
    requested_reviewers: [],
    requested_teams: [],
    _links: presentLinks(links),
    ...presentDiffLinks(common.html_url),
    ...common,
  };
}

/** In the list of pull requests alone, GitHub's schema does not let a label's description be null. */
export async function presentListedPull(view: View, repo: Repository, pull: PullRequest): Promise<Json> {
  const json = await presentPull(view, repo, pull);
  const labels = (json.labels as Json[]).map((label) => ({ ...label, description: label.description ?? '' }));
  return { ...json, labels };
}

export async function presentFullPull(view: View, repo: Repository, pull: PullRequest): Promise<Json> {
  const { status, is_draft, comments, review_comments, closed_by } = pull;
  // A mirror does not know whether GitHub has found conflicts.
  const isMergeable = status === 'open' && !repo.mirror;
  return Object.assign(await presentPull(view, repo, pull), {
    merged: status === 'merged',
    merged_by: status === 'merged' && closed_by ? await presentLogin(view, closed_by) : null,
    mergeable: isMergeable ? true : null,
    mergeable_state: status === 'open' && is_draft ? 'draft' : isMergeable ? 'clean' : 'unknown',
    maintainer_can_modify: false,
    comments,
    review_comments,
    commits: 0,
    additions: 0,
    deletions: 0,
    changed_files: 0,
  });
}

export function getThreadPageUrl(view: View, repo: Repository, thread: Thread): string {
  return `${getRepoUrls(view, repo).html}/${isPull(thread) ? 'pull' : 'issues'}/${getNumber(thread)}`;
}

export function presentLinks(urls: Record<string, string>): Json {
  return Object.fromEntries(Object.entries(urls).map(([name, href]) => [name, { href }]));
}

async function presentCommonFields(
  view: View,
  repo: Repository,
  thread: Thread,
): Promise<Json & { html_url: string; comments_url: string }> {
  const { url } = getRepoUrls(view, repo);
  const number = getNumber(thread);
  const [user, assignees, labels, milestone, { association }] = await Promise.all([
    presentLogin(view, thread.author),
    getActiveAssignees(view.reader, thread.assignees).then((logins) =>
      Promise.all(logins.map((login) => presentLogin(view, login))),
    ),
    getThreadLabels(view.reader, thread),
    getThreadMilestone(view.reader, thread),
    getRepoAccess(view.reader, repo, thread.author),
  ]);
  return {
    number,
    title: thread.title,
    body: thread.body ?? null,
    state: getState(thread),
    html_url: getThreadPageUrl(view, repo, thread),
    comments_url: `${url}/issues/${number}/comments`,
    user,
    author_association: thread.author_association ?? association,
    assignee: assignees[0] ?? null,
    assignees,
    labels: labels.map((label) => presentLabel(view, repo, label)),
    milestone: milestone ? await presentMilestone(view, repo, milestone) : null,
    locked: thread.is_locked ?? false,
    active_lock_reason: thread.lock_reason ?? null,
    created_at: formatTime(thread.created_at),
    updated_at: formatTime(thread.updated_at),
    closed_at: formatTime(thread.closed_at),
  };
}

/** GitHub's schema requires a repository, so the base is shown if there is no visible fork. */
async function getHeadRepo(
  { reader, viewer }: View,
  repo: Repository,
  { source_owner }: PullRequest,
): Promise<Repository> {
  const fork = source_owner === undefined ? undefined : await findForkByOwner(reader, repo, source_owner);
  return fork && (await isVisible(reader, fork, viewer)) ? fork : repo;
}

async function presentBranch(view: View, branchRepo: Repository, owner: string, ref: string, sha = ''): Promise<Json> {
  const [user, repo] = await Promise.all([presentLogin(view, owner), presentRepo(view, branchRepo)]);
  return { label: `${getShownLogin(owner)}:${ref}`, ref, sha, user, repo };
}

function presentDiffLinks(htmlUrl: string): Json {
  return { diff_url: `${htmlUrl}.diff`, patch_url: `${htmlUrl}.patch` };
}

function formatMergeTime({ status, closed_at }: PullRequest): string | null {
  return status === 'merged' ? formatTime(closed_at) : null;
}
