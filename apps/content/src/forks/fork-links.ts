/** A fork has two ends: its `parent`, and the Fork item under that parent. They change together. */
import { invalidField } from '@crowsnest/contracts';
import { Fork, repoRanges, Repository } from '@crowsnest/entities';
import { RepoEdit } from '../repos/repo-edit';
import type { ContentTable } from '../store/content-table';

/** Each takes three writes. */
const FORKS_PER_STEP = 25;

export function linkFork(source: RepoEdit, fork: Repository, created_at: string): void {
  const { scope, owner: original_owner, repo_name: original_repo } = source.repo;
  const ends = { original_owner, original_repo, fork_owner: fork.owner, fork_repo: fork.repo_name };
  source.work.put(Fork, { scope, fork_scope: fork.scope, fork_id: fork.id, created_at, ...ends });
}

/** After a fork has been renamed or transferred. */
export async function followFork(fork: RepoEdit, formerOwner: string): Promise<void> {
  const tie = await tieOf(fork, formerOwner);
  if (!tie) return;
  const { source, link } = tie;
  fork.work.remove(Fork, link);
  if (await fork.work.get(Fork, { scope: link.scope, fork_owner: fork.repo.owner })) {
    throw invalidField('Repository', 'new_owner', 'has a fork of the same repository already', 'custom');
  }
  linkFork(source, fork.repo, link.created_at);
  source.change({});
}

/** Before a fork is deleted. */
export async function leaveSource(fork: RepoEdit): Promise<void> {
  const tie = await tieOf(fork);
  if (tie) unlink(tie.source, tie.link, fork);
}

/** Frees forks of a deleted source. Returns whether it found any. */
export async function detachSomeForks(source: RepoEdit, table: ContentTable): Promise<boolean> {
  const { work } = source;
  const links =
    source.repo.forks > 0 ? await table.first<Fork>(repoRanges.forks(source.repo.scope), FORKS_PER_STEP, work) : [];
  const forks = await Promise.all(links.map((link) => work.get(Repository, { scope: link.fork_scope })));
  for (const [index, link] of links.entries()) {
    const repo = forks[index];
    // It has left since the source was read, so this commit will be tried again.
    if (!repo) continue;
    const fork = new RepoEdit(work, repo, source.actor);
    unlink(source, link, fork);
    fork.announce('repository.edited');
  }
  source.change({});
  return links.length > 0;
}

export async function refusePublicForkOfPrivate(fork: RepoEdit): Promise<void> {
  if ((await tieOf(fork))?.source.repo.is_private) {
    throw invalidField('Repository', 'private', 'must stay true for a fork of a private repository', 'custom');
  }
}

function unlink(source: RepoEdit, link: Fork, fork: RepoEdit): void {
  source.work.remove(Fork, link);
  fork.change({ parent: undefined });
  source.count('forks', -1);
  source.announce('fork.deleted', { fork: { id: fork.repo.id } });
}

async function tieOf(
  { work, repo, actor }: RepoEdit,
  fork_owner = repo.owner,
): Promise<{ source: RepoEdit; link: Fork } | undefined> {
  const source = repo.parent === undefined ? undefined : await work.get(Repository, { scope: repo.parent });
  const link = source && (await work.get(Fork, { scope: source.scope, fork_owner }));
  return link && { source: new RepoEdit(work, source, actor), link };
}
