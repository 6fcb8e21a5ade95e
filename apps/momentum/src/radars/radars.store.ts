/** These queries do not filter by user, because row-level security does. */
import {
  ApiError,
  type Page,
  type PageQuery,
  type Radar as PresentedRadar,
  type RadarRepository,
  type Signal,
} from '@crowsnest/contracts';
import { z } from 'zod';
import type { Sql } from '../database/database';
import type { Radar, Repository } from '../database/entities';
import { readPage } from '../database/paging';
import { startOfDay, toDayNumber } from '../domain/days';
import { LIST_TTL_MS } from '../domain/freshness';
import { QUIET_DAYS } from '../domain/signals';
import { toTrackedRepository } from '../storage/repositories.store';

type RadarRow = Radar & { repo_count: number };
type EntryRow = Repository & {
  added_at: Date;
  ticket_id: string | null;
  red_since: Date | null;
  recent_stars: (number | null)[];
  signals: Signal[];
  release: { tag_name: string; published_at: string; is_prerelease: boolean } | null;
};

const SELECT_RADARS = `SELECT *, (SELECT count(*) FROM radar_repos WHERE radar_id = radars.id) AS repo_count,
  extract(epoch FROM created_at) AS rank, id::text AS tie FROM radars`;

const SPARKLINE_DAYS = 30;

/**
 * `$2` is the start of today. If a name has belonged to several repositories it has several tickets, and a red one is
 * preferred.
 */
const SELECT_ENTRIES = `SELECT r.*, added_at, ticket_id, red_since, extract(epoch FROM added_at) AS rank, github_id::text AS tie,
    ARRAY(
      SELECT star_count FROM generate_series(1 - ${SPARKLINE_DAYS}, 0) AS days(day) LEFT JOIN star_metrics m
      ON repository_id = r.id AND NOT is_held AND recorded_at = $2::timestamptz + day * interval '24 hours' ORDER BY day
    ) AS recent_stars,
    ARRAY(
      SELECT DISTINCT type FROM activity
      WHERE repository_id = r.id AND type <> 'release' AND occurred_at > $2::timestamptz - ${QUIET_DAYS} * interval '24 hours'
    ) AS signals,
    (
      SELECT to_jsonb(latest) FROM (
        SELECT tag_name, published_at, is_prerelease FROM releases WHERE repository_id = r.id ORDER BY published_at DESC LIMIT 1
      ) latest
    ) AS release
  FROM radar_repos JOIN repositories r ON github_id = github_repo_id
  LEFT JOIN LATERAL (SELECT * FROM ci_states WHERE repo = lower(r.full_name) ORDER BY red_since, ticket_id LIMIT 1) ci ON true
  WHERE radar_id = $1`;

export function listRadars(sql: Sql, query: PageQuery): Promise<Page<PresentedRadar>> {
  return readPage(sql, { name: 'radars', select: SELECT_RADARS, parameters: [] }, query, toRadar);
}

export async function getRadar(sql: Sql, id: string): Promise<PresentedRadar> {
  const [row] = z.guid().safeParse(id).success
    ? await sql.query<RadarRow[]>(`${SELECT_RADARS} WHERE id = $1`, [id])
    : [];
  if (!row) throw new ApiError('not-found', 'You have no radar with this id.');
  return toRadar(row);
}

export async function countTrackedRepos(sql: Sql): Promise<number> {
  const [{ count }] = await sql.query<[{ count: number }]>('SELECT count(DISTINCT github_repo_id) FROM radar_repos');
  return count;
}

export function listRadarRepos(sql: Sql, radarId: string, query: PageQuery, now: Date): Promise<Page<RadarRepository>> {
  return readPage(
    sql,
    { name: 'radar repos', select: SELECT_ENTRIES, parameters: [radarId, startOfDay(toDayNumber(now))] },
    query,
    (row: EntryRow) => toRadarRepository(row, now),
  );
}

export async function getRadarRepo(sql: Sql, radarId: string, repoId: number, now: Date): Promise<RadarRepository> {
  const [row] = await sql.query<EntryRow[]>(`${SELECT_ENTRIES} AND github_id = $3`, [
    radarId,
    startOfDay(toDayNumber(now)),
    repoId,
  ]);
  if (!row) throw notOnRadarError();
  return toRadarRepository(row, now);
}

export function notOnRadarError(): ApiError {
  return new ApiError('not-found', 'That repository is not on this radar.');
}

function toRadarRepository(
  { added_at, ticket_id, red_since, recent_stars, signals, release, ...repository }: EntryRow,
  now: Date,
): RadarRepository {
  return {
    ...toTrackedRepository(repository, LIST_TTL_MS, now),
    addedAt: added_at.toISOString(),
    recentStars: recent_stars,
    signals,
    latestRelease: release && {
      tagName: release.tag_name,
      publishedAt: new Date(release.published_at).toISOString(),
      isPrerelease: release.is_prerelease,
    },
    ci: ticket_id
      ? { status: red_since ? 'red' : 'green', ticketId: ticket_id, redSince: red_since?.toISOString() ?? null }
      : null,
  };
}

function toRadar({ id, name, channels, repo_count, created_at, updated_at }: RadarRow): PresentedRadar {
  return {
    id,
    name,
    repoCount: repo_count,
    channels,
    createdAt: created_at.toISOString(),
    updatedAt: updated_at.toISOString(),
  };
}
