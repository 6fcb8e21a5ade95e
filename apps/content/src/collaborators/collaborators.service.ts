import { orNotFound, invalidField, isSameName, type CollaboratorQuery, type Permission } from '@crowsnest/contracts';
import { accountRanges, Collaborator, Membership, repoRanges, type Repository } from '@crowsnest/entities';
import { Injectable } from '@nestjs/common';
import { findUser, isOrganization, type Account } from '../accounts/account';
import type { Listing } from '../lists/read-page';
import { fromItems, fromRange } from '../lists/sources';
import type { RepoEdit } from '../repos/repo-edit';
import { RepoEditor } from '../repos/repo-editor';
import type { Reader } from '../store/reader';
import { covers, standingIn, type Visit } from './rights';

export interface Grant {
  readonly username: string;
  readonly permission: Permission;
}

@Injectable()
export class CollaboratorsService {
  constructor(private readonly editor: RepoEditor) {}

  /** At once, with no invitation, as on GitHub Enterprise Server. */
  add(visit: Visit, typed: string, permission: Permission): Promise<void> {
    return this.editor.edit(visit, 'admin', async (edit) => {
      const { username } = orNotFound(await findUser(edit.work, typed));
      if (isSameName(username, edit.repo.owner))
        throw invalidField('Repository', 'username', 'is the owner, and cannot be a collaborator', 'custom');
      await grant(edit, { username, permission });
    });
  }

  /** Anyone may leave. */
  remove(visit: Visit, typed: string): Promise<void> {
    return this.editor.edit(visit, isSameName(typed, visit.viewer.username) ? 'read' : 'admin', async (edit) => {
      await revoke(edit, orNotFound(await findUser(edit.work, typed)).username);
    });
  }
}

export async function grant(edit: RepoEdit, { username, permission }: Grant): Promise<void> {
  const membership_id = (await edit.work.get(Membership, { org_name: edit.repo.owner, username }))?.id;
  const collaborator = { scope: edit.repo.scope, username, permission, membership_id };
  const before = await edit.work.get(Collaborator, collaborator);
  if (before?.permission === permission && before.membership_id === membership_id) return;
  edit.work.put(Collaborator, collaborator);
  edit.announce('collaborator.set', { collaborator: { login: username, permission } });
}

export async function revoke(edit: RepoEdit, username: string): Promise<void> {
  const collaborator = await edit.work.get(Collaborator, { scope: edit.repo.scope, username });
  if (!collaborator) return;
  edit.work.remove(Collaborator, collaborator);
  edit.announce('collaborator.deleted', { collaborator: { login: username, permission: collaborator.permission } });
}

/** Everyone with rights of their own: the owner or the organization's members, and collaborators. */
export function collaboratorsOf(
  repo: Repository,
  owner: Account,
  query: Pick<CollaboratorQuery, 'affiliation' | 'permission'>,
): Listing<Grant> {
  const { affiliation, permission: least = 'read' } = query;
  const resolve = async ({ username }: { username: string }, reader: Reader): Promise<Grant | undefined> => {
    const { association, granted } = await standingIn(reader, repo, username);
    const isWanted = covers(granted, least) && (affiliation !== 'outside' || association === 'COLLABORATOR');
    return granted && isWanted && (await findUser(reader, username)) ? { username, permission: granted } : undefined;
  };
  const sources = [fromRange(repoRanges.collaborators(repo.scope), resolve)];
  if (isOrganization(owner) && affiliation === 'all')
    sources.push(fromRange(accountRanges.members(repo.owner), resolve));
  if (!isOrganization(owner) && affiliation !== 'outside') {
    sources.push(
      fromItems<Grant>([{ username: repo.owner, permission: 'admin' }], ({ username }) => username.toLowerCase()),
    );
  }
  return { sources, isDescending: false };
}
