/** Sums up how far mirrors and their repositories have got. */
import type { Mirror, MirroredRepo } from '@crowsnest/contracts';
import type { MirrorSyncState, StoredMirror } from '@crowsnest/entities';
import { earliest } from '@crowsnest/utils';
import { sumBy } from 'es-toolkit';
import { getFullName } from '../model/repo-names';
import type { Copy } from './copy/copy-edit';
import { isFailing } from './sync/schedule';

export function toMirroredRepo(repo: Copy, state: MirrorSyncState): MirroredRepo {
  const { upstream_name, upstream_url, synced_at = null, comments } = repo.mirror;
  return {
    repo: getFullName(repo),
    upstream: upstream_name,
    upstreamUrl: upstream_url,
    isPrivate: repo.is_private,
    status: isFailing(state) ? 'failing' : synced_at ? 'ok' : 'importing',
    error: state.error ?? describeLeftOutItems(state),
    syncedAt: synced_at,
    issueCount: repo.open_issues + repo.closed_issues,
    pullCount: repo.open_pulls + repo.closed_pulls,
    commentCount: comments,
  };
}

function describeLeftOutItems({ leftOut }: MirrorSyncState): string | null {
  const items = Object.entries(leftOut).map(([address, cause]) => `${address} (${cause})`);
  return items.length > 0 ? `Not every item could be copied. These are left out: ${items.join(', ')}` : null;
}

export function toMirror(mirror: StoredMirror, repos: readonly MirroredRepo[]): Mirror {
  const { id, target, owner, createdAt, createdBy, skipped, isListed } = mirror;
  const importedCount = repos.filter(({ syncedAt }) => syncedAt).length;
  const isImported = isListed && importedCount === repos.length;
  const failing = repos.find(({ status }) => status === 'failing');
  const troubled = failing ?? repos.find(({ error }) => error);
  const repoError = troubled && (repos.length > 1 ? `${troubled.upstream}: ${troubled.error}` : troubled.error);
  const isListingFailing = mirror.error !== undefined && !mirror.isPaused;
  return {
    id,
    target,
    owner,
    createdAt,
    createdBy,
    status: failing || isListingFailing ? 'failing' : isImported ? 'ok' : 'importing',
    error: (isListingFailing ? mirror.error : (repoError ?? mirror.error)) ?? null,
    syncedAt: (isImported && earliest(repos.map(({ syncedAt }) => syncedAt))) || null,
    issueCount: sumBy(repos, ({ issueCount }) => issueCount),
    pullCount: sumBy(repos, ({ pullCount }) => pullCount),
    commentCount: sumBy(repos, ({ commentCount }) => commentCount),
    syncRequestedAt: mirror.syncRequestedAt ?? null,
    repoCount: repos.length,
    importedCount,
    skipped,
  };
}
