import { notFound } from '@crowsnest/contracts';
import {
  CommentId,
  commentListOf,
  Issue,
  IssueComment,
  PRComment,
  PullRequest,
  type CommentList,
  type Scoped,
} from '@crowsnest/entities';
import type { Reader } from '../store/reader';
import type { Work } from '../store/work';
import type { Thread } from '../threads/thread';

export type Comment = IssueComment | PRComment;

export function isOnPull(comment: Comment): comment is PRComment {
  return 'pr_number' in comment;
}

export function threadNumberOf(comment: Comment): number {
  return isOnPull(comment) ? comment.pr_number : comment.issue_number;
}

export function commentAt(
  reader: Reader,
  { scope, is_on_pull, number, comment_id }: CommentId,
): Promise<Comment | undefined> {
  return is_on_pull
    ? reader.get(PRComment, { scope, pr_number: number, comment_id })
    : reader.get(IssueComment, { scope, issue_number: number, comment_id });
}

/** Nothing if it is deleted, which hides its comments too. */
export async function threadOf(reader: Reader, comment: Comment): Promise<Thread | undefined> {
  const thread = await (isOnPull(comment) ? reader.get(PullRequest, comment) : reader.get(Issue, comment));
  return thread?.deleted_at ? undefined : thread;
}

export async function getComment(
  reader: Reader,
  { scope }: Scoped,
  list: CommentList,
  id: number,
): Promise<{ comment: Comment; thread: Thread }> {
  const pointer = await reader.get(CommentId, { scope, list, id });
  const comment = pointer && (await commentAt(reader, pointer));
  const thread = comment && (await threadOf(reader, comment));
  if (!thread) throw notFound();
  return { comment, thread };
}

export function addComment(work: Work, comment: Comment): void {
  putComment(work, comment);
  work.put(CommentId, pointerTo(comment));
}

export function putComment(work: Work, comment: Comment): void {
  if (isOnPull(comment)) work.put(PRComment, comment);
  else work.put(IssueComment, comment);
}

export function removeComment(work: Work, comment: Comment): void {
  if (isOnPull(comment)) work.remove(PRComment, comment);
  else work.remove(IssueComment, comment);
  work.remove(CommentId, pointerTo(comment));
}

function pointerTo(comment: Comment): CommentId {
  const { scope, id, comment_id } = comment;
  return {
    scope,
    list: commentListOf(comment),
    id,
    is_on_pull: isOnPull(comment),
    number: threadNumberOf(comment),
    comment_id,
  };
}
