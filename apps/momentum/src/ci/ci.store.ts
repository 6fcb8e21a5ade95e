import type { Ticket } from '@crowsnest/contracts';
import { toJsonParameter, type Sql } from '../database/database';

/** Keeps the highest version of each ticket. Returns the ids of the tickets that were newer than the stored ones. */
export async function saveCiStates(sql: Sql, tickets: readonly Ticket[]): Promise<Set<string>> {
  const states = tickets.map((ticket) => ({
    ticket_id: ticket.id,
    version: ticket.version,
    repo: ticket.mergedInto ? null : ticket.fingerprint,
    red_since: ticket.redSince,
  }));
  const saved = await sql.query<{ ticket_id: string }[]>(
    `INSERT INTO ci_states
     SELECT DISTINCT ON (ticket_id) * FROM jsonb_populate_recordset(NULL::ci_states, $1) ORDER BY ticket_id, version DESC
     ON CONFLICT (ticket_id) DO UPDATE SET (version, repo, red_since) = (excluded.version, excluded.repo, excluded.red_since)
     WHERE ci_states.version < excluded.version RETURNING ticket_id`,
    [toJsonParameter(states)],
  );
  return new Set(saved.map(({ ticket_id }) => ticket_id));
}
