import { newReactionSchema, reactionQuerySchema, ROUTES } from '@crowsnest/contracts';
import { Serves } from '@crowsnest/platform';
import { Controller } from '@nestjs/common';
import { InRepo, type RepoCall } from '../api/call';
import type { Json } from '../api/view';
import { commentListIn } from '../comments/comments.controller';
import { getComment } from '../comments/comments.store';
import { getThread } from '../threads/threads.store';
import { presentReaction } from './present';
import { ReactionsService, reactionsTo, type TargetFinder } from './reactions.service';

@Controller()
export class ReactionsController {
  constructor(private readonly reactions: ReactionsService) {}

  @Serves(
    ROUTES['reactions/list-for-issue'],
    ROUTES['reactions/list-for-issue-comment'],
    ROUTES['reactions/list-for-pull-request-review-comment'],
  )
  async list(@InRepo() call: RepoCall): Promise<Json[]> {
    const query = call.query('Reaction', reactionQuerySchema);
    return call.page(query, reactionsTo(await targetIn(call)(call.reader), query), (found) =>
      presentReaction(call, found),
    );
  }

  @Serves(
    ROUTES['reactions/create-for-issue'],
    ROUTES['reactions/create-for-issue-comment'],
    ROUTES['reactions/create-for-pull-request-review-comment'],
  )
  async create(@InRepo() call: RepoCall): Promise<Json> {
    const { reaction, isNew } = await this.reactions.create(
      call,
      targetIn(call),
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
    return this.reactions.delete(call, targetIn(call), call.number('reaction_id'));
  }
}

function targetIn(call: RepoCall): TargetFinder {
  if (call.param('issue_number')) return (reader) => getThread(reader, call.repo, call.number('issue_number'));
  return async (reader) =>
    (await getComment(reader, call.repo, commentListIn(call), call.number('comment_id'))).comment;
}
