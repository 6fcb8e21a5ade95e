/** Adds repositories to accounts, and keeps the accounts' counts. */
import { ApiError } from '@crowsnest/contracts';
import { Membership, RepoId, type Repository, type User } from '@crowsnest/entities';
import { applyPatch, type Patch } from '../store/patch';
import type { UnitOfWork } from '../store/unit-of-work';
import { assertNotPlaceholder, getAccount, getLogin, isOrganization, saveAccount, type Account } from './accounts';
import { grant } from './collaborators.store';
import { RepoEdit } from './repo-edit';
import { claimName } from './repo-names';

const NO_COUNTS = { stars: 0, forks: 0, open_issues: 0, closed_issues: 0, open_pulls: 0, closed_pulls: 0 };

export async function requireMembership(
  unit: UnitOfWork,
  owner: Account,
  { username }: User,
): Promise<Membership | undefined> {
  assertNotPlaceholder(owner);
  if (!isOrganization(owner)) return undefined;
  const membership = await unit.get(Membership, { org_name: owner.org_name, username });
  if (!membership) throw new ApiError('forbidden', `Must be a member of ${owner.org_name} to put a repository there.`);
  return membership;
}

export async function addRepo(
  unit: UnitOfWork,
  owner: Account,
  repo_name: string,
  settings: Patch<Repository>,
  creator: User,
): Promise<Repository> {
  const membership = await requireMembership(unit, owner, creator);
  const edit = await insertRepo(unit, owner, repo_name, settings, creator.username);
  if (membership?.role === 'member') await grant(edit, { username: creator.username, permission: 'admin' });
  return edit.repo;
}

/** Creates a repository. Unlike `addRepo`, it does not check that the actor may do so. */
export async function insertRepo(
  unit: UnitOfWork,
  owner: Account,
  repo_name: string,
  settings: Patch<Repository>,
  actor: string | null,
): Promise<RepoEdit> {
  const scope = await claimName(unit, getLogin(owner), repo_name);
  const id = await unit.takeIdBlock();
  const plain: Repository = {
    scope,
    id,
    last_id: id,
    owner: getLogin(owner),
    repo_name,
    version: 0,
    events: 0,
    is_private: false,
    default_branch: 'main',
    has_issues: true,
    is_archived: false,
    created_at: unit.now,
    updated_at: unit.now,
    changed_at: unit.now,
    ...NO_COUNTS,
  };
  const edit = new RepoEdit(unit, applyPatch(plain, settings), actor);
  unit.put(RepoId, { id, scope });
  await updateOwnerCount(unit, edit.repo, 1);
  edit.emit('repository.created');
  return edit;
}

export async function updateOwnerCount(
  unit: UnitOfWork,
  { owner, is_private }: Repository,
  delta: 1 | -1,
): Promise<void> {
  const account = await getAccount(unit, owner);
  const count = is_private ? 'private_repos' : 'public_repos';
  saveAccount(unit, { ...account, [count]: account[count] + delta });
}
