/** Creates a mirror's repository and its owner, follows its settings on GitHub, and ends the mirroring. */
import { ApiError, isSameName, mirrorNameTakenError, type UpstreamRepo } from '@crowsnest/contracts';
import { accountKey, Repository, UpstreamId, UpstreamName, type StoredMirror } from '@crowsnest/entities';
import { randomUUID } from 'node:crypto';
import { findAccount, newAccount, saveAccount, type Account } from '../../model/accounts';
import { findMirrorByUpstreamId } from '../../model/mirror-lookups';
import { deleteRepo, replaceRepo } from '../../model/repo-changes';
import { getFullName, isNameFree } from '../../model/repo-names';
import { insertRepo } from '../../model/repo-ownership';
import { applyPatch, type Patch } from '../../store/patch';
import { Reader } from '../../store/reader';
import { UnitOfWork } from '../../store/unit-of-work';
import type { Copy, CopyEdit } from './copy-edit';

export function getRepoName({ full_name }: Pick<UpstreamRepo, 'full_name'>): string {
  return full_name.slice(full_name.indexOf('/') + 1);
}

/** Returns why a repository cannot be copied under this owner, if it cannot. */
export async function findConflict(
  reader: Reader,
  owner: string,
  upstream: UpstreamRepo,
): Promise<ApiError | undefined> {
  const copy = await findMirrorByUpstreamId(reader, upstream.id);
  if (copy)
    return new ApiError('already-mirrored', `${upstream.full_name} is already mirrored, as ${getFullName(copy)}.`);
  return findNameConflict(reader, owner, getRepoName(upstream));
}

/** Without a repository's name, it checks only the owner's. */
export async function findNameConflict(reader: Reader, owner: string, name?: string): Promise<ApiError | undefined> {
  const account = await reader.at<Account>(accountKey(owner));
  if (account && !account.is_placeholder) return mirrorNameTakenError(owner, 'a local account');
  const isTaken = name !== undefined && !(await isNameFree(reader, owner, name));
  return isTaken ? mirrorNameTakenError(`${owner}/${name}`, 'another repository here') : undefined;
}

/** `webUrl` is where GitHub's pages are. */
export async function createCopy(
  unit: UnitOfWork,
  { id, owner, target }: StoredMirror,
  upstream: UpstreamRepo,
  webUrl: string,
): Promise<Repository> {
  const conflict = await findConflict(unit, owner, upstream);
  if (conflict) throw conflict;
  const settings: Patch<Repository> = {
    ...toSettings(upstream),
    created_at: upstream.created_at,
    updated_at: upstream.updated_at,
    has_placeholder_owner: true,
    is_imported: true,
    mirror: { id, upstream_id: upstream.id, comments: 0, ...toUpstreamAddress(upstream, webUrl) },
  };
  const { repo } = await insertRepo(
    unit,
    await ensureOwner(unit, owner, upstream),
    getRepoName(upstream),
    settings,
    null,
  );
  unit.put(UpstreamId, { upstream_id: upstream.id, scope: repo.scope, target });
  unit.put(UpstreamName, { upstream_name: upstream.full_name, scope: repo.scope });
  return repo;
}

/** The copy follows a rename if the new name is free. It keeps its owner after a transfer. */
export async function copyRepoSettings(edit: CopyEdit, upstream: UpstreamRepo, webUrl: string): Promise<void> {
  const { unit, repo } = edit;
  const name = getRepoName(upstream);
  const after = applyPatch<Repository>(repo, {
    ...toSettings(upstream),
    repo_name: (await isNameFree(unit, repo.owner, name, repo.scope)) ? name : undefined,
    mirror: { ...repo.mirror, ...toUpstreamAddress(upstream, webUrl) },
  });
  if (after !== repo) await replaceRepo(edit, after);
  if (upstream.updated_at && upstream.updated_at !== edit.repo.updated_at)
    edit.change({ updated_at: upstream.updated_at });
  if (upstream.full_name !== repo.mirror.upstream_name)
    unit.put(UpstreamName, { upstream_name: upstream.full_name, scope: repo.scope });
}

export async function hideCopy(edit: CopyEdit): Promise<void> {
  if (!edit.repo.is_private) await replaceRepo(edit, { ...edit.repo, is_private: true });
}

export async function endCopy(edit: CopyEdit, ending: NonNullable<StoredMirror['ending']>): Promise<void> {
  const { unit, repo } = edit;
  const { upstream_id, upstream_name } = repo.mirror;
  unit.remove(UpstreamId, { upstream_id, scope: repo.scope, target: '' });
  const byName = await unit.get(UpstreamName, { upstream_name });
  if (byName?.scope === repo.scope) unit.remove(UpstreamName, byName);
  await (ending === 'delete' ? deleteRepo(edit) : replaceRepo(edit, { ...repo, mirror: undefined }));
}

async function ensureOwner(unit: UnitOfWork, wanted: string, upstream: UpstreamRepo): Promise<Account> {
  const known = await findAccount(unit, wanted);
  if (known) return known;
  const [upstreamOwner = ''] = upstream.full_name.split('/');
  const isUpstreamOwner = isSameName(wanted, upstreamOwner);
  const login = isUpstreamOwner ? upstreamOwner : wanted;
  const fields = { ...(await newAccount(unit, login, randomUUID())), is_placeholder: true };
  const account: Account =
    isUpstreamOwner && upstream.owner?.type === 'User'
      ? { username: login, site_admin: false, ...fields }
      : { org_name: login, owner_count: 0, ...fields };
  saveAccount(unit, account);
  return account;
}

function toSettings(upstream: UpstreamRepo): Patch<Repository> {
  const { description = null, homepage = null, language = null, topics = [], default_branch, has_issues } = upstream;
  return {
    description,
    homepage,
    language,
    default_branch,
    has_issues,
    topics: topics.length > 0 ? topics : null,
    is_private: upstream.private,
    is_archived: upstream.archived,
  };
}

function toUpstreamAddress(
  { full_name, html_url }: UpstreamRepo,
  webUrl: string,
): Pick<Copy['mirror'], 'upstream_name' | 'upstream_url'> {
  const upstream_url = html_url?.endsWith(`/${full_name}`) ? html_url : `${webUrl}/${full_name}`;
  return { upstream_name: full_name, upstream_url };
}
