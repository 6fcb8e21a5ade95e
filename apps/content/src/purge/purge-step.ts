import {
  Collaborator,
  COMMENT_LISTS,
  commentRanges,
  Counter,
  Labels,
  Purge,
  reactionRanges,
  RepoId,
  repoRanges,
  Repository,
  type CommentId,
  type Reaction,
  type Star,
} from '@crowsnest/entities';
import { UnavailableError } from '@crowsnest/utils';
import { commentAt, removeComment } from '../comments/comments.store';
import { detachSomeForks } from '../forks/fork-links';
import { removeItemsOf } from '../reactions/reactions.store';
import { RepoEdit } from '../repos/repo-edit';
import { removeStar } from '../stars/stars.service';
import type { ContentTable } from '../store/content-table';
import type { Work } from '../store/work';
import { findThread, removeThread } from '../threads/threads.store';

/** Some things take two writes. */
const THINGS_PER_STEP = 48;

/** Removes some of one kind of thing, and says whether there was any. */
type Stage = (edit: RepoEdit, table: ContentTable) => Promise<boolean>;

/** Children go before their parents. */
const STAGES: readonly Stage[] = [detachSomeForks, stars, reactions, comments, threads, collaborators];

/**
 * Removes one transaction's worth of a deleted repository, starting at a stage. Returns the stage to go on from,
 * or nothing once the repository is gone.
 */
export async function purgeStep(
  work: Work,
  table: ContentTable,
  scope: string,
  from: number,
): Promise<number | undefined> {
  const repo = await work.get(Repository, { scope });
  if (!repo?.deleted_at) return undefined;
  const edit = new RepoEdit(work, repo, null);
  edit.change({});
  for (const [index, stage] of STAGES.entries()) if (index >= from && (await stage(edit, table))) return index;

  work.remove(Labels, { scope, labels: '' });
  work.remove(RepoId, repo);
  work.remove(Purge, repo);
  work.remove(Repository, repo);
  return undefined;
}

async function stars(edit: RepoEdit, table: ContentTable): Promise<boolean> {
  if (edit.repo.stars === 0) return false;
  const found = await table.first<Star>(repoRanges.stargazers(edit.repo.scope), THINGS_PER_STEP, edit.work);
  // Only an index lists them, and the count tells when it lags.
  if (found.length === 0) throw new UnavailableError('The index of stargazers is behind');
  for (const star of found) removeStar(edit, star);
  return true;
}

async function reactions({ work, repo }: RepoEdit, table: ContentTable): Promise<boolean> {
  const found = await table.first<Reaction>(reactionRanges.ofRepo(repo.scope), THINGS_PER_STEP, work);
  for (const reaction of found) removeItemsOf(work, reaction);
  return found.length > 0;
}

async function comments({ work, repo }: RepoEdit, table: ContentTable): Promise<boolean> {
  for (const list of COMMENT_LISTS) {
    const pointers = await table.first<CommentId>(commentRanges.byId(repo.scope, list), THINGS_PER_STEP, work);
    const found = await Promise.all(pointers.map((pointer) => commentAt(work, pointer)));
    for (const comment of found) if (comment) removeComment(work, comment);
    if (pointers.length > 0) return true;
  }
  return false;
}

/** By counting down, since deleted pull requests are in no index. */
async function threads({ work, repo }: RepoEdit): Promise<boolean> {
  const counter = await work.get(Counter, repo);
  if (!counter) return false;
  const { current_number: highest } = counter;
  const numbers = Array.from({ length: Math.min(highest, 2 * THINGS_PER_STEP) }, (_, index) => highest - index);
  const found = await Promise.all(numbers.map((number) => findThread(work, repo, number)));
  for (const thread of found) if (thread) removeThread(work, thread);
  if (numbers.length < highest) work.put(Counter, { ...counter, current_number: highest - numbers.length });
  else work.remove(Counter, counter);
  return true;
}

async function collaborators({ work, repo }: RepoEdit, table: ContentTable): Promise<boolean> {
  const found = await table.first<Collaborator>(repoRanges.collaborators(repo.scope), THINGS_PER_STEP, work);
  for (const collaborator of found) work.remove(Collaborator, collaborator);
  return found.length > 0;
}
