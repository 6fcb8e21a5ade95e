import { commentBodySchema, commentQuerySchema, newReviewCommentSchema, ROUTES } from '@crowsnest/contracts';
import type { CommentList } from '@crowsnest/entities';
import { Serves } from '@crowsnest/platform';
import { Controller } from '@nestjs/common';
import { InRepo, type RepoCall } from '../api/call';
import type { Json } from '../api/view';
import { getPull, getThread } from '../threads/threads.store';
import { commentsOfRepo, commentsOfThread } from './comment-lists';
import { CommentsService } from './comments.service';
import { getComment } from './comments.store';
import { presentComment } from './present';

const RESOURCES = { CONVERSATION: 'IssueComment', LINE: 'PullRequestReviewComment' };

/** The issue routes have conversations, and the pull routes line comments. */
export function commentListIn(call: RepoCall): CommentList {
  return call.exchange.request.routeOptions.url?.includes('/pulls/') ? 'LINE' : 'CONVERSATION';
}

@Controller()
export class CommentsController {
  constructor(private readonly comments: CommentsService) {}

  @Serves(ROUTES['issues/list-comments'], ROUTES['pulls/list-review-comments'])
  async listOfThread(@InRepo() call: RepoCall): Promise<Json[]> {
    const list = commentListIn(call);
    const query = call.query(RESOURCES[list], commentQuerySchema);
    const thread = await (list === 'LINE'
      ? getPull(call.reader, call.repo, call.number('pull_number'))
      : getThread(call.reader, call.repo, call.number('issue_number')));
    return call.page(query, commentsOfThread(thread, list, query), (comment) =>
      presentComment(call, call.repo, comment),
    );
  }

  @Serves(ROUTES['issues/list-comments-for-repo'], ROUTES['pulls/list-review-comments-for-repo'])
  listOfRepo(@InRepo() call: RepoCall): Promise<Json[]> {
    const list = commentListIn(call);
    const query = call.query(RESOURCES[list], commentQuerySchema);
    return call.page(query, commentsOfRepo(call.repo, list, query), (comment) =>
      presentComment(call, call.repo, comment),
    );
  }

  @Serves(ROUTES['issues/create-comment'])
  async create(@InRepo() call: RepoCall): Promise<Json> {
    const comment = await this.comments.create(call, call.number('issue_number'), bodyOf(call));
    return call.created(await presentComment(call, call.repo, comment));
  }

  @Serves(ROUTES['pulls/create-review-comment'], ROUTES['pulls/create-reply-for-review-comment'])
  async createOnLine(@InRepo() call: RepoCall): Promise<Json> {
    const request = call.param('comment_id')
      ? { body: bodyOf(call), in_reply_to: call.number('comment_id') }
      : call.body(RESOURCES.LINE, newReviewCommentSchema);
    const comment = await this.comments.createOnLine(call, call.number('pull_number'), request);
    return call.created(await presentComment(call, call.repo, comment));
  }

  @Serves(ROUTES['issues/get-comment'], ROUTES['pulls/get-review-comment'])
  async get(@InRepo() call: RepoCall): Promise<Json> {
    const { comment } = await getComment(call.reader, call.repo, commentListIn(call), call.number('comment_id'));
    return presentComment(call, call.repo, comment);
  }

  @Serves(ROUTES['issues/update-comment'], ROUTES['pulls/update-review-comment'])
  async update(@InRepo() call: RepoCall): Promise<Json> {
    return presentComment(
      call,
      call.repo,
      await this.comments.update(call, commentListIn(call), call.number('comment_id'), bodyOf(call)),
    );
  }

  @Serves(ROUTES['issues/delete-comment'], ROUTES['pulls/delete-review-comment'])
  delete(@InRepo() call: RepoCall): Promise<void> {
    return this.comments.delete(call, commentListIn(call), call.number('comment_id'));
  }
}

function bodyOf(call: RepoCall): string {
  return call.body(RESOURCES[commentListIn(call)], commentBodySchema).body;
}
