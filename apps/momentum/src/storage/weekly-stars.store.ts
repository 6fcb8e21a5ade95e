import { toJsonParameter, type Sql } from '../database/database';
import { ORIGINS, type Origin } from '../database/entities';
import { toWeekNumber } from '../domain/days';

export interface WeeklyStarsRow {
  readonly recorded_at: Date;
  readonly star_count: number;
  readonly origin: Origin;
}

export interface ReadingOfRepository {
  readonly repository_id: string;
  readonly day: number;
  readonly star_count: number;
  readonly origin: Origin;
}

/** Each week keeps one reading: the latest of those from the most trusted origin. */
export async function saveWeeklyReadings(sql: Sql, readings: readonly ReadingOfRepository[]): Promise<void> {
  const best = new Map<string, ReadingOfRepository & { week: number }>();
  for (const { repository_id, day, star_count, origin } of readings) {
    const week = toWeekNumber(day);
    const key = `${repository_id} ${week}`;
    const other = best.get(key);
    if (!other || (ORIGINS.indexOf(origin) - ORIGINS.indexOf(other.origin) || day - other.day) >= 0)
      best.set(key, { repository_id, week, day, star_count, origin });
  }
  if (best.size === 0) return;
  await sql.query(
    `INSERT INTO weekly_star_metrics AS w SELECT repository_id, week, to_timestamp(day * 86400), star_count, origin
     FROM jsonb_to_recordset($1) AS r(repository_id uuid, week integer, day bigint, star_count integer, origin text)
     ON CONFLICT (repository_id, week) DO UPDATE SET (recorded_at, star_count, origin) = (excluded.recorded_at, excluded.star_count, excluded.origin)
     WHERE (array_position($2::text[], excluded.origin), excluded.recorded_at) >= (array_position($2::text[], w.origin), w.recorded_at)`,
    [toJsonParameter([...best.values()]), ORIGINS],
  );
}

/** For readings that have turned out to be glitches. */
export async function deleteWeeklyReadings(sql: Sql, readings: readonly ReadingOfRepository[]): Promise<void> {
  if (readings.length === 0) return;
  await sql.query(
    `DELETE FROM weekly_star_metrics w USING unnest($1::uuid[], $2::bigint[]) AS r(id, day)
     WHERE repository_id = r.id AND recorded_at = to_timestamp(day * 86400)`,
    [readings.map(({ repository_id }) => repository_id), readings.map(({ day }) => day)],
  );
}

/** Oldest first. */
export function listWeeklyReadings(sql: Sql, repositoryId: string): Promise<WeeklyStarsRow[]> {
  return sql.query('SELECT * FROM weekly_star_metrics WHERE repository_id = $1 ORDER BY week', [repositoryId]);
}
