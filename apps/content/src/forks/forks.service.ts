import { CONTENT_LIMITS, invalidField, isSameName, type ForkQuery, type NewFork } from '@crowsnest/contracts';
import { Fork, repoRanges, Repository } from '@crowsnest/entities';
import { Injectable } from '@nestjs/common';
import { findOrganization, loginOf } from '../accounts/account';
import { visibleRepo, type Visit } from '../collaborators/rights';
import type { Listing } from '../lists/read-page';
import { fromRange, sortable, sortedBy } from '../lists/sources';
import { isNameFree } from '../repos/names';
import { addRepo, demandMembership } from '../repos/ownership';
import { RepoEditor } from '../repos/repo-editor';
import type { Reader } from '../store/reader';
import { linkFork } from './fork-links';

const MAX_SUFFIXES = 50;

@Injectable()
export class ForksService {
  constructor(private readonly editor: RepoEditor) {}

  /** An account has one fork of a repository: asking again gives that one, and its owner gets the repository itself. */
  create(visit: Visit, request: NewFork): Promise<Repository> {
    const { viewer } = visit;
    return this.editor.editWithAccount(visit, request.organization ?? viewer.username, 'read', async (source) => {
      const { work, repo } = source;
      const owner = request.organization ? await findOrganization(work, request.organization) : viewer;
      if (!owner) throw invalidField('Fork', 'organization', 'is not an organization');
      await demandMembership(work, owner, viewer);
      if (isSameName(loginOf(owner), repo.owner)) return repo;
      const known = await forkBy(work, repo, loginOf(owner));
      if (known) return known;

      const { description, homepage, language, default_branch, is_private, scope: parent } = repo;
      const name = await freeName(work, loginOf(owner), request.name ?? repo.repo_name);
      const fork = await addRepo(
        work,
        owner,
        name,
        { description, homepage, language, default_branch, is_private, parent },
        viewer,
      );
      linkFork(source, fork, source.now);
      source.count('forks', 1);
      source.announce('fork.created', { fork: { id: fork.id } });
      return fork;
    });
  }
}

export async function forkBy(
  reader: Reader,
  { scope }: Repository,
  fork_owner: string,
): Promise<Repository | undefined> {
  const link = await reader.get(Fork, { scope, fork_owner });
  return link && reader.get(Repository, { scope: link.fork_scope });
}

export function forksOf({ repo: { scope }, viewer }: Visit, { sort }: ForkQuery): Listing<Repository> {
  const resolve = (link: Fork, reader: Reader): Promise<Repository | undefined> =>
    visibleRepo(reader, link.fork_scope, viewer);
  const source =
    sort === 'newest' || sort === 'oldest'
      ? fromRange(repoRanges.forksByCreation(scope), resolve)
      : sortedBy([fromRange(repoRanges.forksByOwner(scope), resolve)], ({ stars, id }) => sortable(stars) + id);
  return { sources: [source], isDescending: sort !== 'oldest' };
}

async function freeName(reader: Reader, owner: string, wanted: string): Promise<string> {
  for (let clashes = 0; clashes <= MAX_SUFFIXES; clashes++) {
    const suffix = clashes > 0 ? `-${clashes}` : '';
    const name = wanted.slice(0, CONTENT_LIMITS.repoNameCharacters - suffix.length) + suffix;
    if (await isNameFree(reader, owner, name)) return name;
  }
  throw invalidField('Fork', 'name', 'already exists on this account', 'custom');
}
