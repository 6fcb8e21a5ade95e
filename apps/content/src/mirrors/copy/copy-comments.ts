/** A mirror's comments keep GitHub's ids. Each function may be given the same comment again, or an older state of it. */
import type { UpstreamComment } from '@crowsnest/contracts';
import { CommentId, type Scoped } from '@crowsnest/entities';
import { v7 as timeOrderedUuid } from 'uuid';
import { emitCommentEvent, updateCommentCount, type LinePosition } from '../../model/comment-changes';
import {
  addComment,
  findCommentByPointer,
  findThreadOfComment,
  getThreadNumber,
  putComment,
  removeComment,
  type Comment,
} from '../../model/comments.store';
import { getNumber, isPull, type Thread } from '../../model/thread';
import { findThread } from '../../model/threads.store';
import { Reader } from '../../store/reader';
import {
  countComments,
  isCurrent,
  isSameItem,
  markDeleted,
  toPostFields,
  wasDeleted,
  type CopyEdit,
  type Origin,
} from './copy-edit';

export const COMMENT_LIST_OF = { comments: 'CONVERSATION', lineComments: 'LINE' } as const;
export type UpstreamCommentList = keyof typeof COMMENT_LIST_OF;

export function getParentNumber({ issue_url, pull_request_url }: UpstreamComment): number | undefined {
  const [, number] = /\/(\d{1,6})$/.exec(pull_request_url ?? issue_url ?? '') ?? [];
  return number === undefined ? undefined : Number(number);
}

/** Returns all that is stored about a comment. Its reads do not wait for each other. */
export async function readCommentState(
  edit: CopyEdit,
  list: UpstreamCommentList,
  upstream: UpstreamComment,
  origin: Origin,
): Promise<{ thread?: Thread; before?: Comment; isDeleted: boolean }> {
  const number = getParentNumber(upstream);
  const [thread, before, isDeleted] = await Promise.all([
    number === undefined ? undefined : findThread(edit.unit, edit.repo, number),
    findCopiedComment(edit.unit, edit.repo, list, upstream.id),
    wasDeleted(edit, list, upstream.id, origin),
  ]);
  return { thread, before, isDeleted: isDeleted && !before };
}

export async function findCopiedComment(
  reader: Reader,
  { scope }: Scoped,
  list: UpstreamCommentList,
  id: number,
): Promise<Comment | undefined> {
  const pointer = await reader.get(CommentId, { scope, list: COMMENT_LIST_OF[list], id });
  return pointer && findCommentByPointer(reader, pointer);
}

/** It does nothing unless the comment's thread has been copied. */
export async function copyComment(
  edit: CopyEdit,
  list: UpstreamCommentList,
  upstream: UpstreamComment,
  origin: Origin,
): Promise<void> {
  const { thread, before, isDeleted } = await readCommentState(edit, list, upstream, origin);
  if (!thread || thread.deleted_at || isDeleted || !isCurrent(origin, upstream.updated_at, before?.updated_at)) return;
  if (list === 'lineComments' && !isPull(thread)) return;

  const { id, body = '', created_at } = upstream;
  const fields = {
    ...edit.location,
    comment_id: before?.comment_id ?? timeOrderedUuid({ msecs: Date.parse(created_at), seq: id % 2 ** 31 }),
    id,
    content: body,
    ...toPostFields(edit.repo, upstream, before),
  };
  const comment: Comment = isPull(thread)
    ? { pr_number: thread.pr_number, ...fields, ...(list === 'lineComments' && toLinePosition(upstream)) }
    : { issue_number: thread.issue_number, ...fields };
  if (!before) {
    addComment(edit.unit, comment);
    count(edit, thread, comment, 1);
    emitCommentEvent(edit, 'comment.created', comment);
  } else if (getThreadNumber(before) === getNumber(thread) && !isSameItem(before, comment)) {
    putComment(edit.unit, comment);
    emitCommentEvent(edit, 'comment.edited', comment);
  }
}

/** If the comment has not been copied yet, this keeps it from being copied later. */
export async function removeCopiedComment(
  edit: CopyEdit,
  list: UpstreamCommentList,
  id: number,
  origin: Origin,
): Promise<void> {
  if (!(await wasDeleted(edit, list, id, 'api'))) markDeleted(edit, list, id, origin);
  const comment = await findCopiedComment(edit.unit, edit.repo, list, id);
  const thread = comment && (await findThreadOfComment(edit.unit, comment));
  if (!thread) return;
  removeComment(edit.unit, comment);
  count(edit, thread, comment, -1);
  emitCommentEvent(edit, 'comment.deleted', comment);
}

function count(edit: CopyEdit, thread: Thread, comment: Comment, delta: 1 | -1): void {
  updateCommentCount({ unit: edit.unit, now: thread.updated_at }, thread, comment, delta);
  countComments(edit, delta);
}

/** A comment on a line that has since changed has only its original line. */
function toLinePosition(comment: UpstreamComment): LinePosition {
  const { path = '', line, original_line, start_line, position, side, commit_id = '', in_reply_to_id } = comment;
  return {
    file_path: path,
    line_number: line ?? original_line,
    start_line,
    position,
    side,
    commit_sha: commit_id,
    in_reply_to: in_reply_to_id,
  };
}
