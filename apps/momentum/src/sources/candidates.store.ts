/** Candidates are shared by all sources that list them. They have only star counts, and are not tracked. */
import type { Momentum } from '@crowsnest/contracts';
import type { SignalThresholds } from '@crowsnest/settings';
import { keyBy, sortBy } from 'es-toolkit';
import { toJsonParameter, type Sql } from '../database/database';
import { startOfDay, toDayNumber } from '../domain/days';
import { getFirstCurrentDay } from '../domain/freshness';
import { computeMomentum, MOMENTUM_DAYS, prependCreation } from '../domain/momentum';
import type { Candidate } from '../domain/radar-filling';
import { WEEK_DAYS, type StarReading } from '../domain/signals';
import type { Listing } from '../github/listing-api';
import type { GithubRepo } from '../github/schemas';
import { IS_PUBLIC } from '../storage/repositories.store';
import type { SourceRow } from './sources.store';

export interface CandidateRow {
  readonly github_id: number;
  readonly details: GithubRepo;
  readonly fetched_at: Date;
  /** Star counts, by day number. */
  readonly counts: Readonly<Record<number, number>>;
  readonly momentum: Momentum | null;
  /** `unavailable` means that GitHub has given no past. */
  readonly history: 'unread' | 'read' | 'unavailable';
}

/** As many days as a new entry's chart shows by default. */
export const CANDIDATE_DAYS = 90;

/** The candidates of the row `radar_sources` whose past can be read, because they were in its last listing. */
export const UNREAD_CANDIDATES = `radar_candidates JOIN candidate_repos ON github_id = github_repo_id
  WHERE source_id = radar_sources.id AND history = 'unread' AND fetched_at >= listed_at`;

export function toReadings(counts: CandidateRow['counts']): StarReading[] {
  return sortBy(
    Object.entries(counts).map(([day, stars]) => ({ day: Number(day), stars })),
    ['day'],
  );
}

/** Locks rows in id order, so that two writers cannot deadlock. */
export function lockCandidates(sql: Sql, ids: readonly number[]): Promise<CandidateRow[]> {
  return sql.query('SELECT * FROM candidate_repos WHERE github_id = ANY ($1) ORDER BY github_id FOR UPDATE', [ids]);
}

/** Stores today's counts. The day's first is kept, so that counts stay a day apart. */
export async function saveListedRepos(
  sql: Sql,
  repos: readonly GithubRepo[],
  now: Date,
  thresholds: SignalThresholds,
): Promise<void> {
  const today = toDayNumber(now);
  const stored = keyBy(
    await lockCandidates(
      sql,
      repos.map(({ id }) => id),
    ),
    ({ github_id }) => github_id,
  );
  const rows = repos.map((details) => {
    const known = stored[details.id];
    const isFollowed = known && toDayNumber(known.fetched_at) >= today - WEEK_DAYS;
    const hasNoStars = details.stargazers_count === 0;
    return {
      github_id: details.id,
      details,
      fetched_at: now,
      counts: { ...(hasNoStars && !known && { [today - 1]: 0 }), [today]: details.stargazers_count, ...known?.counts },
      history: isFollowed ? known.history : hasNoStars ? 'unavailable' : 'unread',
    } as const;
  });
  await upsertCandidates(sql, rows, thresholds);
}

/** An empty history means that GitHub has none. */
export async function saveHistories(
  sql: Sql,
  histories: ReadonlyMap<number, readonly StarReading[]>,
  thresholds: SignalThresholds,
): Promise<void> {
  const rows = (await lockCandidates(sql, [...histories.keys()])).map((row) => {
    const readings = histories.get(row.github_id) ?? [];
    return { ...withReadings(row, readings), history: readings.length > 0 ? 'read' : 'unavailable' } as const;
  });
  await upsertCandidates(sql, rows, thresholds);
}

/**
 * Replaces a source's candidates. If the listing may have missed some, the radar's entries stay candidates, with the
 * counts from their own syncs. If GitHub calls it incomplete, so do all that were listed in the last days.
 */
export async function replaceCandidates(
  sql: Sql,
  { id, radar_id }: SourceRow,
  { repos, coverage }: Listing,
  now: Date,
  thresholds: SignalThresholds,
): Promise<void> {
  const listedIds = repos.map((repo) => repo.id);
  const missingEntries = await sql.query<{ github_id: number; readings: StarReading[] }[]>(
    `SELECT github_id, ARRAY(
       SELECT jsonb_build_object('day', (extract(epoch FROM recorded_at) / 86400)::integer, 'stars', star_count)
       FROM star_metrics WHERE repository_id = r.id ORDER BY recorded_at DESC LIMIT ${MOMENTUM_DAYS}
     ) AS readings
     FROM radar_repos JOIN radar_candidates USING (github_repo_id) JOIN repositories r ON github_id = github_repo_id
     WHERE $4 AND radar_id = $1 AND source_id = $2 AND github_id <> ALL ($3) AND ${IS_PUBLIC}`,
    [radar_id, id, listedIds, coverage !== 'complete'],
  );
  const readingsById = new Map(missingEntries.map(({ github_id, readings }) => [github_id, readings]));
  const kept = await lockCandidates(sql, [...readingsById.keys()]);
  await upsertCandidates(
    sql,
    kept.map((row) => withReadings(row, readingsById.get(row.github_id) ?? [])),
    thresholds,
  );

  await sql.query(
    `DELETE FROM radar_candidates WHERE source_id = $1 AND github_repo_id <> ALL ($2)
       AND NOT ($3 AND EXISTS (SELECT FROM candidate_repos WHERE github_id = github_repo_id AND fetched_at >= $4))`,
    [id, [...listedIds, ...readingsById.keys()], coverage === 'incomplete', startOfDay(getFirstCurrentDay(now))],
  );
  await sql.query('INSERT INTO radar_candidates SELECT $1, unnest($2::bigint[]) ON CONFLICT DO NOTHING', [
    id,
    listedIds,
  ]);
}

/** Those with the most stars for their age come first, because the rate limit may not allow reading all at once. */
export async function listUnread(sql: Sql, sourceId: string, limit: number, now: Date): Promise<GithubRepo[]> {
  const rows = await sql.query<Pick<CandidateRow, 'details'>[]>(
    `SELECT details FROM radar_sources, ${UNREAD_CANDIDATES} AND radar_sources.id = $1
     ORDER BY (details ->> 'stargazers_count')::float8
       / greatest(86400, extract(epoch FROM $2::timestamptz - (details ->> 'created_at')::timestamptz)) DESC
     LIMIT ${limit}`,
    [sourceId, now],
  );
  return rows.map(({ details }) => details);
}

/** Lists a source's candidates, except those that the radar's owner has hidden. */
export function listCandidates(sql: Sql, { id, radar_id }: SourceRow): Promise<Candidate[]> {
  return sql.query(
    `SELECT github_id, (details ->> 'stargazers_count')::integer AS stars, momentum
     FROM radar_candidates JOIN candidate_repos c ON github_id = github_repo_id WHERE source_id = $1 AND NOT EXISTS (
       SELECT FROM radar_seen_repos WHERE radar_id = $2 AND github_repo_id = c.github_id AND hidden_at IS NOT NULL
     )`,
    [id, radar_id],
  );
}

/** A candidate that returns within a week goes on with its counts. */
export async function deleteUnusedCandidates(sql: Sql, now: Date): Promise<void> {
  await sql.query(
    'DELETE FROM candidate_repos WHERE fetched_at < $1 AND NOT EXISTS (SELECT FROM radar_candidates WHERE github_repo_id = github_id)',
    [startOfDay(toDayNumber(now) - WEEK_DAYS)],
  );
}

function withReadings(row: CandidateRow, readings: readonly StarReading[]): CandidateRow {
  return { ...row, counts: { ...row.counts, ...Object.fromEntries(readings.map(({ day, stars }) => [day, stars])) } };
}

async function upsertCandidates(
  sql: Sql,
  rows: readonly Omit<CandidateRow, 'momentum'>[],
  thresholds: SignalThresholds,
): Promise<void> {
  if (rows.length === 0) return;
  const ranked = rows.map((row) => {
    const readings = toReadings(row.counts).slice(-CANDIDATE_DAYS - 1);
    const { created_at } = row.details;
    const known = created_at ? prependCreation(readings, toDayNumber(new Date(created_at))) : readings;
    return withReadings({ ...row, counts: {}, momentum: computeMomentum(known, thresholds) }, readings);
  });
  await sql.query(
    `INSERT INTO candidate_repos SELECT * FROM jsonb_populate_recordset(NULL::candidate_repos, $1) ORDER BY github_id
     ON CONFLICT (github_id) DO UPDATE SET (details, fetched_at, counts, momentum, history) =
       (excluded.details, excluded.fetched_at, excluded.counts, excluded.momentum, excluded.history)`,
    [toJsonParameter(ranked)],
  );
}
