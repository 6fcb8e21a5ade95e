import {
  ApiError,
  CONTENT_LIMITS,
  type Page,
  type RepositoryQuery,
  type TrackedRepository,
} from '@crowsnest/contracts';
import type { SignalThresholds } from '@crowsnest/settings';
import { toJsonParameter, type Sql } from '../database/database';
import { Repository, type RepoCache } from '../database/entities';
import { readPage } from '../database/paging';
import { toDayNumber } from '../domain/days';
import { DETAIL_TTL_MS, getFirstCurrentDay, getFreshness, LIST_TTL_MS } from '../domain/freshness';
import { repoSchema, type FetchedRepo } from '../github/schemas';

/** An SQL condition on a row of `repositories`: it is on a radar or in a chart, and so is synced. */
export const IS_TRACKED = `(EXISTS (SELECT FROM radar_repos WHERE github_repo_id = github_id)
  OR EXISTS (SELECT FROM star_chart_repos WHERE repository_id = repositories.id))`;

/** An SQL condition on a row of `repositories`: it may be shown to people who have not signed in. */
export const IS_PUBLIC = '(github_id > 0 AND NOT is_private AND NOT is_unreachable)';

export function isHostedId(id: number): boolean {
  return id > CONTENT_LIMITS.idFloor;
}

/** Under row-level security, a private repository is not found. An imported name's id also works after its merge. */
export async function getRepository(sql: Sql, idText: string): Promise<Repository> {
  const [repository] = /^-?\d{1,16}$/.test(idText)
    ? await sql.query<Repository[]>(
        `SELECT * FROM repositories WHERE github_id = $1
         UNION ALL SELECT r.* FROM former_repository_ids JOIN repositories r ON id = repository_id WHERE former_id = $1`,
        [idText],
      )
    : [];
  if (!repository) throw new ApiError('not-found', 'No repository with this id is tracked or imported.');
  return repository;
}

/** Locks rows in id order, so that two writers cannot deadlock. */
export function lockRepositories(sql: Sql, ids: readonly string[]): Promise<Repository[]> {
  return sql.query('SELECT * FROM repositories WHERE id = ANY ($1) ORDER BY id FOR UPDATE', [ids]);
}

/** Locks those that are stored, in the same order as `lockRepositories`. */
export function lockByGithubIds(sql: Sql, githubIds: readonly number[]): Promise<Repository[]> {
  return sql.query('SELECT * FROM repositories WHERE github_id = ANY ($1) ORDER BY id FOR UPDATE', [githubIds]);
}

/** A cache entry that cannot be parsed counts as a miss. */
export function toFetchedRepo(entry: RepoCache | null | undefined): FetchedRepo | undefined {
  const repo = repoSchema.safeParse(entry?.cached_data).data;
  return repo && { repo, etag: entry?.etag ?? undefined };
}

/**
 * Stores and caches the details that were fetched at `now`, unless newer ones are stored. A star count that looks like
 * a glitch is ignored here, and judged with the daily snapshot.
 */
export async function saveDetails(
  sql: Sql,
  fetched: readonly FetchedRepo[],
  now: Date,
  { glitch }: SignalThresholds,
): Promise<void> {
  if (fetched.length === 0) return;
  await sql.query(
    `WITH fetched AS (
       SELECT DISTINCT ON (f.repo -> 'id') f.repo, f.etag, g.* FROM jsonb_to_recordset($1) AS f(repo jsonb, etag text), jsonb_to_record(f.repo)
         AS g(id bigint, node_id text, full_name text, description text, language text, private boolean, archived boolean, stargazers_count integer, created_at timestamptz)
     ), cached AS (
       INSERT INTO repo_cache SELECT id, repo, etag, $2, $3 FROM fetched
       ON CONFLICT (github_repo_id) DO UPDATE SET (cached_data, etag, fetched_at, expires_at) = (excluded.cached_data, excluded.etag, $2, $3)
       WHERE repo_cache.fetched_at <= $2
     ), unstarred AS (
       DELETE FROM starred_repos WHERE github_repo_id IN (SELECT id FROM fetched WHERE private)
     ), withdrawn AS (
       DELETE FROM candidate_repos WHERE github_id IN (SELECT id FROM fetched WHERE private)
     )
     INSERT INTO repositories AS r (github_id, node_id, owner, name, description, language, is_private, is_archived, repo_created_at, current_stars, last_fetched, created_at, last_wanted_at)
     SELECT id, node_id, split_part(full_name, '/', 1), split_part(full_name, '/', 2), description, language, private, coalesce(archived, false), created_at, stargazers_count, $2, $2, $2 FROM fetched
     ON CONFLICT (github_id) DO UPDATE SET (node_id, owner, name, description, language, is_private, is_archived, repo_created_at, is_unreachable, last_fetched) =
       (excluded.node_id, excluded.owner, excluded.name, excluded.description, excluded.language, excluded.is_private, excluded.is_archived, excluded.repo_created_at, false, $2),
       current_stars = CASE WHEN r.current_stars - excluded.current_stars >= greatest($4::float8, r.current_stars * $5::float8 / 100)
         THEN r.current_stars ELSE excluded.current_stars END
     WHERE r.last_fetched IS NULL OR r.last_fetched <= $2`,
    [toJsonParameter(fetched), now, new Date(now.getTime() + DETAIL_TTL_MS), glitch.loss, glitch.percent],
  );
}

/**
 * Prepares repositories for being put on a radar or in a chart. Call it before that, while they may still be untracked.
 * Nobody is notified of what happened while they were.
 */
export async function resumeTracking(sql: Sql, ids: readonly string[], now: Date): Promise<void> {
  await sql.query(
    `UPDATE repositories SET releases_mark = NULL, stall = NULL, stall_state = NULL
     WHERE id = ANY ($1) AND next_sync_at <= $2 AND NOT ${IS_TRACKED}`,
    [ids, now],
  );
  await sql.query('UPDATE repositories SET last_wanted_at = $2 WHERE id = ANY ($1)', [ids, now]);
}

const IS_ON_OWN_RADAR = 'github_id IN (SELECT github_repo_id FROM radar_repos)';
const SCOPES = { all: 'true', mine: `(is_imported OR ${IS_ON_OWN_RADAR})`, radars: IS_ON_OWN_RADAR };

function getRank(sort: RepositoryQuery['sort'], now: Date): string {
  if (sort !== 'weeklyChange') return sort === 'fullName' ? '0' : 'current_stars';
  const isCurrent = `last_reading_at >= to_timestamp(${getFirstCurrentDay(now)}::bigint * 86400)`;
  return `coalesce(weekly_change - CASE WHEN ${isCurrent} THEN 0 ELSE 1e10 END, -1e12)`;
}

export function listRepositories(sql: Sql, query: RepositoryQuery, now: Date): Promise<Page<TrackedRepository>> {
  const { repo, search, scope, sort } = query;
  const conditions = [
    ...(repo ? [['lower(full_name) = lower(?)', repo] as const] : []),
    ...(search?.split(/\s+/) ?? []).map((word) => ['strpos(lower(full_name), lower(?)) > 0', word] as const),
  ];
  const where = [
    SCOPES[scope],
    ...conditions.map(([condition], index) => condition.replace('?', () => `$${index + 1}`)),
  ].join(' AND ');
  const select = `SELECT *, ${getRank(sort, now)} AS rank, lower(full_name) || ' ' || github_id AS tie FROM repositories WHERE ${where}`;
  const list = {
    name: `repositories by ${sort}`,
    select,
    parameters: conditions.map(([, value]) => value),
    isDescending: sort !== 'fullName',
  };
  return readPage(sql, list, query, (row: Repository) => toTrackedRepository(row, LIST_TTL_MS, now));
}

export function toTrackedRepository(row: Repository, ttlMs: number, now: Date): TrackedRepository {
  return {
    githubRepoId: row.github_id,
    fullName: row.full_name,
    owner: row.owner,
    name: row.name,
    description: row.description,
    language: row.language,
    isPrivate: row.is_private,
    isHosted: isHostedId(row.github_id),
    currentStars: row.current_stars,
    weeklyChange: row.weekly_change,
    lastReadingAt: row.last_reading_at?.toISOString() ?? null,
    isReadingCurrent: row.last_reading_at !== null && toDayNumber(row.last_reading_at) >= getFirstCurrentDay(now),
    repoCreatedAt: row.repo_created_at?.toISOString() ?? null,
    isArchived: row.is_archived,
    stall: row.stall,
    syncState: row.sync_state,
    syncError: row.sync_error,
    // A hosted repository is always current, because events update it.
    ...getFreshness(isHostedId(row.github_id) ? now : row.last_fetched, ttlMs, now),
  };
}
