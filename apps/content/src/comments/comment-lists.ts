import type { CommentQuery } from '@crowsnest/contracts';
import {
  commentListOf,
  commentRanges,
  commentUpdatePosition,
  type CommentId,
  type CommentList,
  type Scoped,
} from '@crowsnest/entities';
import type { Listing } from '../lists/read-page';
import { fromRange, sortedBy } from '../lists/sources';
import type { Reader } from '../store/reader';
import { isPull, numberOf, threadTypeOf, type Thread } from '../threads/thread';
import { commentAt, threadOf, type Comment } from './comments.store';

export function commentsOfThread(
  thread: Thread,
  list: CommentList,
  { sort, direction, since = '' }: CommentQuery,
): Listing<Comment> {
  const source = fromRange(
    commentRanges.ofThread(thread.scope, threadTypeOf(thread), numberOf(thread)),
    (comment: Comment) => (commentListOf(comment) === list && comment.updated_at >= since ? comment : undefined),
  );
  const total = isPull(thread) && list === 'LINE' ? thread.review_comments : thread.comments;
  return {
    sources: [sort === 'updated' ? sortedBy([source], commentUpdatePosition) : source],
    isDescending: direction === 'desc',
    total: since ? undefined : total,
  };
}

export function commentsOfRepo(
  { scope }: Scoped,
  list: CommentList,
  { sort, direction, since = '' }: CommentQuery,
): Listing<Comment> {
  const resolve = async (comment: Comment | undefined, reader: Reader): Promise<Comment | undefined> =>
    comment && comment.updated_at >= since && (await threadOf(reader, comment)) ? comment : undefined;
  const source =
    sort === 'updated'
      ? fromRange(commentRanges.byUpdate(scope, list), resolve, since)
      : fromRange(commentRanges.byId(scope, list), async (pointer: CommentId, reader) =>
          resolve(await commentAt(reader, pointer), reader),
        );
  return { sources: [source], isDescending: direction === 'desc' };
}
