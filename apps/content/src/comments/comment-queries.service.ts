import type { CommentQuery } from '@crowsnest/contracts';
import {
  commentRanges,
  commentUpdatePosition,
  getCommentList,
  type CommentId,
  type CommentList,
  type Scoped,
} from '@crowsnest/entities';
import { Injectable } from '@nestjs/common';
import { findCommentByPointer, findThreadOfComment, getComment, type Comment } from '../model/comments.store';
import type { RepoContext } from '../model/context';
import { getNumber, getThreadType, isPull, type Thread } from '../model/thread';
import { getPull, getThread } from '../model/threads.store';
import { readPage, type Listing, type ListPage } from '../paging/read-page';
import { fromRange, sortedBy } from '../paging/sources';
import { ContentTable } from '../store/content-table';
import type { Reader } from '../store/reader';

@Injectable()
export class CommentQueriesService {
  constructor(private readonly table: ContentTable) {}

  async get({ reader, repo }: RepoContext, list: CommentList, id: number): Promise<Comment> {
    return (await getComment(reader, repo, list, id)).comment;
  }

  async listForThread(
    { reader, repo }: RepoContext,
    list: CommentList,
    number: number,
    query: CommentQuery,
  ): Promise<ListPage<Comment>> {
    const thread = await (list === 'LINE' ? getPull : getThread)(reader, repo, number);
    return readPage(this.table, buildThreadListing(thread, list, query), query);
  }

  listForRepo({ repo }: RepoContext, list: CommentList, query: CommentQuery): Promise<ListPage<Comment>> {
    return readPage(this.table, buildRepoListing(repo, list, query), query);
  }
}

function buildThreadListing(
  thread: Thread,
  list: CommentList,
  { sort, direction, since = '' }: CommentQuery,
): Listing<Comment> {
  const source = fromRange(
    commentRanges.ofThread(thread.scope, getThreadType(thread), getNumber(thread)),
    (comment: Comment) => (getCommentList(comment) === list && comment.updated_at >= since ? comment : undefined),
  );
  const total = isPull(thread) && list === 'LINE' ? thread.review_comments : thread.comments;
  return {
    sources: [sort === 'updated' ? sortedBy([source], commentUpdatePosition) : source],
    isDescending: direction === 'desc',
    total: since ? undefined : total,
  };
}

function buildRepoListing(
  { scope }: Scoped,
  list: CommentList,
  { sort, direction, since = '' }: CommentQuery,
): Listing<Comment> {
  const resolve = async (comment: Comment | undefined, reader: Reader): Promise<Comment | undefined> =>
    comment && comment.updated_at >= since && (await findThreadOfComment(reader, comment)) ? comment : undefined;
  const source =
    sort === 'updated'
      ? fromRange(commentRanges.byUpdate(scope, list), resolve, since)
      : fromRange(commentRanges.byId(scope, list), async (pointer: CommentId, reader) =>
          resolve(await findCommentByPointer(reader, pointer), reader),
        );
  return { sources: [source], isDescending: direction === 'desc' };
}
