import { CONTENT_LIMITS, invalidField, notFound, ApiError, type NewIssue } from '@crowsnest/contracts';
import { Counter, Issue, PullRequest, type Scoped, type User } from '@crowsnest/entities';
import { discussionFactsOf } from '../discussions/incidents';
import { labelsOn } from '../labels/labels';
import { excerptOf, type RepoEdit } from '../repos/repo-edit';
import type { Reader } from '../store/reader';
import type { Work } from '../store/work';
import { changeBetween, countOf, isPull, numberOf, type Thread } from './thread';

/** Deleted ones too. */
export async function findThread(reader: Reader, { scope }: Scoped, number: number): Promise<Thread | undefined> {
  const [issue, pull] = await Promise.all([
    reader.get(Issue, { scope, issue_number: number }),
    reader.get(PullRequest, { scope, pr_number: number }),
  ]);
  return issue ?? pull;
}

export async function getThread(reader: Reader, repo: Scoped, number: number): Promise<Thread> {
  return alive(await findThread(reader, repo, number));
}

export async function getPull(reader: Reader, { scope }: Scoped, number: number): Promise<PullRequest> {
  return alive(await reader.get(PullRequest, { scope, pr_number: number }));
}

/** The counter commits with whatever takes the number, so there are no gaps. */
export async function takeNumber({ work, place, now }: RepoEdit, resource: string): Promise<number> {
  const current_number = ((await work.get(Counter, place))?.current_number ?? 0) + 1;
  if (current_number > CONTENT_LIMITS.highestNumber) {
    throw invalidField(
      resource,
      'number',
      'cannot pass 999,999: this repository can have no more issues or pull requests',
      'custom',
    );
  }
  work.put(Counter, { current_number, updated_at: now, ...place });
  return current_number;
}

export async function newThreadFields(
  edit: RepoEdit,
  { username: author }: Pick<User, 'username'>,
  { title, body }: Pick<NewIssue, 'title' | 'body'>,
): Promise<Omit<Issue, 'issue_number'>> {
  const { now, place } = edit;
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
    ...place,
  };
}

/** Announces nothing, and leaves the repository's counts alone. `saveThread` does both. */
export function putThread(work: Work, thread: Thread): void {
  if (isPull(thread)) work.put(PullRequest, thread);
  else work.put(Issue, thread);
}

export function removeThread(work: Work, thread: Thread): void {
  if (isPull(thread)) work.remove(PullRequest, thread);
  else work.remove(Issue, thread);
}

/** Keeps the repository's counts, and announces the change, if there is one. */
export async function saveThread<T extends Thread>(edit: RepoEdit, before: T | undefined, changed: T): Promise<T> {
  if (changed === before) return before;
  const labels = (await labelsOn(edit.work, changed)).map(({ name }) => name);
  const discussion = discussionFactsOf(before, changed, edit.actor);
  const awaiting = discussion?.request && { open_request: edit.repo.events + 1 };
  const after: T = {
    ...changed,
    ...awaiting,
    ...edit.place,
    labels: labels.length > 0 ? labels : undefined,
    updated_at: edit.now,
  };
  putThread(edit.work, after);
  const [left, joined] = [countOf(before), countOf(after)];
  if (left) edit.count(left, -1);
  if (joined) edit.count(joined, 1);
  edit.announce(changeBetween(before, after), {
    discussion,
    thread: {
      number: numberOf(after),
      isPull: isPull(after),
      title: after.title,
      excerpt: excerptOf(after.body),
      status: after.status,
      stateReason: after.state_reason ?? null,
      author: after.author,
      assignees: after.assignees ?? [],
      labels,
      createdAt: after.created_at,
      closedAt: after.closed_at ?? null,
    },
  });
  return after;
}

function alive<T extends Thread>(thread: T | undefined): T {
  if (!thread) throw notFound();
  if (thread.deleted_at) throw new ApiError('gone', `This ${isPull(thread) ? 'pull request' : 'issue'} was deleted`);
  return thread;
}
