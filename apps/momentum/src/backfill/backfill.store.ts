import { CONTENT_LIMITS } from '@crowsnest/contracts';
import { MINUTE_MS } from '@crowsnest/utils';
import type { Sql } from '../database/database';
import { Repository } from '../database/entities';
import { toDayNumber } from '../domain/days';
import type { StarReading } from '../domain/signals';
import { keepLatestDays } from '../domain/stall';
import type { BackfillPosition } from '../domain/weekly-history';
import { IS_TRACKED, lockRepositories } from '../storage/repositories.store';
import { updateStalls } from '../storage/stalls.store';
import { saveWeeklyReadings } from '../storage/weekly-stars.store';

/** After this time, a claim's replica is assumed to have died. */
const CLAIM_MS = 10 * MINUTE_MS;

/** Claims a tracked repository whose past has not been read yet. Its count and name must have been synced. */
export async function claimBackfill(sql: Sql, now: Date): Promise<Repository | undefined> {
  const [due] = await sql.query<Repository[]>(
    `SELECT * FROM repositories WHERE github_id > 0 AND github_id <= ${CONTENT_LIMITS.idFloor} AND backfill_at <= $1 AND sync_state = 'synced' AND next_sync_at > $1
       AND ${IS_TRACKED} ORDER BY backfill_at LIMIT 1 FOR UPDATE SKIP LOCKED`,
    [now],
  );
  if (due) await scheduleBackfill(sql, due.id, new Date(now.getTime() + CLAIM_MS));
  return due;
}

/** Null means that nothing is left to read. */
export async function scheduleBackfill(sql: Sql, id: string, backfill_at: Date | null): Promise<void> {
  await sql.update(Repository, { id }, { backfill_at });
}

export async function saveBackfilledWeeks(
  sql: Sql,
  id: string,
  readings: readonly StarReading[],
  position: BackfillPosition | null,
): Promise<void> {
  const { affected } = await sql.update(Repository, { id }, { backfill_position: position, has_all_weeks: !position });
  if (!affected) return;
  await saveWeeklyReadings(
    sql,
    readings.map(({ day, stars }) => ({ repository_id: id, day, star_count: stars, origin: 'backfill' })),
  );
}

export async function saveClosingDays(sql: Sql, id: string, days: readonly number[], now: Date): Promise<void> {
  const [repository] = await lockRepositories(sql, [id]);
  if (!repository) return;
  const closing_days = keepLatestDays([...repository.closing_days, ...days]);
  await sql.update(Repository, { id }, { closing_days, closings_read_day: toDayNumber(now) });
  await updateStalls(sql, [id], now);
}
