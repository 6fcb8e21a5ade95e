import type { SignalThresholds } from '@crowsnest/settings';
import { In } from 'typeorm';
import { toJsonParameter, type Sql } from '../database/database';
import { StarMetric } from '../database/entities';
import { startOfDay, toDayNumber } from '../domain/days';
import { isGlitch } from '../domain/signals';
import { getStateAfterSync } from '../domain/sync-state';
import type { SyncResult } from '../github/schemas';
import { saveReleases } from './releases.store';
import { lockRepositories, saveDetails } from './repositories.store';
import { recordReadings, type SourcedReading } from './star-metrics.store';

export interface SaveOptions {
  readonly now: Date;
  readonly thresholds: SignalThresholds;
  /** If false, the day's first snapshot is kept, so that snapshots stay a day apart. */
  readonly replacesToday: boolean;
}

/** Stores the details, metrics, releases and next sync time of each repository. The map is keyed by row id. */
export async function saveSyncResults(
  sql: Sql,
  resultsById: ReadonlyMap<string, SyncResult>,
  { now, thresholds, replacesToday }: SaveOptions,
): Promise<void> {
  const today = toDayNumber(now);
  const locked = await lockRepositories(sql, [...resultsById.keys()]);
  const entries = locked.map((repository) => ({ repository, result: resultsById.get(repository.id) ?? {} }));
  const snapshots = await sql.findBy(StarMetric, {
    repository_id: In([...resultsById.keys()]),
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
    entries.flatMap(({ result }) => result.fetched ?? []),
    now,
    thresholds,
  );
  const updates = entries.map(({ repository: { id }, result: { fetched, history = [] } }) => {
    const readings: SourcedReading[] = history.map(({ day, stars }) => ({ day, stars, origin: 'backfill' }));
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
        entries.flatMap(({ repository: { id }, result: { issues } }) => (issues ? { id, ...issues } : [])),
      ),
      startOfDay(today),
    ],
  );
  for (const { repository, result } of entries)
    if (result.releases) await saveReleases(sql, repository, result.releases.list, now);

  const statuses = entries.map(({ repository, result }) => ({
    id: repository.id,
    history_day: result.history ? today : repository.history_day,
    releases_mark: result.releases?.fingerprint ?? repository.releases_mark,
    ...getStateAfterSync(repository, result.failure, now),
  }));
  await sql.query(
    `UPDATE repositories r SET (history_day, releases_mark, sync_state, sync_error, sync_failures, next_sync_at) =
       (o.history_day, o.releases_mark, o.sync_state, o.sync_error, o.sync_failures, o.next_sync_at)
     FROM jsonb_populate_recordset(NULL::repositories, $1) o WHERE r.id = o.id`,
    [toJsonParameter(statuses)],
  );
}
