import type { Permission } from '@crowsnest/contracts';
import { Collaborator, Membership } from '@crowsnest/entities';
import type { RepoEdit } from './repo-edit';

export interface Grant {
  readonly username: string;
  readonly permission: Permission;
}

export async function grant(edit: RepoEdit, { username, permission }: Grant): Promise<void> {
  const membership_id = (await edit.unit.get(Membership, { org_name: edit.repo.owner, username }))?.id;
  const collaborator = { scope: edit.repo.scope, username, permission, membership_id };
  const before = await edit.unit.get(Collaborator, collaborator);
  if (before?.permission === permission && before.membership_id === membership_id) return;
  edit.unit.put(Collaborator, collaborator);
  edit.emit('collaborator.set', { collaborator: { login: username, permission } });
}

export async function revoke(edit: RepoEdit, username: string): Promise<void> {
  const collaborator = await edit.unit.get(Collaborator, { scope: edit.repo.scope, username });
  if (!collaborator) return;
  edit.unit.remove(Collaborator, collaborator);
  edit.emit('collaborator.deleted', { collaborator: { login: username, permission: collaborator.permission } });
}
