/** These queries do not filter by user, because row-level security does. */
import { ApiError, isSameName, type Page, type PageQuery, type Radar as PresentedRadar } from '@crowsnest/contracts';
import * as z from 'zod';
import type { Sql } from '../database/database';
import type { Radar } from '../database/entities';
import { readPage } from '../database/paging';
import { toSourceStatus, type SourceState } from '../domain/source-status';
import { UNREAD_CANDIDATES } from '../sources/candidates.store';

type RadarRow = Radar &
  (SourceState | { source: null }) & { repo_count: number; pinned_count: number; unread_count: number };

const SELECT_RADARS = `SELECT radars.*, source, listed_at, coverage, candidate_count, error,
    (SELECT count(*) FROM radar_repos WHERE radar_id = radars.id) AS repo_count,
    (SELECT count(*) FROM radar_repos WHERE radar_id = radars.id AND is_pinned) AS pinned_count,
    (SELECT count(*) FROM ${UNREAD_CANDIDATES}) AS unread_count,
    extract(epoch FROM created_at) AS rank, radars.id::text AS tie
  FROM radars LEFT JOIN radar_sources ON radar_id = radars.id`;

export function listRadars(sql: Sql, query: PageQuery): Promise<Page<PresentedRadar>> {
  return readPage(sql, { name: 'radars', select: SELECT_RADARS, parameters: [] }, query, toRadar);
}

export async function getRadar(sql: Sql, id: string): Promise<PresentedRadar> {
  const [row] = z.guid().safeParse(id).success
    ? await sql.query<RadarRow[]>(`${SELECT_RADARS} WHERE radars.id = $1`, [id])
    : [];
  if (!row) throw new ApiError('not-found', 'You have no radar with this id.');
  return toRadar(row);
}

export async function hasRadarWithSameName(sql: Sql, { id, name }: PresentedRadar): Promise<boolean> {
  const others = await sql.query<Pick<Radar, 'name'>[]>('SELECT name FROM radars WHERE id <> $1', [id]);
  return others.some((other) => isSameName(other.name, name));
}

export async function countTrackedRepos(sql: Sql): Promise<number> {
  const [{ count }] = await sql.query<[{ count: number }]>('SELECT count(DISTINCT github_repo_id) FROM radar_repos');
  return count;
}

export function noSourceError(): ApiError {
  return new ApiError('no-source', 'This radar has no source, so all of its repositories are pinned.');
}

function toRadar(row: RadarRow): PresentedRadar {
  return {
    id: row.id,
    name: row.name,
    repoCount: row.repo_count,
    pinnedCount: row.pinned_count,
    source: row.source,
    sourceStatus: row.source && toSourceStatus(row, row.unread_count),
    channels: row.channels,
    digestChannels: row.digest_channels,
    releaseLevel: row.release_level,
    hasFeed: row.feed_key_hash !== null,
    createdAt: row.created_at.toISOString(),
    updatedAt: row.updated_at.toISOString(),
  };
}
