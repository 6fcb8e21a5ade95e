/** No query here names the user: row-level security does. */
import {
  Refusal,
  type Page,
  type PageQuery,
  type Radar as PresentedRadar,
  type RadarRepository,
} from '@crowsnest/contracts';
import { z } from 'zod';
import type { Sql } from '../database/database';
import type { Radar, Repository } from '../database/entities';
import { readPage } from '../database/paging';
import { LIST_LIFE_MS } from '../repositories/freshness';
import { presentRepository } from '../repositories/repositories.store';

type RadarRow = Radar & { repo_count: number };

const RADARS = `SELECT *, (SELECT count(*) FROM radar_repos WHERE radar_id = radars.id) AS repo_count,
  extract(epoch FROM created_at) AS rank, id::text AS tie FROM radars`;

export function listRadars(sql: Sql, query: PageQuery): Promise<Page<PresentedRadar>> {
  return readPage(sql, { name: 'radars', select: RADARS, parameters: [] }, query, present);
}

export async function getRadar(sql: Sql, id: string): Promise<PresentedRadar> {
  const [row] = z.guid().safeParse(id).success ? await sql.query<RadarRow[]>(`${RADARS} WHERE id = $1`, [id]) : [];
  if (!row) throw new Refusal('not-found', 'You have no radar with this id.');
  return present(row);
}

export function listRadarRepos(sql: Sql, radarId: string, query: PageQuery, now: Date): Promise<Page<RadarRepository>> {
  const select = `SELECT r.*, added_at, extract(epoch FROM added_at) AS rank, github_id::text AS tie
    FROM radar_repos JOIN repositories r ON github_id = github_repo_id WHERE radar_id = $1`;
  return readPage(
    sql,
    { name: 'radar repos', select, parameters: [radarId] },
    query,
    (row: Repository & { added_at: Date }) => presentRadarRepo(row, row.added_at, now),
  );
}

export function presentRadarRepo(repository: Repository, addedAt: Date, now: Date): RadarRepository {
  return { ...presentRepository(repository, LIST_LIFE_MS, now), addedAt: addedAt.toISOString() };
}

function present({ id, name, repo_count, created_at, updated_at }: RadarRow): PresentedRadar {
  return { id, name, repoCount: repo_count, createdAt: created_at.toISOString(), updatedAt: updated_at.toISOString() };
}
