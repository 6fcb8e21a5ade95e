import type { Stall } from '@crowsnest/contracts';
import { isEqual } from 'es-toolkit';
import { addActivity } from '../activity/activity.store';
import { toJsonParameter, type Sql } from '../database/database';
import type { Repository } from '../database/entities';
import { toDayNumber } from '../domain/days';
import { ACTIVE_DAYS_KEPT, findStall, shouldNotifyOfStall, type StallState } from '../domain/stall';

type StallRow = Repository & { release_days: number[] };

/** Decides whether each repository has stalled or been archived. The caller must hold their row locks. */
export async function updateStalls(sql: Sql, ids: readonly string[], now: Date): Promise<void> {
  const today = toDayNumber(now);
  const rows = await sql.query<StallRow[]>(
    `SELECT *, ARRAY(
       SELECT DISTINCT floor(extract(epoch FROM published_at) / 86400)::integer FROM releases
       WHERE repository_id = r.id ORDER BY 1 DESC LIMIT ${ACTIVE_DAYS_KEPT}
     ) AS release_days FROM repositories r WHERE id = ANY ($1)`,
    [ids],
  );
  const changes = rows
    .map((row) => ({ row, ...decide(row, today) }))
    .filter(({ row, stall, stall_state }) => stall_state !== row.stall_state || !isEqual(stall, row.stall));
  if (changes.length === 0) return;

  await sql.query(
    `UPDATE repositories r SET (stall, stall_state) = (c.stall, c.stall_state)
     FROM jsonb_populate_recordset(NULL::repositories, $1) c WHERE r.id = c.id`,
    [toJsonParameter(changes.map(({ row: { id }, stall, stall_state }) => ({ id, stall, stall_state })))],
  );
  await addActivity(
    sql,
    changes.flatMap(({ row, stall, stall_state: type }) =>
      shouldNotifyOfStall(row.stall_state, type)
        ? {
            repositoryId: row.id,
            type,
            subject: today,
            occurredAt: now.toISOString(),
            details: { stall: stall ?? undefined },
            isAnnounced: true,
          }
        : [],
    ),
  );
}

function decide(row: StallRow, today: number): { stall: Stall | null; stall_state: StallState } {
  if (row.is_archived) return { stall: null, stall_state: 'archived' };
  // Without today's releases and closings, the state cannot be decided, so it stays as it was.
  if (row.sync_error !== null || row.closings_read_day !== today) {
    const isDecided = row.stall_state === 'active' || row.stall_state === 'stalled';
    return { stall: row.stall, stall_state: isDecided ? (row.stall ? 'stalled' : 'active') : 'unknown' };
  }
  const stall = findStall({ releases: row.release_days, closings: row.closing_days }, today);
  return { stall, stall_state: stall ? 'stalled' : 'active' };
}
