/** A radar with a source remembers what has been on it, so that a newcomer is announced once, and what is hidden. */
import type { HiddenRepo, Page, PageQuery } from '@crowsnest/contracts';
import type { Sql } from '../database/database';
import type { Repository } from '../database/entities';
import { readPage } from '../database/paging';

/** Returns the ids of the new rows, by GitHub's id of the repository. */
export async function markEntriesSeen(sql: Sql, radarId: string): Promise<Map<number, number>> {
  const added = await sql.query<{ id: number; github_repo_id: number }[]>(
    `INSERT INTO radar_seen_repos (radar_id, github_repo_id, full_name)
     SELECT radar_id, github_id, full_name FROM radar_repos JOIN repositories ON github_id = github_repo_id WHERE radar_id = $1
     ON CONFLICT DO NOTHING RETURNING id, github_repo_id`,
    [radarId],
  );
  return new Map(added.map(({ id, github_repo_id }) => [github_repo_id, id]));
}

/** Hides a repository only if the radar's source lists it, and so would choose it again. */
export async function hideCandidate(
  sql: Sql,
  radarId: string,
  { github_id, full_name }: Repository,
  now: Date,
): Promise<void> {
  await sql.query(
    `INSERT INTO radar_seen_repos (radar_id, github_repo_id, full_name, hidden_at)
     SELECT radar_id, github_repo_id, $3, $4 FROM radar_sources JOIN radar_candidates ON source_id = id
     WHERE radar_id = $1 AND github_repo_id = $2
     ON CONFLICT (radar_id, github_repo_id) DO UPDATE SET (full_name, hidden_at) = ($3, $4)`,
    [radarId, github_id, full_name, now],
  );
}

/** Returns false if it was not hidden. */
export async function unhide(sql: Sql, radarId: string, repoId: number): Promise<boolean> {
  const [, count] = await sql.query<[unknown, number]>(
    'UPDATE radar_seen_repos SET hidden_at = NULL WHERE radar_id = $1 AND github_repo_id = $2 AND hidden_at IS NOT NULL',
    [radarId, repoId],
  );
  return count > 0;
}

/** The one that was hidden last comes first. */
export function listHidden(sql: Sql, radarId: string, query: PageQuery): Promise<Page<HiddenRepo>> {
  const select = `SELECT *, extract(epoch FROM hidden_at) AS rank, id::text AS tie FROM radar_seen_repos
    WHERE radar_id = $1 AND hidden_at IS NOT NULL`;
  return readPage(
    sql,
    { name: 'hidden repos', select, parameters: [radarId], isDescending: true },
    query,
    (row: { github_repo_id: number; full_name: string; hidden_at: Date }) => ({
      githubRepoId: row.github_repo_id,
      fullName: row.full_name,
      hiddenAt: row.hidden_at.toISOString(),
    }),
  );
}
