import { ApiError, CONTENT_LIMITS, invalidField, notFound, type NewIssue } from '@crowsnest/contracts';
import { Counter, Issue, PullRequest, type Scoped, type User } from '@crowsnest/entities';
import type { Reader } from '../store/reader';
import type { UnitOfWork } from '../store/unit-of-work';
import { toThreadEventData } from './event-data';
import { getDiscussionEventData, INCIDENTS_SCOPE } from './incidents';
import { getThreadLabels } from './labels';
import { findNewMentions } from './mentions';
import { updateMilestoneCounts } from './milestones.store';
import type { RepoEdit } from './repo-edit';
import { getChangeType, getCounterName, isPull, type Thread } from './thread';

/** Also returns a deleted thread. */
export async function findThread(reader: Reader, { scope }: Scoped, number: number): Promise<Thread | undefined> {
  const [issue, pull] = await Promise.all([
    reader.get(Issue, { scope, issue_number: number }),
    reader.get(PullRequest, { scope, pr_number: number }),
  ]);
  return issue ?? pull;
}

export async function getThread(reader: Reader, repo: Scoped, number: number): Promise<Thread> {
  return requireExisting(await findThread(reader, repo, number));
}

export async function getPull(reader: Reader, { scope }: Scoped, number: number): Promise<PullRequest> {
  return requireExisting(await reader.get(PullRequest, { scope, pr_number: number }));
}

/** The counter is written in the same transaction as the thread, so the numbers have no gaps. */
export async function takeNumber({ unit, location, now }: RepoEdit, resource: string): Promise<number> {
  const current_number = ((await unit.get(Counter, location))?.current_number ?? 0) + 1;
  if (current_number > CONTENT_LIMITS.maxIssueNumber) {
    throw invalidField(
      resource,
      'number',
      'cannot pass 999,999: this repository can have no more issues or pull requests',
      'custom',
    );
  }
  unit.put(Counter, { current_number, updated_at: now, ...location });
  return current_number;
}

export async function newThreadFields(
  edit: RepoEdit,
  { username: author }: Pick<User, 'username'>,
  { title, body }: Pick<NewIssue, 'title' | 'body'>,
): Promise<Omit<Issue, 'issue_number'>> {
  const { now, location } = edit;
  const id = await edit.nextId();
  return {
    id,
    title,
    body: body ?? undefined,
    status: 'open',
    author,
    comments: 0,
    created_at: now,
    updated_at: now,
    ...location,
  };
}

/** Emits no event, and leaves the repository's counts alone. `saveThread` does both. */
export function putThread(unit: UnitOfWork, thread: Thread): void {
  if (isPull(thread)) unit.put(PullRequest, thread);
  else unit.put(Issue, thread);
}

export function removeThread(unit: UnitOfWork, thread: Thread): void {
  if (isPull(thread)) unit.remove(PullRequest, thread);
  else unit.remove(Issue, thread);
}

/** Saves a changed thread, updates the repository's counts, and emits an event. */
export async function saveThread<T extends Thread>(edit: RepoEdit, before: T | undefined, changed: T): Promise<T> {
  if (changed === before) return before;
  const labels = (await getThreadLabels(edit.unit, changed)).map(({ name }) => name);
  const mentions = await findNewMentions(edit, before?.body, changed.body);
  const discussion = getDiscussionEventData(before, changed, edit);
  const openRequest = discussion?.request && { open_request: edit.repo.events + 1 };
  const after: T = {
    ...changed,
    ...openRequest,
    ...edit.location,
    labels: labels.length > 0 ? labels : undefined,
    // A mirror keeps GitHub's time.
    updated_at: edit.repo.mirror ? changed.updated_at : edit.now,
  };
  putThread(edit.unit, after);
  const oldCounter = getCounterName(before);
  const newCounter = getCounterName(after);
  if (oldCounter) edit.count(oldCounter, -1);
  if (newCounter) edit.count(newCounter, 1);
  await updateMilestoneCounts(edit, before, after);
  edit.emit(getChangeType(before, after), {
    discussion,
    mentions,
    thread: await toThreadEventData(edit.unit, after),
  });
  return after;
}

function requireExisting<T extends Thread>(thread: T | undefined): T {
  if (!thread) throw notFound();
  if (thread.deleted_at) throw new ApiError('gone', `This ${isPull(thread) ? 'pull request' : 'issue'} was deleted`);
  return thread;
}

/** The item is kept but removed from every index, so that its number gets a 410 and is never reused. */
export async function deleteThread(edit: RepoEdit, thread: Thread): Promise<void> {
  if (edit.repo.scope === INCIDENTS_SCOPE) {
    throw new ApiError('forbidden', "The issues of the tickets' repository cannot be deleted.");
  }
  await saveThread(edit, thread, { ...thread, deleted_at: edit.now });
}
