import { CONTENT_LIMITS, invalidField, isSameName, type NewFork } from '@crowsnest/contracts';
import { Fork, Repository } from '@crowsnest/entities';
import { Injectable } from '@nestjs/common';
import { RepoWriter } from '../core/repo-writer';
import { findOrganization, getLogin } from '../model/accounts';
import type { RepoContext } from '../model/context';
import { findForkByOwner, linkFork } from '../model/fork-links';
import { isNameFree } from '../model/repo-names';
import { addRepo, requireMembership } from '../model/repo-ownership';
import type { Reader } from '../store/reader';

const MAX_NAME_SUFFIX = 50;

@Injectable()
export class ForkCommandsService {
  constructor(private readonly writer: RepoWriter) {}

  /**
   * An account can have one fork of a repository. Asking again returns that fork, and the owner gets the repository
   * itself.
   */
  create(context: RepoContext, request: NewFork): Promise<Repository> {
    const { viewer } = context;
    return this.writer.editWithAccount(context, request.organization ?? viewer.username, 'read', async (source) => {
      const { unit, repo } = source;
      const owner = request.organization ? await findOrganization(unit, request.organization) : viewer;
      if (!owner) throw invalidField('Fork', 'organization', 'is not an organization');
      await requireMembership(unit, owner, viewer);
      if (isSameName(getLogin(owner), repo.owner)) return repo;
      const known = await findForkByOwner(unit, repo, getLogin(owner));
      if (known) return known;
      const link = await unit.get(Fork, { scope: repo.scope, fork_owner: getLogin(owner) });
      if (link) await unit.guard(Repository, { scope: link.fork_scope });

      const { description, homepage, language, default_branch, is_private, scope: parent } = repo;
      const name = await findFreeName(unit, getLogin(owner), request.name ?? repo.repo_name);
      const fork = await addRepo(
        unit,
        owner,
        name,
        { description, homepage, language, default_branch, is_private, parent },
        viewer,
      );
      linkFork(source, fork, source.now);
      source.count('forks', 1);
      source.emit('fork.created', { fork: { id: fork.id } });
      return fork;
    });
  }
}

async function findFreeName(reader: Reader, owner: string, wanted: string): Promise<string> {
  for (let clashes = 0; clashes <= MAX_NAME_SUFFIX; clashes++) {
    const suffix = clashes > 0 ? `-${clashes}` : '';
    const name = wanted.slice(0, CONTENT_LIMITS.repoNameCharacters - suffix.length) + suffix;
    if (await isNameFree(reader, owner, name)) return name;
  }
  throw invalidField('Fork', 'name', 'already exists on this account', 'custom');
}
