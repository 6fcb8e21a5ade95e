import type { Sql } from '../database/database';
import { lockRepositories } from '../storage/repositories.store';

/** Locks the repository that most recently had each name on GitHub. An unknown name gets a placeholder. */
export async function lockOrCreateByName(sql: Sql, names: readonly string[], now: Date): Promise<Map<string, string>> {
  await sql.query(
    `INSERT INTO repositories (owner, name, created_at, last_wanted_at)
     SELECT split_part(given, '/', 1), split_part(given, '/', 2), $2, $2 FROM unnest($1::text[]) AS given
     WHERE NOT EXISTS (SELECT FROM repositories WHERE lower(full_name) = lower(given)) ORDER BY lower(given) ON CONFLICT DO NOTHING`,
    [names, now],
  );
  const found = await sql.query<{ id: string; name: string }[]>(
    `SELECT DISTINCT ON (lower(full_name)) id, lower(full_name) AS name FROM repositories
     WHERE lower(full_name) = ANY ($1) ORDER BY lower(full_name), last_fetched DESC NULLS LAST`,
    [names.map((name) => name.toLowerCase())],
  );
  const ids = found.map(({ id }) => id);
  if ((await lockRepositories(sql, ids)).length < names.length) {
    // A placeholder has just been merged into its real repository, so look the names up again.
    return lockOrCreateByName(sql, names, now);
  }
  await sql.query('UPDATE repositories SET last_wanted_at = $2 WHERE id = ANY ($1)', [ids, now]);
  return new Map(found.map(({ id, name }) => [name, id]));
}
