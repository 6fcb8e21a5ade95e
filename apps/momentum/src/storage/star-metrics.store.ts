import { SIGNALS, type StarMetric as PresentedMetric, type Signal } from '@crowsnest/contracts';
import type { SignalThresholds } from '@crowsnest/settings';
import { groupBy } from '@crowsnest/utils';
import { partition } from 'es-toolkit';
import { addActivity, type NewActivity } from '../activity/activity.store';
import type { Sql } from '../database/database';
import { ORIGINS, type Origin, type StarMetric } from '../database/entities';
import { startOfDay } from '../domain/days';
import { analyzeReadings, MAX_LOOKBACK_READINGS, type ReadingAnalysis, type StarReading } from '../domain/signals';
import { deleteWeeklyReadings, saveWeeklyReadings } from './weekly-stars.store';

export interface SourcedReading extends StarReading {
  readonly origin: Origin;
}

export interface SeriesUpdate {
  readonly repositoryId: string;
  readonly readings: readonly SourcedReading[];
}

type MetricValues = Omit<StarMetric, 'id' | 'repository_id' | 'recorded_at'>;
type StoredRow = MetricValues & { repository_id: string; day: number };

const COLUMN_TYPES = {
  star_count: 'integer',
  daily_change: 'float8',
  weekly_change: 'integer',
  growth_rate: 'float8',
  is_spike: 'boolean',
  is_breakout: 'boolean',
  is_cold_start: 'boolean',
  is_decline: 'boolean',
  is_held: 'boolean',
  origin: 'text',
} satisfies Record<keyof MetricValues, string>;
const COLUMNS = Object.keys(COLUMN_TYPES) as (keyof MetricValues)[];

/**
 * Stores readings and analyzes the series again from the earliest of them. A reading replaces that of the same day
 * unless the stored one is more trusted. The caller must hold the row locks of the repositories. Returns the signals
 * that the readings fired.
 */
export async function recordReadings(
  sql: Sql,
  updates: readonly SeriesUpdate[],
  thresholds: SignalThresholds,
): Promise<Signal[]> {
  const nonEmpty = updates
    .filter(({ readings }) => readings.length > 0)
    .map((update) => ({ ...update, from: update.readings.reduce((first, { day }) => Math.min(first, day), Infinity) }));
  if (nonEmpty.length === 0) return [];
  const stored = groupBy(await readWithLookback(sql, nonEmpty), (row) => row.repository_id);
  const changed: StoredRow[] = [];
  const activity: NewActivity[] = [];
  const latest: object[] = [];
  const fired: Signal[] = [];

  for (const { repositoryId, readings, from } of nonEmpty) {
    const before = new Map(stored.get(repositoryId)?.map((row) => [row.day, row]));
    const series = mergeReadings(before, readings);
    const originsByDay = new Map(readings.map(({ day, origin }) => [day, origin]));
    let newest: object | undefined;
    for (const [index, analysis] of analyzeReadings(series, thresholds).entries()) {
      const reading = series[index] as SourcedReading;
      const { day } = reading;
      if (day < from) continue;
      const values = toMetricValues(reading, analysis);
      const old = before.get(day);
      if (!old || COLUMNS.some((column) => old[column] !== values[column]))
        changed.push({ repository_id: repositoryId, day, ...values });
      if (!values.is_held)
        newest = {
          id: repositoryId,
          stars: values.star_count,
          weekly: values.weekly_change,
          day,
          is_fresh: originsByDay.get(day) === 'live',
        };
      if (originsByDay.has(day)) fired.push(...analysis.fired);
      for (const type of analysis.newSignals) {
        const metric = toStarMetric({ recorded_at: startOfDay(day), ...values });
        activity.push({
          repositoryId,
          type,
          subject: day,
          occurredAt: metric.recordedAt,
          details: { metric },
          isAnnounced: originsByDay.get(day) === 'live',
        });
      }
    }
    if (newest) latest.push(newest);
  }

  if (changed.length === 0) return fired;
  await upsertMetrics(sql, changed);
  const [held, accepted] = partition(changed, ({ is_held }) => is_held);
  await deleteWeeklyReadings(sql, held);
  await saveWeeklyReadings(sql, accepted);
  await sql.query(
    // Imported or backfilled history never replaces a current count from GitHub.
    `UPDATE repositories r SET weekly_change = weekly, last_reading_at = to_timestamp(day * 86400),
       current_stars = CASE WHEN is_fresh OR last_fetched IS NULL THEN stars ELSE current_stars END
     FROM jsonb_to_recordset($1) AS l(id uuid, stars integer, weekly integer, day bigint, is_fresh boolean) WHERE r.id = l.id`,
    [JSON.stringify(latest)],
  );
  await deleteOutdatedSignals(sql, nonEmpty, activity);
  await addActivity(sql, activity);
  return fired;
}

export function toStarMetric(row: MetricValues & Pick<StarMetric, 'recorded_at'>): PresentedMetric {
  return {
    recordedAt: row.recorded_at.toISOString(),
    starCount: row.star_count,
    dailyChange: row.daily_change,
    weeklyChange: row.weekly_change,
    growthRate: row.growth_rate,
    isSpike: row.is_spike,
    isBreakout: row.is_breakout,
    isColdStart: row.is_cold_start,
    isDecline: row.is_decline,
    isBackfilled: row.origin === 'backfill',
  };
}

interface SeriesStart {
  readonly repositoryId: string;
  readonly from: number;
}

function toStartParameters(starts: readonly SeriesStart[]): [string[], number[]] {
  return [starts.map(({ repositoryId }) => repositoryId), starts.map(({ from }) => from)];
}

function readWithLookback(sql: Sql, starts: readonly SeriesStart[]): Promise<StoredRow[]> {
  const selectMetrics = `SELECT repository_id, (extract(epoch FROM recorded_at) / 86400)::integer AS day, ${COLUMNS.join()}
    FROM star_metrics WHERE repository_id = s.id`;
  return sql.query(
    `SELECT m.* FROM unnest($1::uuid[], $2::bigint[]) AS s(id, day), LATERAL (
       (${selectMetrics} AND recorded_at >= to_timestamp(s.day * 86400)) UNION ALL
       (${selectMetrics} AND recorded_at < to_timestamp(s.day * 86400) ORDER BY recorded_at DESC LIMIT ${MAX_LOOKBACK_READINGS})
     ) m`,
    toStartParameters(starts),
  );
}

function mergeReadings(stored: ReadonlyMap<number, StoredRow>, readings: readonly SourcedReading[]): SourcedReading[] {
  const series = new Map([...stored].map(([day, { star_count: stars, origin }]) => [day, { day, stars, origin }]));
  for (const reading of readings) {
    const existing = series.get(reading.day);
    if (!existing || ORIGINS.indexOf(reading.origin) >= ORIGINS.indexOf(existing.origin))
      series.set(reading.day, reading);
  }
  return [...series.values()].sort((a, b) => a.day - b.day);
}

function toMetricValues({ stars, origin }: SourcedReading, { fired, ...analysis }: ReadingAnalysis): MetricValues {
  return {
    star_count: stars,
    daily_change: analysis.dailyChange,
    weekly_change: analysis.weeklyChange,
    growth_rate: analysis.growthRate,
    is_spike: fired.includes('spike'),
    is_breakout: fired.includes('breakout'),
    is_cold_start: fired.includes('coldStart'),
    is_decline: fired.includes('decline'),
    is_held: analysis.isHeld,
    origin,
  };
}

async function upsertMetrics(sql: Sql, rows: readonly StoredRow[]): Promise<void> {
  await sql.query(
    `INSERT INTO star_metrics (repository_id, recorded_at, ${COLUMNS.join()})
     SELECT repository_id, to_timestamp(day * 86400), ${COLUMNS.join()}
     FROM unnest($1::uuid[], $2::bigint[], ${COLUMNS.map((column, index) => `$${index + 3}::${COLUMN_TYPES[column]}[]`).join()})
       AS r(repository_id, day, ${COLUMNS.join()})
     ON CONFLICT (repository_id, recorded_at) DO UPDATE SET ${COLUMNS.map((column) => `${column} = excluded.${column}`).join()}`,
    (['repository_id', 'day', ...COLUMNS] as const).map((column) => rows.map((row) => row[column])),
  );
}

/** New readings can invalidate a later signal. A signal that has been announced is kept. */
async function deleteOutdatedSignals(
  sql: Sql,
  starts: readonly SeriesStart[],
  current: readonly NewActivity[],
): Promise<void> {
  await sql.query(
    `DELETE FROM activity a USING unnest($1::uuid[], $2::bigint[]) AS s(id, day)
     WHERE a.repository_id = s.id AND a.type = ANY ($4) AND a.subject >= s.day AND NOT a.is_announced
       AND concat_ws(' ', a.repository_id, a.type, a.subject) <> ALL ($3::text[])`,
    [
      ...toStartParameters(starts),
      current.map(({ repositoryId, type, subject }) => `${repositoryId} ${type} ${subject}`),
      SIGNALS,
    ],
  );
}
