import type { SignalThresholds } from '@crowsnest/settings';
import { In } from 'typeorm';
import { toJsonParameter, type Sql } from '../database/database';
import { RepoCache, Repository, StarMetric } from '../database/entities';
import { toFetchedRepo, IS_TRACKED, lockRepositories, saveDetails } from '../repositories/repositories.store';
import { toDayNumber, startOfDay } from '../domain/days';
import { isGlitch } from '../domain/signals';
import { recordReadings, type SourcedReading } from '../metrics/star-metrics.store';
import type { SyncResult } from '../github/schemas';
import type { ClaimedRepo } from './fetch-sync-results';
import { saveReleases } from '../metrics/releases.store';
import { getStateAfterSync, STATE_WHEN_DUE } from '../domain/sync-state';

/** After this, a replica is taken to have died. Two that sync one repository do no harm. */
const CLAIM_MS = 5 * 60_000;

const DUE = `github_id > 0 AND next_sync_at <= $1 AND ${IS_TRACKED}`;

/** Takes tracked repositories whose time has come, and that no other replica has taken. */
export async function claimDue(sql: Sql, limit: number, now: Date): Promise<ClaimedRepo[]> {
  const due = await sql.query<Pick<Repository, 'id' | 'sync_state'>[]>(
    `SELECT id, sync_state FROM repositories WHERE ${DUE} ORDER BY next_sync_at LIMIT ${limit} FOR UPDATE SKIP LOCKED`,
    [now],
  );
  const getIdsEntering = (state: string): string[] =>
    due.filter(({ sync_state }) => STATE_WHEN_DUE[sync_state] === state).map(({ id }) => id);
  const [retrying, syncing] = [getIdsEntering('retry'), getIdsEntering('syncing')];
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

export interface SaveOptions {
  readonly now: Date;
  readonly thresholds: SignalThresholds;
  /** Otherwise the day's first snapshot stands, so that snapshots stay a day apart. */
  readonly replacesToday: boolean;
}

export async function saveSyncResults(
  sql: Sql,
  found: ReadonlyMap<string, SyncResult>,
  { now, thresholds, replacesToday }: SaveOptions,
): Promise<void> {
  const today = toDayNumber(now);
  const locked = await lockRepositories(sql, [...found.keys()]);
  const results = locked.map((repository) => ({ repository, findings: found.get(repository.id) ?? {} }));
  const snapshots = await sql.findBy(StarMetric, {
    repository_id: In([...found.keys()]),
    recorded_at: startOfDay(today),
    origin: 'live',
  });
  const takenToday = new Map(snapshots.map(({ repository_id, star_count }) => [repository_id, { stars: star_count }]));
  const shouldRecord = (id: string, stars: number): boolean => {
    const taken = takenToday.get(id);
    return !taken || (replacesToday && !isGlitch({ stars }, taken, thresholds));
  };

  await saveDetails(
    sql,
    results.flatMap(({ findings }) => findings.fetched ?? []),
    now,
    thresholds,
  );
  const updates = results.map(({ repository: { id }, findings: { fetched, history: past = [] } }) => {
    const readings: SourcedReading[] = past.map(({ day, stars }) => ({ day, stars, origin: 'backfill' }));
    if (fetched && shouldRecord(id, fetched.repo.stargazers_count))
      readings.push({ day: today, stars: fetched.repo.stargazers_count, origin: 'live' });
    return { repositoryId: id, readings };
  });
  await recordReadings(sql, updates, thresholds);

  await sql.query(
    `INSERT INTO issue_metrics (recorded_at, repository_id, open_count, closed_count, velocity, avg_close_time)
     SELECT $2, * FROM jsonb_to_recordset($1) AS m(id uuid, open_count integer, closed_count integer, velocity float8, avg_close_time float8)
     ON CONFLICT (repository_id, recorded_at) DO UPDATE SET (open_count, closed_count, velocity, avg_close_time) =
       (excluded.open_count, excluded.closed_count, excluded.velocity, excluded.avg_close_time)`,
    [
      toJsonParameter(
        results.flatMap(({ repository: { id }, findings: { issues } }) => (issues ? { id, ...issues } : [])),
      ),
      startOfDay(today),
    ],
  );
  for (const { repository, findings } of results)
    if (findings.releases) await saveReleases(sql, repository, findings.releases.list, now);

  const statuses = results.map(({ repository, findings }) => ({
    id: repository.id,
    history_day: findings.history ? today : repository.history_day,
    releases_mark: findings.releases?.fingerprint ?? repository.releases_mark,
    ...getStateAfterSync(repository, findings.failure, now),
  }));
  await sql.query(
    `UPDATE repositories r SET (history_day, releases_mark, sync_state, sync_error, sync_failures, next_sync_at) =
       (o.history_day, o.releases_mark, o.sync_state, o.sync_error, o.sync_failures, o.next_sync_at)
     FROM jsonb_populate_recordset(NULL::repositories, $1) o WHERE r.id = o.id`,
    [toJsonParameter(statuses)],
  );
}
