import { GithubRequestError } from '@crowsnest/github';
import type { SignalThresholds } from '@crowsnest/settings';
import { pick } from 'es-toolkit';
import { In } from 'typeorm';
import { toJsonParameter, type Sql } from '../database/database';
import { StarMetric, type Repository } from '../database/entities';
import { startOfDay, toDayNumber } from '../domain/days';
import { VELOCITY_DAYS } from '../domain/issue-statistics';
import { isGlitch } from '../domain/signals';
import { keepLatestDays } from '../domain/stall';
import { getStateAfterSync } from '../domain/sync-state';
import type { SyncResult } from '../github/schemas';
import { mergePlaceholders } from './placeholders.store';
import { saveReleases } from './releases.store';
import { isHostedId, lockRepositories, saveDetails } from './repositories.store';
import { updateStalls } from './stalls.store';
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
  await mergePlaceholders(
    sql,
    entries.flatMap(({ repository, result: { fetched } }) =>
      fetched ? [[fetched.repo.full_name, repository.id] as const] : [],
    ),
    thresholds,
  );
  // Releases come first, so that the notice of a signal can name the release before it.
  for (const { repository, result } of entries)
    if (result.releases) await saveReleases(sql, repository, result.releases.list, now);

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

  const statuses = entries.map(({ repository, result }) => ({
    id: repository.id,
    history_day: result.history ? today : repository.history_day,
    releases_mark: result.releases?.fingerprint ?? repository.releases_mark,
    is_unreachable: !result.fetched && (repository.is_unreachable || result.failure instanceof GithubRequestError),
    ...getStateAfterSync(repository, result.failure, now),
    ...getBackfillState(repository, result, now),
  }));
  const [first] = statuses;
  if (!first) return;
  const columns = Object.keys(first).filter((column) => column !== 'id');
  await sql.query(
    `UPDATE repositories r SET ${columns.map((column) => `${column} = o.${column}`).join()}
     FROM jsonb_populate_recordset(NULL::repositories, $1) o WHERE r.id = o.id`,
    [toJsonParameter(statuses)],
  );
  await updateStalls(
    sql,
    entries.flatMap(({ repository, result }) => (result.fetched ? repository.id : [])),
    now,
  );
}

type BackfillState = Pick<
  Repository,
  'closing_days' | 'closings_read_day' | 'has_all_weeks' | 'backfill_position' | 'backfill_at'
>;

/** A sync reads the closings of one week, so a longer gap between syncs leaves something for the backfill job. */
function getBackfillState(repository: Repository, { fetched, issues, failure }: SyncResult, now: Date): BackfillState {
  const state = pick(repository, [
    'closing_days',
    'closings_read_day',
    'has_all_weeks',
    'backfill_position',
    'backfill_at',
  ]);
  if (!fetched || (!issues && failure)) return state;
  const today = toDayNumber(now);
  const closing_days = keepLatestDays([...state.closing_days, ...(issues?.closingDays ?? [])]);
  if (isHostedId(repository.github_id)) return { ...state, closing_days, closings_read_day: today, backfill_at: null };

  const hasGap = state.closings_read_day !== null && state.closings_read_day <= today - VELOCITY_DAYS;
  const hasAllClosings = !issues?.closed_count || (state.closings_read_day !== null && !hasGap);
  return {
    closing_days,
    closings_read_day: hasAllClosings ? today : null,
    has_all_weeks: state.has_all_weeks && !hasGap,
    backfill_position: hasGap ? null : state.backfill_position,
    backfill_at: state.backfill_at ?? (hasGap || !hasAllClosings ? now : null),
  };
}
