import type { MomentumEvent } from '@crowsnest/contracts';
import type { Sql } from '../database/database';

interface OutboxRow {
  readonly position: number;
  readonly subject: string;
  /** The event as JSON. */
  readonly event: string;
}

export async function addToOutbox(sql: Sql, events: readonly MomentumEvent[]): Promise<void> {
  await sql.query('INSERT INTO outbox (subject, event) SELECT * FROM unnest($1::text[], $2::text[])', [
    events.map(({ subject }) => subject),
    events.map((event) => JSON.stringify(event)),
  ]);
}

/** Oldest first. */
export function listUnsentEvents(sql: Sql, limit: number): Promise<OutboxRow[]> {
  return sql.query('SELECT * FROM outbox ORDER BY position LIMIT $1', [limit]);
}

export async function deleteSentEvents(sql: Sql, rows: readonly OutboxRow[]): Promise<void> {
  await sql.query('DELETE FROM outbox WHERE position = ANY ($1)', [rows.map(({ position }) => position)]);
}
