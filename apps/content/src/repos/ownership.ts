/** Bringing a repository into an account, and keeping the account's counts. */
import { ApiError } from '@crowsnest/contracts';
import { Membership, RepoId, type Repository, type User } from '@crowsnest/entities';
import { getAccount, isOrganization, loginOf, saveAccount, type Account } from '../accounts/account';
import { grant } from '../collaborators/collaborators.service';
import { patched, type Patch } from '../store/patch';
import type { Work } from '../store/work';
import { claimName } from './names';
import { RepoEdit } from './repo-edit';

const NO_COUNTS = { stars: 0, forks: 0, open_issues: 0, closed_issues: 0, open_pulls: 0, closed_pulls: 0 };

export async function demandMembership(
  work: Work,
  owner: Account,
  { username }: User,
): Promise<Membership | undefined> {
  if (!isOrganization(owner)) return undefined;
  const membership = await work.get(Membership, { org_name: owner.org_name, username });
  if (!membership) throw new ApiError('forbidden', `Must be a member of ${owner.org_name} to put a repository there.`);
  return membership;
}

export async function addRepo(
  work: Work,
  owner: Account,
  repo_name: string,
  settings: Patch<Repository>,
  creator: User,
): Promise<Repository> {
  const membership = await demandMembership(work, owner, creator);
  const scope = await claimName(work, loginOf(owner), repo_name);
  const id = await work.takeIdBlock();
  const plain: Repository = {
    ...{ scope, id, last_id: id, owner: loginOf(owner), repo_name, version: 0, events: 0 },
    ...{ is_private: false, default_branch: 'main', has_issues: true, is_archived: false },
    ...{ created_at: work.now, updated_at: work.now, changed_at: work.now },
    ...NO_COUNTS,
  };
  const edit = new RepoEdit(work, patched(plain, settings), creator.username);
  work.put(RepoId, { id, scope });
  await countForOwner(work, edit.repo, 1);
  edit.announce('repository.created');
  if (membership?.role === 'member') await grant(edit, { username: creator.username, permission: 'admin' });
  return edit.repo;
}

export async function countForOwner(work: Work, { owner, is_private }: Repository, more: 1 | -1): Promise<void> {
  const account = await getAccount(work, owner);
  const count = is_private ? 'private_repos' : 'public_repos';
  saveAccount(work, { ...account, [count]: account[count] + more });
}
