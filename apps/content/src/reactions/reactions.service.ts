import { orNotFound, REACTION_EMOJI, ApiError, type ReactionQuery, type ReactionContent } from '@crowsnest/contracts';
import { Reaction, ReactionById, reactionRanges } from '@crowsnest/entities';
import { Injectable } from '@nestjs/common';
import type { Visit } from '../collaborators/rights';
import type { Listing } from '../lists/read-page';
import { fromRange } from '../lists/sources';
import { RepoEditor } from '../repos/repo-editor';
import type { Reader } from '../store/reader';
import { addReaction, keyOfTarget, removeReaction, type Target } from './reactions.store';

/** Refuses where there is no such target. */
export type TargetFinder = (reader: Reader) => Promise<Target>;

@Injectable()
export class ReactionsService {
  constructor(private readonly editor: RepoEditor) {}

  create(visit: Visit, find: TargetFinder, word: ReactionContent): Promise<{ reaction: Reaction; isNew: boolean }> {
    return this.editor.editContents(visit, 'read', async (edit) => {
      const target = await find(edit.work);
      const key = { username: visit.viewer.username, reaction_type: REACTION_EMOJI[word], ...keyOfTarget(target) };
      const known = await edit.work.get(Reaction, key);
      if (known) return { reaction: known, isNew: false };
      const reaction = { id: await edit.nextId(), created_at: edit.now, ...edit.place, ...key };
      addReaction(edit, target, reaction);
      return { reaction, isNew: true };
    });
  }

  delete(visit: Visit, find: TargetFinder, id: number): Promise<void> {
    return this.editor.editContents(visit, 'read', async (edit) => {
      const target = await find(edit.work);
      const reaction = orNotFound(await edit.work.get(ReactionById, { id, ...keyOfTarget(target) }));
      if (reaction.username !== visit.viewer.username)
        throw new ApiError('forbidden', 'Only whoever reacted can take it back.');
      removeReaction(edit, target, reaction);
    });
  }
}

export function reactionsTo(target: Target, { content }: ReactionQuery): Listing<Reaction> {
  const isWanted = (emoji: string): boolean => !content || emoji === REACTION_EMOJI[content];
  const source = fromRange(reactionRanges.byId(keyOfTarget(target)), (reaction: Reaction) =>
    isWanted(reaction.reaction_type) ? reaction : undefined,
  );
  const total = Object.entries(target.reactions ?? {}).reduce(
    (sum, [emoji, count]) => sum + (isWanted(emoji) ? count : 0),
    0,
  );
  return { sources: [source], isDescending: false, total };
}
