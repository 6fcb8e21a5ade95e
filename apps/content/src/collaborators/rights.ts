import { isSameName, PERMISSIONS, ApiError, type Permission } from '@crowsnest/contracts';
import { Collaborator, Membership, Repository, type User } from '@crowsnest/entities';
import { INCIDENTS_SCOPE } from '../discussions/incidents';
import type { Reader } from '../store/reader';

/** A user in a repository that they may see. */
export interface Visit {
  /** Of the users whom the request names, those who may work here: no producer, and nobody who is deleted. */
  readonly members: readonly string[];
  readonly viewer: User;
  readonly repo: Repository;
  readonly traceparent: string;
}

/** What ties a user to a repository. */
export interface Standing {
  readonly association: 'OWNER' | 'MEMBER' | 'COLLABORATOR' | 'NONE';
  /** Absent where they have no more than anyone has. */
  readonly granted?: Permission;
}

export function covers(held: Permission | undefined, needed: Permission): boolean {
  return held !== undefined && PERMISSIONS.indexOf(held) >= PERMISSIONS.indexOf(needed);
}

export function demand(held: Permission, needed: Permission): void {
  if (!covers(held, needed)) throw new ApiError('forbidden', `Must have ${needed} rights to the repository.`);
}

export function demandUnlessAuthor(
  { username }: User,
  { author }: { author: string },
  held: Permission,
  needed: Permission,
): void {
  if (author !== username) demand(held, needed);
}

/** An author may reopen only what they closed themselves. */
export function demandToReopen({ username }: User, { closed_by }: { closed_by?: string }, held: Permission): void {
  if (closed_by && closed_by !== username) demand(held, 'triage');
}

export async function standingIn(reader: Reader, { scope, owner }: Repository, username: string): Promise<Standing> {
  if (isSameName(owner, username)) return { association: 'OWNER', granted: 'admin' };
  // Nobody is its admin, so nobody can delete, rename, hide or archive it.
  if (scope === INCIDENTS_SCOPE) return { association: 'COLLABORATOR', granted: 'write' };
  const [member, collaborator] = await Promise.all([
    reader.get(Membership, { org_name: owner, username }),
    reader.get(Collaborator, { scope, username }),
  ]);
  const granted = holds(collaborator, member) ? collaborator?.permission : undefined;
  if (!member) return { association: granted ? 'COLLABORATOR' : 'NONE', granted };
  const asMember = member.role === 'admin' ? 'admin' : 'write';
  return { association: 'MEMBER', granted: covers(granted, asMember) ? granted : asMember };
}

function holds(collaborator: Collaborator | undefined, member: Membership | undefined): boolean {
  return collaborator?.membership_id === undefined || collaborator.membership_id === member?.id;
}

/** Nothing, for a repository that they may not know of. */
export async function permissionIn(
  reader: Reader,
  repo: Repository,
  username: string,
): Promise<Permission | undefined> {
  if (repo.deleted_at) return undefined;
  return (await standingIn(reader, repo, username)).granted ?? (repo.is_private ? undefined : 'read');
}

export async function isVisible(reader: Reader, repo: Repository, { username }: User): Promise<boolean> {
  return !repo.deleted_at && (!repo.is_private || (await permissionIn(reader, repo, username)) !== undefined);
}

export async function visibleRepo(
  reader: Reader,
  scope: string | undefined,
  viewer: User,
): Promise<Repository | undefined> {
  const repo = scope === undefined ? undefined : await reader.get(Repository, { scope });
  return repo && (await isVisible(reader, repo, viewer)) ? repo : undefined;
}

/** GitHub's flags for a permission. */
export function permissionFlags(held: Permission | undefined): Record<string, boolean> {
  const has = (needed: Permission): boolean => covers(held, needed);
  return {
    admin: has('admin'),
    maintain: has('maintain'),
    push: has('write'),
    triage: has('triage'),
    pull: has('read'),
  };
}
