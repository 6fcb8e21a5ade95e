import { reactionContentOf } from '@crowsnest/contracts';
import { Reaction, ReactionById, reactionRanges, type ReactionTarget } from '@crowsnest/entities';
import { isOnPull, putComment, threadNumberOf, type Comment } from '../comments/comments.store';
import type { RepoEdit } from '../repos/repo-edit';
import type { ContentTable } from '../store/content-table';
import type { Work } from '../store/work';
import { isPull, numberOf, type Thread } from '../threads/thread';
import { putThread } from '../threads/threads.store';

/** What can be reacted to. */
export type Target = Thread | Comment;

/** Each takes two writes. */
const REACTIONS_PER_STEP = 45;

export function keyOfTarget(target: Target): ReactionTarget {
  const { scope } = target;
  return isComment(target)
    ? { scope, target_type: isOnPull(target) ? 'pr_comment' : 'issue_comment', target_id: target.comment_id }
    : { scope, target_type: isPull(target) ? 'pr' : 'issue', target_id: String(numberOf(target)) };
}

export function addReaction(edit: RepoEdit, target: Target, reaction: Reaction): void {
  edit.work.put(Reaction, reaction);
  edit.work.put(ReactionById, reaction);
  recount(edit, target, reaction, 1);
}

/** Returns the target as it then is. */
export function removeReaction<T extends Target>(edit: RepoEdit, target: T, reaction: Reaction): T {
  removeItemsOf(edit.work, reaction);
  return recount(edit, target, reaction, -1);
}

export function removeItemsOf(work: Work, reaction: Reaction): void {
  work.remove(Reaction, reaction);
  work.remove(ReactionById, reaction);
}

/** As many as one transaction holds. Returns the target as it then is. */
export async function removeSomeReactions<T extends Target>(
  edit: RepoEdit,
  table: ContentTable,
  target: T,
): Promise<T> {
  if (!target.reactions) return target;
  const reactions = await table.first<Reaction>(
    reactionRanges.byId(keyOfTarget(target)),
    REACTIONS_PER_STEP,
    edit.work,
  );
  return reactions.reduce((left, reaction) => removeReaction(edit, left, reaction), target);
}

function recount<T extends Target>(
  edit: RepoEdit,
  before: T,
  { id, username, reaction_type }: Reaction,
  more: 1 | -1,
): T {
  const counts = { ...before.reactions, [reaction_type]: (before.reactions?.[reaction_type] ?? 0) + more };
  const present = Object.entries(counts).filter(([, count]) => count > 0);
  const after: T = { ...before, reactions: present.length > 0 ? Object.fromEntries(present) : undefined };
  const target: Target = after;
  if (isComment(target)) putComment(edit.work, target);
  else putThread(edit.work, target);

  const where = isComment(target)
    ? { number: threadNumberOf(target), commentId: target.id }
    : { number: numberOf(target), commentId: null };
  edit.announce(more > 0 ? 'reaction.created' : 'reaction.deleted', {
    reaction: { id, content: reactionContentOf(reaction_type), user: username, ...where },
  });
  return after;
}

function isComment(target: Target): target is Comment {
  return 'comment_id' in target;
}
