import type { RadarSource } from '@crowsnest/contracts';
import { MINUTE_MS } from '@crowsnest/utils';
import { isEqual, omit } from 'es-toolkit';
import { toJsonParameter, type Sql } from '../database/database';
import type { SourceState } from '../domain/source-status';

export interface SourceRow extends SourceState {
  /** A changed source gets a new id, so that work in progress on the old one saves nothing. */
  readonly id: string;
  readonly radar_id: string;
  /** When there is work to do. During the work, this is when the replica's claim expires. */
  readonly due_at: Date;
  readonly listing_due_at: Date;
  /** True once all candidates have been ranked with their past, or the first day is over. Later entries are newcomers. */
  readonly has_been_ranked: boolean;
  readonly failures: number;
}

/** After this time, a claim's replica is assumed to have died. It is harmless if two replicas work on one source. */
const CLAIM_MS = 10 * MINUTE_MS;

export async function findSource(sql: Sql, radarId: string): Promise<SourceRow | undefined> {
  return (await sql.query<SourceRow[]>('SELECT * FROM radar_sources WHERE radar_id = $1', [radarId]))[0];
}

export async function lockSource(sql: Sql, id: string): Promise<SourceRow | undefined> {
  return (await sql.query<SourceRow[]>('SELECT * FROM radar_sources WHERE id = $1 FOR UPDATE', [id]))[0];
}

/** Returns true if the source has to be listed. Without a source, the radar keeps its entries, as pinned ones. */
export async function saveSource(sql: Sql, radarId: string, source: RadarSource | null, now: Date): Promise<boolean> {
  const stored = await findSource(sql, radarId);
  if (stored && source && isEqual(omit(stored.source, ['limit']), omit(source, ['limit']))) {
    await updateSource(sql, stored.id, { source });
    return false;
  }
  await sql.query('DELETE FROM radar_sources WHERE radar_id = $1', [radarId]);
  if (!source) {
    await sql.query('UPDATE radar_repos SET is_pinned = true, momentum = NULL WHERE radar_id = $1', [radarId]);
    return false;
  }
  await sql.query('INSERT INTO radar_sources (radar_id, source, due_at, listing_due_at) VALUES ($1, $2, $3, $3)', [
    radarId,
    toJsonParameter(source),
    now,
  ]);
  return true;
}

export async function updateSource(sql: Sql, id: string, changes: Partial<Omit<SourceRow, 'id'>>): Promise<void> {
  await sql.query(
    `UPDATE radar_sources s SET ${Object.keys(changes)
      .map((column) => `${column} = c.${column}`)
      .join()}
     FROM jsonb_populate_record(NULL::radar_sources, $2) c WHERE s.id = $1`,
    [id, toJsonParameter(changes)],
  );
}

/** Claims the source that has waited longest, or that of one radar, if it is due. Those of deleted users wait. */
export async function claimSource(sql: Sql, now: Date, radarId?: string): Promise<SourceRow | undefined> {
  const [due] = await sql.query<SourceRow[]>(
    `SELECT s.* FROM radar_sources s JOIN radars ON radars.id = radar_id JOIN users ON users.id = user_id
     WHERE due_at <= $1 AND deleted_at IS NULL AND radar_id = coalesce($2, radar_id)
     ORDER BY due_at LIMIT 1 FOR UPDATE OF s SKIP LOCKED`,
    [now, radarId ?? null],
  );
  if (due) await updateSource(sql, due.id, { due_at: new Date(now.getTime() + CLAIM_MS) });
  return due;
}
