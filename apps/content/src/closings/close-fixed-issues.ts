/** Closes the issues that a merged pull request fixes. */
import { CONTENT_LIMITS, invalidField } from '@crowsnest/contracts';
import { PendingClosing, Repository, type PullRequest, type User } from '@crowsnest/entities';
import { uniqBy } from 'es-toolkit/array';
import type { IssueReference } from '../model/closing-references';
import { getTicketId } from '../model/incidents';
import { getPermission, hasPermission } from '../model/permissions';
import { RepoEdit } from '../model/repo-edit';
import { findRepo } from '../model/repo-names';
import { withState, type Thread } from '../model/thread';
import { findThread, saveThread } from '../model/threads.store';
import type { UnitOfWork } from '../store/unit-of-work';

/** Closing one can take five writes: the issue, its summary, its milestone, its repository and the event. */
const ISSUES_PER_TRANSACTION = 15;

type IssueKey = PendingClosing['issues'][number];

/**
 * Call it in the merge's transaction, as the last step. Returns true if some issues did not fit, and
 * have been recorded in that transaction for `ClosingJob`.
 */
export async function closeFixedIssues(
  { unit, repo }: RepoEdit,
  pull: PullRequest,
  references: readonly IssueReference[],
  actor: User,
  traceparent: string,
): Promise<boolean> {
  if (pull.target_branch !== repo.default_branch) return false;
  const distinct = uniqBy(references, (reference) => JSON.stringify(reference).toLowerCase());
  if (distinct.length > CONTENT_LIMITS.closingReferences) {
    const message = `names more than ${CONTENT_LIMITS.closingReferences} issues to close`;
    throw invalidField('PullRequest', 'body', message, 'custom');
  }
  const findClosableKey = async ({ repo: named, number }: IssueReference): Promise<IssueKey[]> => {
    const { scope } = (named ? await findRepo(unit, named.owner, named.name) : repo) ?? {};
    return scope && (await findClosable(unit, { scope, number }, actor)) ? [{ scope, number }] : [];
  };
  const issues = (await Promise.all(distinct.map(findClosableKey))).flat();
  const remaining = await closeSome(unit, issues, actor, traceparent);
  if (remaining.length > 0)
    unit.put(PendingClosing, {
      pull_id: pull.id,
      actor: actor.username,
      is_admin: actor.site_admin,
      issues: remaining,
    });
  return remaining.length > 0;
}

/** Closes as many as fit in one transaction, and returns the others. */
export async function closeSome(
  unit: UnitOfWork,
  issues: readonly IssueKey[],
  actor: User,
  traceparent?: string,
): Promise<IssueKey[]> {
  for (const key of issues.slice(0, ISSUES_PER_TRANSACTION)) {
    const found = await findClosable(unit, key, actor);
    if (!found) continue;
    const edit = new RepoEdit(unit, found.repo, actor.username, traceparent);
    await saveThread(edit, found.thread, withState(found.thread, { state: 'closed' }, edit));
  }
  return issues.slice(ISSUES_PER_TRANSACTION);
}

/** Finds an open thread that the user could close by hand. */
async function findClosable(
  unit: UnitOfWork,
  { scope, number }: IssueKey,
  actor: User,
): Promise<{ repo: Repository; thread: Thread } | undefined> {
  const repo = await unit.get(Repository, { scope });
  const granted = repo && (await getPermission(unit, repo, actor));
  if (!granted || repo.is_archived || repo.mirror) return undefined;
  const thread = await findThread(unit, repo, number);
  if (!thread || thread.deleted_at || thread.status !== 'open') return undefined;
  // Closing a discussion would resolve its ticket, but only a passing run shows that the merge has fixed the failure.
  if (getTicketId(thread)) return undefined;
  return thread.author === actor.username || hasPermission(granted, 'triage') ? { repo, thread } : undefined;
}
