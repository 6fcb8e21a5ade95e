import type { Page, StarredPage, StarredRepoQuery } from '@crowsnest/contracts';
import { toJsonParameter, type Sql } from '../database/database';
import { User } from '../database/entities';
import { readPage } from '../database/paging';
import { getFreshness, LIST_TTL_MS } from '../domain/freshness';
import type { Star } from '../github/listing-api';
import { lockUser } from '../users/users.store';

export interface FetchedStars {
  readonly stars: readonly Star[];
  readonly isComplete: boolean;
}

interface StarredRow {
  github_repo_id: number;
  full_name: string;
  description: string | null;
  language: string | null;
  stars: number;
  starred_at: Date;
  is_tracked: boolean;
  last_sync: Date;
}

export async function replaceStarred(
  sql: Sql,
  user_id: string,
  login: string,
  { stars, isComplete }: FetchedStars,
  now: Date,
): Promise<void> {
  const rows = stars.map(({ starred_at, repo: { id, full_name, description, language, stargazers_count } }) => ({
    user_id,
    github_repo_id: id,
    full_name,
    description,
    language,
    stars: stargazers_count,
    starred_at,
  }));
  await lockUser(sql, user_id, now);
  await sql.update(User, { id: user_id }, { stars_login: login, last_sync: now, has_all_stars: isComplete });
  await sql.query('DELETE FROM starred_repos WHERE user_id = $1', [user_id]);
  await sql.query('INSERT INTO starred_repos SELECT * FROM jsonb_populate_recordset(NULL::starred_repos, $1)', [
    toJsonParameter(rows),
  ]);
}

/** Newest star first. */
export async function listStarred(sql: Sql, query: StarredRepoQuery, now: Date): Promise<StarredPage> {
  const select = `SELECT s.*, last_sync, github_repo_id IN (SELECT github_repo_id FROM radar_repos) AS is_tracked,
    extract(epoch FROM starred_at) AS rank, github_repo_id::text AS tie FROM starred_repos s JOIN users ON users.id = user_id
    WHERE NOT EXISTS (
      SELECT FROM unnest($1::text[]) AS word WHERE strpos(lower(concat_ws(' ', full_name, description, language)), lower(word)) = 0
    )`;
  const [summary] = await sql.query<[Omit<StarredPage, keyof Page<unknown>>]>(
    'SELECT count(*) AS "fetchedCount", NOT EXISTS (SELECT FROM users WHERE NOT has_all_stars) AS "isComplete" FROM starred_repos',
  );
  const page = await readPage(
    sql,
    { name: 'starred', select, parameters: [query.search?.split(/\s+/) ?? []], isDescending: true },
    query,
    (row: StarredRow) => ({
      githubRepoId: row.github_repo_id,
      fullName: row.full_name,
      description: row.description,
      language: row.language,
      currentStars: row.stars,
      starredAt: row.starred_at.toISOString(),
      isTracked: row.is_tracked,
      ...getFreshness(row.last_sync, LIST_TTL_MS, now),
    }),
  );
  return { ...page, ...summary };
}
