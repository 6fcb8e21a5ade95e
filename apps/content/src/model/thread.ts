/** The rules of issues and pull requests. A thread is either. */
import { ApiError, invalidField, type ContentChange, type IssuePatch, type Merge } from '@crowsnest/contracts';
import type { Issue, PullRequest, ThreadType } from '@crowsnest/entities';
import type { RepoCount } from './repo-edit';

export type Thread = Issue | PullRequest;

/** Who makes a change, and when. */
export interface ChangeCause {
  readonly actor: string | null;
  readonly now: string;
}

export function isPull(thread: Thread): thread is PullRequest {
  return 'pr_number' in thread;
}

export function getNumber(thread: Thread): number {
  return isPull(thread) ? thread.pr_number : thread.issue_number;
}

export function getThreadType(thread: Thread): ThreadType {
  return isPull(thread) ? 'PR' : 'ISSUE';
}

export function getState({ status }: Thread): 'open' | 'closed' {
  return status === 'open' ? 'open' : 'closed';
}

/** Includes the comments on a pull request's lines. */
export function getCommentCount(thread: Thread): number {
  return thread.comments + (isPull(thread) ? thread.review_comments : 0);
}

/** Returns the repository's counter that includes this thread. */
export function getCounterName(thread: Thread | undefined): RepoCount | undefined {
  return thread && !thread.deleted_at ? `${getState(thread)}_${isPull(thread) ? 'pulls' : 'issues'}` : undefined;
}

/** Returns the same object if nothing changes. */
export function withState<T extends Thread>(
  thread: T,
  { state, state_reason }: Pick<IssuePatch, 'state' | 'state_reason'>,
  cause: ChangeCause,
): T {
  const closingReason = isPull(thread) || state_reason === 'reopened' ? undefined : (state_reason ?? undefined);
  if (state === undefined || state === getState(thread)) {
    const isNewReason = thread.status === 'closed' && closingReason && closingReason !== thread.state_reason;
    return isNewReason ? { ...thread, state_reason: closingReason } : thread;
  }
  if (thread.status === 'merged')
    throw invalidField('PullRequest', 'state', 'cannot be changed once it is merged', 'custom');
  if (state === 'open') {
    return {
      ...thread,
      status: 'open',
      closed_at: undefined,
      closed_by: undefined,
      state_reason: isPull(thread) ? undefined : 'reopened',
    };
  }
  return {
    ...thread,
    status: 'closed',
    ...closing(cause),
    state_reason: isPull(thread) ? undefined : (closingReason ?? 'completed'),
  };
}

export function mergePull(pull: PullRequest, { sha, merge_commit_sha }: Merge, cause: ChangeCause): PullRequest {
  if (pull.status !== 'open') throw new ApiError('not-mergeable', 'Pull Request is not mergeable');
  if (pull.is_draft) throw new ApiError('not-mergeable', 'Pull Request is still a draft');
  if (sha && sha.toLowerCase() !== pull.source_sha) {
    throw new ApiError(
      'head-moved',
      pull.source_sha
        ? 'Head branch was modified. Review and try the merge again.'
        : 'The pull request has no head_sha for sha to match. To record the merge commit, send merge_commit_sha.',
    );
  }
  return { ...pull, status: 'merged', merge_commit_sha: merge_commit_sha ?? undefined, ...closing(cause) };
}

export function getChangeType(before: Thread | undefined, after: Thread): ContentChange {
  const noun = isPull(after) ? 'pull' : 'issue';
  if (!before) return `${noun}.opened`;
  if (after.deleted_at) return `${noun}.deleted`;
  if (after.status === before.status) return `${noun}.edited`;
  if (after.status === 'merged') return 'pull.merged';
  return after.status === 'open' ? `${noun}.reopened` : `${noun}.closed`;
}

function closing({ actor, now }: ChangeCause): Pick<Thread, 'closed_at' | 'closed_by'> {
  return { closed_at: now, closed_by: actor ?? undefined };
}
