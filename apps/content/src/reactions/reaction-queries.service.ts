import { REACTION_EMOJI, type ReactionQuery } from '@crowsnest/contracts';
import { reactionRanges, type Reaction } from '@crowsnest/entities';
import { Injectable } from '@nestjs/common';
import { sumBy } from 'es-toolkit';
import type { RepoContext } from '../model/context';
import { getTargetKey, isImported } from '../model/reactions.store';
import { readPage, type ListPage } from '../paging/read-page';
import { fromRange } from '../paging/sources';
import { ContentTable } from '../store/content-table';
import { getTarget, type TargetRef } from './reaction-target';

@Injectable()
export class ReactionQueriesService {
  constructor(private readonly table: ContentTable) {}

  async list({ reader, repo }: RepoContext, ref: TargetRef, query: ReactionQuery): Promise<ListPage<Reaction>> {
    const target = await getTarget(reader, repo, ref);
    const isWanted = (emoji: string): boolean => !query.content || emoji === REACTION_EMOJI[query.content];
    const source = fromRange(reactionRanges.byId(getTargetKey(target)), (reaction: Reaction) =>
      isWanted(reaction.reaction_type) ? reaction : undefined,
    );
    const total = sumBy(Object.entries(target.reactions ?? {}), ([emoji, count]) => (isWanted(emoji) ? count : 0));
    return readPage(
      this.table,
      { sources: [source], isDescending: false, total: isImported(target) ? undefined : total },
      query,
    );
  }
}
