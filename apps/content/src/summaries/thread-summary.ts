/** Builds the summaries of threads. */
import { CONTENT_LIMITS, parsePlaceholder } from '@crowsnest/contracts';
import { THREADS_PER_BLOCK, type Repository, type ThreadSummary } from '@crowsnest/entities';
import { findClosingCandidates } from '../model/closing-references';
import type { Comment } from '../model/comments.store';
import { parseMentions } from '../model/parse-mentions';
import { getNumber, isPull, type Thread } from '../model/thread';

type CountsByLogin = ThreadSummary['commenters'];

/** The suffix of a stored mention that means an account on GitHub, and not a local one. */
const ON_GITHUB = '@github';

export function getBlockNumber(threadNumber: number): number {
  return Math.floor(threadNumber / THREADS_PER_BLOCK);
}

export function countThreads({ open_issues, closed_issues, open_pulls, closed_pulls }: Repository): number {
  return open_issues + closed_issues + open_pulls + closed_pulls;
}

/** Returns the first block that is still to be built from threads of format 1, or undefined if there is none. */
export function getBackfillStart(repo: Repository): number | undefined {
  if (repo.summaries) return repo.summaries.backfill_from;
  return countThreads(repo) > 0 ? 0 : undefined;
}

/** `previous` provides what is known about the comments, and the body's mentions if `isBodyUnchanged` is set. */
export async function summarize(
  thread: Thread,
  previous?: ThreadSummary,
  isBodyUnchanged = false,
): Promise<ThreadSummary> {
  const mentions = previous && isBodyUnchanged ? previous.mentions : await findMentions(thread.author, thread.body);
  return {
    number: getNumber(thread),
    id: thread.id,
    status: thread.status,
    author: thread.author,
    createdAt: thread.created_at,
    updatedAt: thread.updated_at,
    closedAt: thread.closed_at,
    stateReason: thread.state_reason,
    isLocked: thread.is_locked || undefined,
    comments: thread.comments || undefined,
    assignees: thread.assignees,
    labelIds: thread.label_ids,
    milestoneId: thread.milestone_id,
    pull: isPull(thread)
      ? {
          base: thread.target_branch,
          head: thread.source_branch,
          headOwner: thread.source_owner,
          lineComments: thread.review_comments,
          issueId: thread.issue_id,
          isDraft: thread.is_draft || undefined,
          mayClose:
            previous && isBodyUnchanged ? previous.pull?.mayClose : toStoredList(findClosingCandidates(thread.body)),
        }
      : undefined,
    mentions: toStoredList(mentions ?? []),
    commentMentions: previous?.commentMentions,
    commenters: previous?.commenters,
  };
}

/** Adds a comment to a summary, or with -1 takes it out. */
export async function countComment(summary: ThreadSummary, comment: Comment, delta: 1 | -1): Promise<ThreadSummary> {
  return {
    ...summary,
    commentMentions: addToCounts(summary.commentMentions, await findMentions(comment.author, comment.content), delta),
    commenters: addToCounts(summary.commenters, toLocalLogins([comment.author]), delta),
  };
}

/** Returns lower-cased logins, of local accounts and of those on GitHub alike. */
export function getMentioned(summary: ThreadSummary): string[] {
  return [...getMentionedUsers(summary), ...getMentionedOnGithub(summary)];
}

/** Returns the lower-cased logins of local accounts. */
export function getMentionedUsers(summary: ThreadSummary): string[] {
  return getStoredMentions(summary).filter((login) => !login.endsWith(ON_GITHUB));
}

/** Returns the lower-cased logins of accounts on GitHub. */
export function getMentionedOnGithub(summary: ThreadSummary): string[] {
  return getStoredMentions(summary).flatMap((login) => (login.endsWith(ON_GITHUB) ? login.replace(ON_GITHUB, '') : []));
}

function getStoredMentions({ mentions = [], commentMentions = [] }: ThreadSummary): string[] {
  return [...mentions, ...commentMentions.map(([login]) => login)];
}

/** What a placeholder wrote mentions accounts on GitHub, whatever their names. */
async function findMentions(author: string, text: string | undefined): Promise<string[]> {
  const logins = await parseMentions(text);
  return parsePlaceholder(author) ? logins.map((login) => login + ON_GITHUB) : logins;
}

/** Returns the lower-cased logins of the local users who wrote it, are assigned to it, or commented on it. */
export function getActiveUsers({ author, assignees = [], commenters = [] }: ThreadSummary): string[] {
  return [...toLocalLogins([author, ...assignees]), ...commenters.map(([login]) => login)];
}

/** Returns lower-cased local logins. */
export function getParticipants(summary: ThreadSummary, { mirror }: Repository): string[] {
  return mirror ? [] : [...getActiveUsers(summary), ...getMentionedUsers(summary)];
}

function toLocalLogins(stored: readonly string[]): string[] {
  return stored.filter((login) => !parsePlaceholder(login)).map((login) => login.toLowerCase());
}

function addToCounts(counts: CountsByLogin, logins: readonly string[], delta: 1 | -1): CountsByLogin {
  const sums = new Map(counts);
  for (const login of logins) sums.set(login, (sums.get(login) ?? 0) + delta);
  return toStoredList([...sums].filter(([, count]) => count > 0));
}

function toStoredList<T>(list: T[]): T[] | undefined {
  return list.length > 0 ? list.slice(0, CONTENT_LIMITS.mentionsPerThread) : undefined;
}
