import type { Sql } from '../database/database';
import { IS_TRACKED } from '../storage/repositories.store';

export const DAILY_METRIC_TABLES = ['star_metrics', 'issue_metrics'] as const;

export async function deleteExpiredCache(sql: Sql, expiredBefore: Date): Promise<void> {
  await sql.query('DELETE FROM repo_cache WHERE expires_at < $1', [expiredBefore]);
}

export async function listRepositoryIds(sql: Sql): Promise<string[]> {
  const rows = await sql.query<{ id: string }[]>('SELECT id FROM repositories ORDER BY id');
  return rows.map(({ id }) => id);
}

export async function markTrackedAsWanted(sql: Sql, ids: readonly string[], now: Date): Promise<void> {
  await sql.query(`UPDATE repositories SET last_wanted_at = $2 WHERE id = ANY ($1) AND ${IS_TRACKED}`, [ids, now]);
}

export async function deleteOldMetrics(
  sql: Sql,
  table: (typeof DAILY_METRIC_TABLES)[number],
  ids: readonly string[],
  before: Date,
): Promise<void> {
  await sql.query(`DELETE FROM ${table} WHERE repository_id = ANY ($1) AND recorded_at < $2`, [ids, before]);
}

/** The activity of releases is kept, as the releases are. */
export async function deleteOldActivity(sql: Sql, ids: readonly string[], before: Date): Promise<void> {
  await sql.query("DELETE FROM activity WHERE repository_id = ANY ($1) AND occurred_at < $2 AND type <> 'release'", [
    ids,
    before,
  ]);
}

export async function deleteUnwantedRepositories(sql: Sql, ids: readonly string[], unwantedSince: Date): Promise<void> {
  await sql.query(`DELETE FROM repositories WHERE id = ANY ($1) AND last_wanted_at < $2 AND NOT ${IS_TRACKED}`, [
    ids,
    unwantedSince,
  ]);
}
