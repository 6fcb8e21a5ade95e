/**
 * A fork is linked to its source twice: by its `parent` field, and by a Fork item under the source. The two change
 * together.
 */
import { invalidField } from '@crowsnest/contracts';
import { Fork, repoRanges, Repository } from '@crowsnest/entities';
import type { ContentTable } from '../store/content-table';
import type { Reader } from '../store/reader';
import { RepoEdit } from './repo-edit';

/** Each fork takes three writes. */
const FORKS_PER_STEP = 25;

export function linkFork(source: RepoEdit, fork: Repository, created_at: string): void {
  const { scope, owner: original_owner, repo_name: original_repo } = source.repo;
  const ends = { original_owner, original_repo, fork_owner: fork.owner, fork_repo: fork.repo_name };
  source.unit.put(Fork, { scope, fork_scope: fork.scope, fork_id: fork.id, created_at, ...ends });
}

/** Call this after a fork has been renamed or transferred. */
export async function updateForkLink(fork: RepoEdit, formerOwner: string): Promise<void> {
  const sourceLink = await findSourceLink(fork, formerOwner);
  if (!sourceLink) return;
  const { source, link } = sourceLink;
  fork.unit.remove(Fork, link);
  if (await fork.unit.get(Fork, { scope: link.scope, fork_owner: fork.repo.owner })) {
    throw invalidField('Repository', 'new_owner', 'has a fork of the same repository already', 'custom');
  }
  linkFork(source, fork.repo, link.created_at);
  source.change({});
}

/** Call this before a fork is deleted. */
export async function unlinkFromSource(fork: RepoEdit): Promise<void> {
  const sourceLink = await findSourceLink(fork);
  if (sourceLink) unlink(sourceLink.source, sourceLink.link, fork);
}

/** Detaches one transaction's worth of a deleted repository's forks. Returns true if it found any. */
export async function detachSomeForks(source: RepoEdit, table: ContentTable): Promise<boolean> {
  const { unit } = source;
  const links =
    source.repo.forks > 0 ? await table.first<Fork>(repoRanges.forks(source.repo.scope), FORKS_PER_STEP, unit) : [];
  const forks = await Promise.all(links.map((link) => unit.get(Repository, { scope: link.fork_scope })));
  for (const [index, link] of links.entries()) {
    const repo = forks[index];
    // The fork was deleted after the source was read, so this commit will conflict and be retried.
    if (!repo) continue;
    const fork = new RepoEdit(unit, repo, source.actor);
    unlink(source, link, fork);
    fork.emit('repository.edited');
  }
  source.change({});
  return links.length > 0;
}

export async function assertForkCanBePublic(fork: RepoEdit): Promise<void> {
  if ((await findSourceLink(fork))?.source.repo.is_private) {
    throw invalidField('Repository', 'private', 'must stay true for a fork of a private repository', 'custom');
  }
}

function unlink(source: RepoEdit, link: Fork, fork: RepoEdit): void {
  source.unit.remove(Fork, link);
  fork.change({ parent: undefined });
  source.count('forks', -1);
  source.emit('fork.deleted', { fork: { id: fork.repo.id } });
}

async function findSourceLink(
  { unit, repo, actor }: RepoEdit,
  fork_owner = repo.owner,
): Promise<{ source: RepoEdit; link: Fork } | undefined> {
  const source = repo.parent === undefined ? undefined : await unit.get(Repository, { scope: repo.parent });
  const link = source && (await unit.get(Fork, { scope: source.scope, fork_owner }));
  if (source && !link) await unit.guard(Fork, { scope: source.scope, fork_owner });
  return link && { source: new RepoEdit(unit, source, actor), link };
}

export async function findForkByOwner(
  reader: Reader,
  { scope }: Repository,
  fork_owner: string,
): Promise<Repository | undefined> {
  const link = await reader.get(Fork, { scope, fork_owner });
  return link && reader.get(Repository, { scope: link.fork_scope });
}
