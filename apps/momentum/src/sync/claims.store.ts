import { MINUTE_MS } from '@crowsnest/utils';
import { In } from 'typeorm';
import type { Sql } from '../database/database';
import { RepoCache, Repository } from '../database/entities';
import { STATE_WHEN_DUE } from '../domain/sync-state';
import { IS_TRACKED, toFetchedRepo } from '../storage/repositories.store';
import type { ClaimedRepo } from './fetch-sync-results';

/** After this time, a claim's replica is assumed to have died. It is harmless if two replicas sync one repository. */
const CLAIM_MS = 5 * MINUTE_MS;

const DUE = `github_id > 0 AND next_sync_at <= $1 AND ${IS_TRACKED}`;

/** Claims tracked repositories that are due and that no other replica has claimed. */
export async function claimDue(sql: Sql, limit: number, now: Date): Promise<ClaimedRepo[]> {
  const due = await sql.query<Pick<Repository, 'id' | 'sync_state'>[]>(
    `SELECT id, sync_state FROM repositories WHERE ${DUE} ORDER BY next_sync_at LIMIT ${limit} FOR UPDATE SKIP LOCKED`,
    [now],
  );
  const getIdsEntering = (state: string): string[] =>
    due.filter(({ sync_state }) => STATE_WHEN_DUE[sync_state] === state).map(({ id }) => id);
  const retrying = getIdsEntering('retry');
  const syncing = getIdsEntering('syncing');
  if (retrying.length > 0) await sql.update(Repository, { id: In(retrying) }, { sync_state: 'retry' });
  if (syncing.length > 0) return claim(sql, syncing, now);
  return retrying.length > 0 ? claimDue(sql, limit, now) : [];
}

export async function claim(sql: Sql, ids: readonly string[], now: Date): Promise<ClaimedRepo[]> {
  await sql.update(
    Repository,
    { id: In(ids) },
    { sync_state: 'syncing', next_sync_at: new Date(now.getTime() + CLAIM_MS) },
  );
  const repositories = await sql.findBy(Repository, { id: In(ids) });
  const cache = await sql.findBy(RepoCache, { github_repo_id: In(repositories.map(({ github_id }) => github_id)) });
  return repositories.map((repository) => ({
    repository,
    cached: toFetchedRepo(cache.find((entry) => entry.github_repo_id === repository.github_id)),
  }));
}
