import type { Sql } from '../database/database';
import type { Repository } from '../database/entities';
import type { StarReading } from '../domain/signals';
import { lockRepositories } from '../storage/repositories.store';
import { saveWeeklyReadings } from '../storage/weekly-stars.store';

export type LockedRepository = Pick<Repository, 'id' | 'github_id' | 'full_name'>;

/** Locks the repository that most recently had each name on GitHub. An unknown name gets a placeholder. */
export async function lockOrCreateByName(
  sql: Sql,
  names: readonly string[],
  now: Date,
): Promise<Map<string, LockedRepository>> {
  await sql.query(
    `INSERT INTO repositories (owner, name, created_at, last_wanted_at)
     SELECT split_part(given, '/', 1), split_part(given, '/', 2), $2, $2 FROM unnest($1::text[]) AS given
     WHERE NOT EXISTS (SELECT FROM repositories WHERE lower(full_name) = lower(given)) ORDER BY lower(given) ON CONFLICT DO NOTHING`,
    [names, now],
  );
  const found = await sql.query<LockedRepository[]>(
    `SELECT DISTINCT ON (lower(full_name)) id, github_id, full_name FROM repositories
     WHERE lower(full_name) = ANY ($1) ORDER BY lower(full_name), last_fetched DESC NULLS LAST`,
    [names.map((name) => name.toLowerCase())],
  );
  const ids = found.map(({ id }) => id);
  if ((await lockRepositories(sql, ids)).length < names.length) {
    // A placeholder has just been merged into its real repository, so look the names up again.
    return lockOrCreateByName(sql, names, now);
  }
  await sql.query('UPDATE repositories SET last_wanted_at = $2, is_imported = true WHERE id = ANY ($1)', [ids, now]);
  return new Map(found.map((repository) => [repository.full_name.toLowerCase(), repository]));
}

/** Of readings that are older than the retention period, one a week is kept. */
export async function saveOlderReadings(
  sql: Sql,
  histories: readonly { repositoryId: string; readings: readonly StarReading[] }[],
): Promise<void> {
  const byRepository = histories.map(({ repositoryId, readings }) =>
    readings.map(({ day, stars }) => ({
      repository_id: repositoryId,
      day,
      star_count: stars,
      origin: 'import' as const,
    })),
  );
  const latest = byRepository.flatMap((readings) => readings.slice(-1));
  if (latest.length === 0) return;
  await saveWeeklyReadings(sql, byRepository.flat());
  await sql.query(
    `UPDATE repositories SET (current_stars, last_reading_at, weekly_change) = (star_count, to_timestamp(day * 86400), NULL)
     FROM jsonb_to_recordset($1) AS l(repository_id uuid, day bigint, star_count integer)
     WHERE id = repository_id AND github_id < 0 AND coalesce(last_reading_at <= to_timestamp(day * 86400), true)`,
    [JSON.stringify(latest)],
  );
}
