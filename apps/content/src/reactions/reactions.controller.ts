import { newReactionSchema, reactionQuerySchema, ROUTES } from '@crowsnest/contracts';
import { Serves } from '@crowsnest/platform';
import { Controller } from '@nestjs/common';
import { InRepo, type RepoCall } from '../http/call.decorators';
import { getRequestedCommentList } from '../http/comment-list';
import { presentReaction } from '../presenters/reaction.presenter';
import type { Json } from '../presenters/view';
import { ReactionCommandsService } from './reaction-commands.service';
import { ReactionQueriesService } from './reaction-queries.service';
import type { TargetRef } from './reaction-target';

@Controller()
export class ReactionsController {
  constructor(
    private readonly queries: ReactionQueriesService,
    private readonly commands: ReactionCommandsService,
  ) {}

  @Serves(
    ROUTES['reactions/list-for-issue'],
    ROUTES['reactions/list-for-issue-comment'],
    ROUTES['reactions/list-for-pull-request-review-comment'],
  )
  async list(@InRepo() call: RepoCall): Promise<Json[]> {
    const query = call.query('Reaction', reactionQuerySchema);
    const page = await this.queries.list(call, getTargetRef(call), query);
    return call.page(query, page, (reaction) => presentReaction(call, reaction));
  }

  @Serves(
    ROUTES['reactions/create-for-issue'],
    ROUTES['reactions/create-for-issue-comment'],
    ROUTES['reactions/create-for-pull-request-review-comment'],
  )
  async create(@InRepo() call: RepoCall): Promise<Json> {
    const { reaction, isNew } = await this.commands.create(
      call,
      getTargetRef(call),
      call.body('Reaction', newReactionSchema).content,
    );
    if (!isNew) void call.exchange.reply.status(200);
    return presentReaction(call, reaction);
  }

  @Serves(
    ROUTES['reactions/delete-for-issue'],
    ROUTES['reactions/delete-for-issue-comment'],
    ROUTES['reactions/delete-for-pull-request-comment'],
  )
  delete(@InRepo() call: RepoCall): Promise<void> {
    return this.commands.delete(call, getTargetRef(call), call.number('reaction_id'));
  }
}

function getTargetRef(call: RepoCall): TargetRef {
  if (call.param('issue_number')) return { threadNumber: call.number('issue_number') };
  return { list: getRequestedCommentList(call), commentId: call.number('comment_id') };
}
