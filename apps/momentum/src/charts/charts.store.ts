import { ApiError, type Caller, type Page, type PageQuery, type StarChart } from '@crowsnest/contracts';
import { uniq } from 'es-toolkit';
import type { Sql } from '../database/database';
import type { Repository } from '../database/entities';
import { readPage } from '../database/paging';
import { toDayNumber } from '../domain/days';
import type { StarReading } from '../domain/signals';
import { IS_PUBLIC } from '../storage/repositories.store';
import type { ChartLine } from './render-chart';

interface ChartRow {
  id: string;
  created_by: string;
  created_at: Date;
  repos: StarChart['repos'];
}

const SELECT_CHARTS = `SELECT *, extract(epoch FROM created_at) AS rank, id AS tie, ARRAY(
    SELECT jsonb_build_object('githubRepoId', github_id, 'fullName', full_name)
    FROM star_chart_repos JOIN repositories ON id = repository_id WHERE chart_id = c.id ORDER BY position
  ) AS repos FROM star_charts c`;

/** Row-level security limits a member to their own. */
export function listCharts(sql: Sql, query: PageQuery): Promise<Page<StarChart>> {
  return readPage(sql, { name: 'charts', select: SELECT_CHARTS, parameters: [] }, query, toChart);
}

export async function getChart(sql: Sql, id: string): Promise<StarChart> {
  const [row] = /^[\da-f]{32}$/.test(id) ? await sql.query<ChartRow[]>(`${SELECT_CHARTS} WHERE id = $1`, [id]) : [];
  if (!row) throw new ApiError('not-found', 'You have no chart with this id.');
  return toChart(row);
}

export async function countCharts(sql: Sql, userId: string): Promise<number> {
  const [{ count }] = await sql.query<[{ count: number }]>('SELECT count(*) FROM star_charts WHERE user_id = $1', [
    userId,
  ]);
  return count;
}

export async function insertChart(
  sql: Sql,
  id: string,
  repositoryIds: readonly string[],
  caller: Caller,
  now: Date,
): Promise<void> {
  await sql.query('INSERT INTO star_charts VALUES ($1, $2, $3, $4)', [id, caller.id, caller.login, now]);
  await sql.query('INSERT INTO star_chart_repos SELECT $1, * FROM unnest($2::uuid[]) WITH ORDINALITY', [
    id,
    uniq(repositoryIds),
  ]);
}

export async function deleteChart(sql: Sql, id: string): Promise<void> {
  await sql.query('DELETE FROM star_charts WHERE id = $1', [id]);
}

/** Returns the lines of those of its repositories that are public, or undefined if there is no such chart. */
export async function findChartLines(sql: Sql, id: string): Promise<ChartLine[] | undefined> {
  if ((await sql.query<unknown[]>('SELECT FROM star_charts WHERE id = $1', [id])).length === 0) return undefined;
  const rows = await sql.query<(Repository & { readings: StarReading[] })[]>(
    `SELECT full_name, repo_created_at, ARRAY(
       SELECT DISTINCT ON (recorded_at) jsonb_build_object('day', (extract(epoch FROM recorded_at) / 86400)::integer, 'stars', star_count)
       FROM (
         SELECT recorded_at, star_count, 1 AS preference FROM star_metrics WHERE repository_id = r.id AND NOT is_held
         UNION ALL SELECT recorded_at, star_count, 2 FROM weekly_star_metrics WHERE repository_id = r.id
       ) counts ORDER BY recorded_at, preference
     ) AS readings
     FROM star_chart_repos JOIN repositories r ON id = repository_id WHERE chart_id = $1 AND ${IS_PUBLIC} ORDER BY position`,
    [id],
  );
  return rows.map(({ full_name, repo_created_at, readings }) => ({
    name: full_name,
    createdDay: repo_created_at ? toDayNumber(repo_created_at) : undefined,
    readings,
  }));
}

function toChart({ id, repos, created_by, created_at }: ChartRow): StarChart {
  return { id, repos, createdAt: created_at.toISOString(), createdBy: created_by };
}
