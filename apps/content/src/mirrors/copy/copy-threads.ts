/** Copies issues and pull requests. Each function may be given the same object again, or an older one. */
import { isSameName, type UpstreamIssue, type UpstreamPull } from '@crowsnest/contracts';
import { Counter, Issue, PullCommit, PullRequest } from '@crowsnest/entities';
import { compact } from 'es-toolkit';
import { getCommentCount, getNumber, isPull, type Thread } from '../../model/thread';
import { deleteThread, findThread, saveThread } from '../../model/threads.store';
import {
  countComments,
  isCurrent,
  isSameItem,
  markDeleted,
  toPlaceholder,
  toPostFields,
  wasDeleted,
  type CopyEdit,
  type Origin,
} from './copy-edit';
import { copyLabelsOfThread } from './copy-labels';
import { copyMilestoneOfThread } from './copy-milestones';

type SharedFields = Omit<Issue, 'issue_number' | 'status'>;

/** Also takes a pull request as the issue routes show it, which is without its branches. */
export async function copyIssue(edit: CopyEdit, issue: UpstreamIssue, origin: Origin): Promise<void> {
  const before = await findOrRestoreThread(edit, issue.number, origin);
  if (before?.deleted_at || !isCurrent(origin, issue.updated_at, before?.updated_at)) return;
  const { number, state, state_reason, closed_by, pull_request, draft } = issue;
  const closer = closed_by ? toPlaceholder(edit.repo, closed_by) : before?.closed_by;
  const fields = {
    ...(await toSharedFields(edit, issue, before)),
    state_reason,
    closed_by: state === 'closed' ? closer : undefined,
  };
  if (!(before ? isPull(before) : pull_request))
    return save(edit, before, { ...fields, issue_number: number, status: state });

  const pull = before && isPull(before) ? before : await newPullFields(edit, number);
  // Older servers show `merged_at` only on the pull routes, and a merge is never undone.
  const isMerged = pull_request?.merged_at !== undefined || before?.status === 'merged';
  await save(edit, before, {
    ...pull,
    ...fields,
    status: isMerged ? 'merged' : state,
    is_draft: draft ?? pull.is_draft,
  });
}

export async function copyPull(edit: CopyEdit, upstream: UpstreamPull, origin: Origin): Promise<void> {
  const before = await findOrRestoreThread(edit, upstream.number, origin);
  if (before && (before.deleted_at || !isPull(before))) return;
  if (!isCurrent(origin, upstream.updated_at, before?.branches_updated_at)) return;

  const { head, base, merge_commit_sha, merged_at, merged_by, updated_at } = upstream;
  const isOwnBranch = !head.user || isSameName(head.user.login, edit.repo.mirror.upstream_name.split('/')[0] ?? '');
  const pull: PullRequest = {
    ...(before && !isCurrent(origin, updated_at, before.updated_at) ? before : await toPull(edit, upstream, before)),
    source_owner: isOwnBranch ? undefined : toPlaceholder(edit.repo, head.user),
    source_branch: head.ref,
    source_sha: head.sha,
    target_branch: base.ref,
    merge_commit_sha,
    branches_updated_at: updated_at,
    ...(merged_at && { status: 'merged', closed_at: merged_at }),
    ...(merged_by && { closed_by: toPlaceholder(edit.repo, merged_by) }),
  };
  await save(edit, before, pull);
  await saveCommits(edit, pull);
}

/** The item stays, so that its number gets a 410, and a late webhook does not bring it back. */
export async function removeCopiedThread(edit: CopyEdit, number: number, origin: Origin): Promise<void> {
  if (origin === 'webhook') markDeleted(edit, 'issues', number, origin);
  const thread = await findThread(edit.unit, edit.repo, number);
  if (!thread || thread.deleted_at) return;
  await deleteThread(edit, thread);
  countComments(edit, -getCommentCount(thread));
}

/** Brings back a thread that a pass has found missing, if GitHub's API shows it again. */
async function findOrRestoreThread(edit: CopyEdit, number: number, origin: Origin): Promise<Thread | undefined> {
  const thread = await findThread(edit.unit, edit.repo, number);
  if (!thread?.deleted_at || origin === 'webhook' || (await wasDeleted(edit, 'issues', number))) return thread;
  countComments(edit, getCommentCount(thread));
  return saveThread<Thread>(edit, thread, { ...thread, deleted_at: undefined });
}

async function toPull(edit: CopyEdit, upstream: UpstreamPull, before: PullRequest | undefined): Promise<PullRequest> {
  return {
    ...(before ?? (await newPullFields(edit, upstream.number))),
    ...(await toSharedFields(edit, upstream, before)),
    status: upstream.state,
    is_draft: upstream.draft ?? false,
    closed_by: upstream.state === 'closed' ? before?.closed_by : undefined,
  };
}

async function newPullFields(
  edit: CopyEdit,
  pr_number: number,
): Promise<Omit<PullRequest, keyof SharedFields | 'status'>> {
  const issue_id = await edit.nextId();
  return { pr_number, issue_id, source_branch: '', target_branch: '', is_draft: false, review_comments: 0 };
}

async function toSharedFields(
  edit: CopyEdit,
  upstream: UpstreamIssue | UpstreamPull,
  before: Thread | undefined,
): Promise<SharedFields> {
  const assignees = compact(upstream.assignees ?? []).map((user) => toPlaceholder(edit.repo, user));
  const labelIds = await copyLabelsOfThread(edit, compact(upstream.labels ?? []));
  const milestone = await copyMilestoneOfThread(edit, upstream.milestone);
  return {
    ...edit.location,
    ...before,
    ...toPostFields(edit.repo, upstream, before),
    id: before?.id ?? (await edit.nextId()),
    comments: before?.comments ?? 0,
    title: upstream.title,
    body: upstream.body,
    assignees: assignees.length > 0 ? assignees : undefined,
    label_ids: labelIds.length > 0 ? labelIds : undefined,
    milestone_number: milestone?.milestone_number,
    milestone_id: milestone?.id,
    is_locked: upstream.locked || undefined,
    lock_reason: upstream.locked ? upstream.active_lock_reason : undefined,
    closed_at: upstream.state === 'closed' ? (upstream.closed_at ?? upstream.updated_at) : undefined,
  };
}

async function save(edit: CopyEdit, before: Thread | undefined, after: Thread): Promise<void> {
  if (isSameItem(before, after)) return;
  await saveThread(edit, before, after);
  // The counter holds the highest number, which is where numbering goes on after a detach.
  const current_number = getNumber(after);
  if (!before && current_number > ((await edit.unit.get(Counter, edit.repo))?.current_number ?? 0))
    edit.unit.put(Counter, { current_number, updated_at: edit.now, ...edit.location });
}

/** If several pull requests have the same commit, it leads to the first that was merged, or else to the latest. */
async function saveCommits(edit: CopyEdit, pull: PullRequest): Promise<void> {
  const { scope, pr_number, source_sha, merge_commit_sha } = pull;
  const is_merged = pull.status === 'merged';
  for (const sha of compact([source_sha, merge_commit_sha])) {
    const known = await edit.unit.get(PullCommit, { scope, sha });
    if (known && (known.is_merged || (!is_merged && known.pr_number >= pr_number))) continue;
    edit.unit.put(PullCommit, { scope, sha, pr_number, is_merged });
    edit.change({});
  }
}
