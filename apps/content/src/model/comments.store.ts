import { orNotFound } from '@crowsnest/contracts';
import {
  CommentId,
  getCommentList,
  Issue,
  IssueComment,
  PRComment,
  PullRequest,
  type CommentList,
  type Scoped,
} from '@crowsnest/entities';
import type { Reader } from '../store/reader';
import type { UnitOfWork } from '../store/unit-of-work';
import type { Thread } from './thread';

export type Comment = IssueComment | PRComment;

interface CommentInThread {
  readonly comment: Comment;
  readonly thread: Thread;
}

export function isOnPull(comment: Comment): comment is PRComment {
  return 'pr_number' in comment;
}

export function getThreadNumber(comment: Comment): number {
  return isOnPull(comment) ? comment.pr_number : comment.issue_number;
}

export function findCommentByPointer(
  reader: Reader,
  { scope, is_on_pull, number, comment_id }: CommentId,
): Promise<Comment | undefined> {
  return is_on_pull
    ? reader.get(PRComment, { scope, pr_number: number, comment_id })
    : reader.get(IssueComment, { scope, issue_number: number, comment_id });
}

/** Returns undefined for a deleted thread, whose comments are hidden too. */
export async function findThreadOfComment(reader: Reader, comment: Comment): Promise<Thread | undefined> {
  const thread = await (isOnPull(comment) ? reader.get(PullRequest, comment) : reader.get(Issue, comment));
  return thread?.deleted_at ? undefined : thread;
}

/** Does not find a comment whose thread has been deleted. */
export async function findComment(
  reader: Reader,
  { scope }: Scoped,
  list: CommentList,
  id: number,
): Promise<CommentInThread | undefined> {
  const pointer = await reader.get(CommentId, { scope, list, id });
  const comment = pointer && (await findCommentByPointer(reader, pointer));
  const thread = comment && (await findThreadOfComment(reader, comment));
  return thread && { comment, thread };
}

export async function getComment(
  reader: Reader,
  repo: Scoped,
  list: CommentList,
  id: number,
): Promise<CommentInThread> {
  return orNotFound(await findComment(reader, repo, list, id));
}

export function addComment(unit: UnitOfWork, comment: Comment): void {
  putComment(unit, comment);
  unit.put(CommentId, toPointer(comment));
}

export function putComment(unit: UnitOfWork, comment: Comment): void {
  if (isOnPull(comment)) unit.put(PRComment, comment);
  else unit.put(IssueComment, comment);
}

export function removeComment(unit: UnitOfWork, comment: Comment): void {
  if (isOnPull(comment)) unit.remove(PRComment, comment);
  else unit.remove(IssueComment, comment);
  unit.remove(CommentId, toPointer(comment));
}

function toPointer(comment: Comment): CommentId {
  const { scope, id, comment_id } = comment;
  return {
    scope,
    list: getCommentList(comment),
    id,
    is_on_pull: isOnPull(comment),
    number: getThreadNumber(comment),
    comment_id,
  };
}
