import { REACTION_EMOJI, REACTION_CONTENTS, reactionContentOf } from '@crowsnest/contracts';
import type { Reaction } from '@crowsnest/entities';
import { presentLogin } from '../accounts/present';
import { nodeId, timeOf, type Json, type View } from '../api/view';
import type { Target } from './reactions.store';

export async function presentReaction(
  view: View,
  { id, username, reaction_type, created_at }: Reaction,
): Promise<Json> {
  const user = await presentLogin(view, username);
  return {
    id,
    node_id: nodeId('Reaction', id),
    user,
    content: reactionContentOf(reaction_type),
    created_at: timeOf(created_at),
  };
}

export function reactionRollup(targetUrl: string, { reactions = {} }: Target): Json {
  const rollup: Json = {
    url: `${targetUrl}/reactions`,
    total_count: Object.values(reactions).reduce((sum, count) => sum + count, 0),
  };
  for (const word of REACTION_CONTENTS) rollup[word] = reactions[REACTION_EMOJI[word]] ?? 0;
  return rollup;
}
