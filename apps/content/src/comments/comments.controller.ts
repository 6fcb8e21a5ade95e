import { commentBodySchema, commentQuerySchema, newReviewCommentSchema, ROUTES } from '@crowsnest/contracts';
import { Serves } from '@crowsnest/platform';
import { Controller } from '@nestjs/common';
import { InRepo, type RepoCall } from '../http/call.decorators';
import { getRequestedCommentList } from '../http/comment-list';
import { presentComment } from '../presenters/comment.presenter';
import type { Json } from '../presenters/view';
import { CommentCommandsService } from './comment-commands.service';
import { CommentQueriesService } from './comment-queries.service';

const RESOURCES = { CONVERSATION: 'IssueComment', LINE: 'PullRequestReviewComment' };

@Controller()
export class CommentsController {
  constructor(
    private readonly queries: CommentQueriesService,
    private readonly commands: CommentCommandsService,
  ) {}

  @Serves(ROUTES['issues/list-comments'], ROUTES['pulls/list-review-comments'])
  async listForThread(@InRepo() call: RepoCall): Promise<Json[]> {
    const list = getRequestedCommentList(call);
    const query = call.query(RESOURCES[list], commentQuerySchema);
    const page = await this.queries.listForThread(
      call,
      list,
      call.number(list === 'LINE' ? 'pull_number' : 'issue_number'),
      query,
    );
    return call.page(query, page, (comment) => presentComment(call, call.repo, comment));
  }

  @Serves(ROUTES['issues/list-comments-for-repo'], ROUTES['pulls/list-review-comments-for-repo'])
  async listForRepo(@InRepo() call: RepoCall): Promise<Json[]> {
    const list = getRequestedCommentList(call);
    const query = call.query(RESOURCES[list], commentQuerySchema);
    const page = await this.queries.listForRepo(call, list, query);
    return call.page(query, page, (comment) => presentComment(call, call.repo, comment));
  }

  @Serves(ROUTES['issues/create-comment'])
  async create(@InRepo() call: RepoCall): Promise<Json> {
    const comment = await this.commands.create(call, call.number('issue_number'), parseBody(call));
    return call.created(await presentComment(call, call.repo, comment));
  }

  @Serves(ROUTES['pulls/create-review-comment'], ROUTES['pulls/create-reply-for-review-comment'])
  async createOnLine(@InRepo() call: RepoCall): Promise<Json> {
    const request = call.param('comment_id')
      ? { body: parseBody(call), in_reply_to: call.number('comment_id') }
      : call.body(RESOURCES.LINE, newReviewCommentSchema);
    const comment = await this.commands.createOnLine(call, call.number('pull_number'), request);
    return call.created(await presentComment(call, call.repo, comment));
  }

  @Serves(ROUTES['issues/get-comment'], ROUTES['pulls/get-review-comment'])
  async get(@InRepo() call: RepoCall): Promise<Json> {
    const comment = await this.queries.get(call, getRequestedCommentList(call), call.number('comment_id'));
    return presentComment(call, call.repo, comment);
  }

  @Serves(ROUTES['issues/update-comment'], ROUTES['pulls/update-review-comment'])
  async update(@InRepo() call: RepoCall): Promise<Json> {
    return presentComment(
      call,
      call.repo,
      await this.commands.update(call, getRequestedCommentList(call), call.number('comment_id'), parseBody(call)),
    );
  }

  @Serves(ROUTES['issues/delete-comment'], ROUTES['pulls/delete-review-comment'])
  delete(@InRepo() call: RepoCall): Promise<void> {
    return this.commands.delete(call, getRequestedCommentList(call), call.number('comment_id'));
  }
}

function parseBody(call: RepoCall): string {
  return call.body(RESOURCES[getRequestedCommentList(call)], commentBodySchema).body;
}
