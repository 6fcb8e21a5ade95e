import { REACTION_CONTENTS, REACTION_EMOJI, toReactionContent } from '@crowsnest/contracts';
import type { Reaction } from '@crowsnest/entities';
import { sum } from 'es-toolkit';
import type { Target } from '../model/reactions.store';
import { presentLogin } from './account.presenter';
import { formatTime, toNodeId, type Json, type View } from './view';

export async function presentReaction(
  view: View,
  { id, username, reaction_type, created_at }: Reaction,
): Promise<Json> {
  const user = await presentLogin(view, username);
  return {
    id,
    node_id: toNodeId('Reaction', id),
    user,
    content: toReactionContent(reaction_type),
    created_at: formatTime(created_at),
  };
}

export function presentReactionCounts(targetUrl: string, { reactions = {} }: Target): Json {
  const rollup: Json = {
    url: `${targetUrl}/reactions`,
    total_count: sum(Object.values(reactions)),
  };
  for (const word of REACTION_CONTENTS) rollup[word] = reactions[REACTION_EMOJI[word]] ?? 0;
  return rollup;
}
