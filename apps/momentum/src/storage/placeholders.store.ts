import type { SignalThresholds } from '@crowsnest/settings';
import type { Sql } from '../database/database';
import { Repository, StarMetric } from '../database/entities';
import { toDayNumber } from '../domain/days';
import { recordReadings } from './star-metrics.store';
import { listWeeklyReadings, saveWeeklyReadings } from './weekly-stars.store';

/**
 * Moves history that was imported under these names to the real repositories, which are given by their row ids. The
 * caller must hold the row locks of those.
 */
export async function mergePlaceholders(
  sql: Sql,
  targets: readonly (readonly [name: string, repositoryId: string])[],
  thresholds: SignalThresholds,
): Promise<void> {
  const idsByName = new Map(targets.map(([name, repositoryId]) => [name.toLowerCase(), repositoryId]));
  const placeholders = await sql.query<Repository[]>(
    'SELECT * FROM repositories WHERE github_id < 0 AND lower(full_name) = ANY ($1) ORDER BY id FOR UPDATE',
    [[...idsByName.keys()]],
  );
  for (const { id, github_id, full_name } of placeholders) {
    const repositoryId = String(idsByName.get(full_name.toLowerCase()));
    await saveWeeklyReadings(
      sql,
      (await listWeeklyReadings(sql, id)).map((row) => ({
        ...row,
        repository_id: repositoryId,
        day: toDayNumber(row.recorded_at),
      })),
    );
    const rows = await sql.findBy(StarMetric, { repository_id: id });
    const readings = rows.map(({ recorded_at, star_count: stars, origin }) => ({
      day: toDayNumber(recorded_at),
      stars,
      origin,
    }));
    await recordReadings(sql, [{ repositoryId, readings }], thresholds);
    await sql.delete(Repository, { id });
    await sql.update(Repository, { id: repositoryId }, { is_imported: true });
    await sql.query('INSERT INTO former_repository_ids VALUES ($1, $2)', [github_id, repositoryId]);
  }
}
