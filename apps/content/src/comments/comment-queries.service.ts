import type { CommentQuery } from '@crowsnest/contracts';
import {
  commentRanges,
  commentUpdatePosition,
  getCommentList,
  getThreadNumberOfCommentKey,
  Repository,
  type CommentId,
  type CommentList,
  type Scoped,
} from '@crowsnest/entities';
import { Injectable } from '@nestjs/common';
import { sumBy } from 'es-toolkit';
import { findCommentByPointer, findThreadOfComment, getComment, type Comment } from '../model/comments.store';
import type { RepoContext } from '../model/context';
import { getNumber, getThreadType, isPull, type Thread } from '../model/thread';
import { getPull, getThread } from '../model/threads.store';
import { readPage, type Listing, type ListPage } from '../paging/read-page';
import { fromRange, fromReferences, sortedBy, toSortable, type Source } from '../paging/sources';
import { ContentTable, type Entry } from '../store/content-table';
import type { Reader } from '../store/reader';
import { ThreadSummariesService } from '../summaries/thread-summaries.service';

@Injectable()
export class CommentQueriesService {
  constructor(
    private readonly table: ContentTable,
    private readonly summaries: ThreadSummariesService,
  ) {}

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

  async listForRepo({ repo }: RepoContext, list: CommentList, query: CommentQuery): Promise<ListPage<Comment>> {
    const { sort, direction, since = '' } = query;
    const isDescending = direction === 'desc';
    if (since && sort === 'created') {
      const updated = await this.findUpdated(repo, list, since);
      const getId = ({ position }: Entry): string => toSortable(Number(position.split('#')[1]));
      const source = fromReferences(updated, getId, ({ key }, reader) => reader.at<Comment>(key));
      return readPage(this.table, { sources: [source], isDescending, total: updated.length }, query);
    }
    const total = async (): Promise<number> =>
      since
        ? (await this.findUpdated(repo, list, since)).length
        : sumBy(
            await this.summaries.getAll(repo),
            ({ pull, comments }) => (list === 'LINE' ? pull?.lineComments : comments) ?? 0,
          );
    return readPage(this.table, { sources: [buildRepoSource(repo, list, query)], isDescending, total }, query);
  }

  /** Reads only keys. The comments of deleted threads are left out. */
  private async findUpdated(repo: Repository, list: CommentList, since: string): Promise<Entry[]> {
    const found = await this.table.allEntries(commentRanges.byUpdate(repo.scope, list), { lowest: since });
    if (found.length === 0) return found;
    const numbers = new Set((await this.summaries.getAll(repo)).map(({ number }) => number));
    return found.filter(({ key }) => numbers.has(getThreadNumberOfCommentKey(key)));
  }
}

/** Lists the comments that are not on a line, oldest first. */
export function buildConversationListing(thread: Thread): Listing<Comment> {
  return buildThreadListing(thread, 'CONVERSATION', { sort: 'created' });
}

function buildThreadListing(
  thread: Thread,
  list: CommentList,
  { sort, direction, since = '' }: Pick<CommentQuery, 'sort' | 'direction' | 'since'>,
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

function buildRepoSource({ scope }: Scoped, list: CommentList, { sort, since }: CommentQuery): Source<Comment> {
  const resolve = async (comment: Comment | undefined, reader: Reader): Promise<Comment | undefined> =>
    comment && (await findThreadOfComment(reader, comment)) ? comment : undefined;
  return sort === 'updated'
    ? fromRange(commentRanges.byUpdate(scope, list), resolve, since)
    : fromRange(commentRanges.byId(scope, list), async (pointer: CommentId, reader) =>
        resolve(await findCommentByPointer(reader, pointer), reader),
      );
}
