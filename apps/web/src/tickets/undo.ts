import type { Ticket } from '@crowsnest/contracts';
import pMap from 'p-map';
import { ApiError, call } from '../api/client';
import { pluralize } from '../ui/text';

export interface TicketChange {
  readonly field: 'status' | 'assignee' | 'snoozedUntil';
  readonly before: Ticket;
  readonly after: Ticket;
}

const CONCURRENT_REQUESTS = 4;
const MAX_ATTEMPTS = 5;

/** Restores each changed field, unless that would erase what has happened since. Throws if any was left alone. */
export async function undoChanges(changes: readonly TicketChange[]): Promise<void> {
  const conflicts = (await pMap(changes, undoChange, { concurrency: CONCURRENT_REQUESTS })).filter(
    (text) => text !== undefined,
  );
  if (conflicts.length === 0) return;
  const others =
    conflicts.length > 1
      ? ` ${pluralize(conflicts.length - 1, 'other ticket has', 'other tickets have')} changed too.`
      : '';
  throw new Error(`Not undone, because ${conflicts[0]}.${others}`);
}

/** Returns the conflict, if there is one. Each failure changes a ticket's version, which alone is no conflict. */
async function undoChange({ field, before, after }: TicketChange): Promise<string | undefined> {
  const params = { id: after.id };
  const hasSnoozeEnded = field === 'snoozedUntil' && Date.parse(before.snoozedUntil ?? '') <= Date.now();
  const value = hasSnoozeEnded ? null : before[field];
  let current = after;
  for (let attempt = 1; current[field] !== value; attempt++) {
    const conflict = findConflict(field, after, current);
    if (conflict) return `${current.repo} has changed in the meantime: ${conflict}`;
    try {
      await call('PATCH /api/v1/tickets/:id', {
        params,
        body: { [field]: value },
        headers: { 'if-match': `"${current.version}"` },
      });
      break;
    } catch (error) {
      if (!(error instanceof ApiError) || error.status !== 412 || attempt === MAX_ATTEMPTS) throw error;
      current = await call('GET /api/v1/tickets/:id', { params });
    }
  }
  return undefined;
}

function findConflict(field: TicketChange['field'], after: Ticket, current: Ticket): string | undefined {
  if (field === 'status') {
    if (current.occurrenceCount !== after.occurrenceCount) return 'it has failed again';
    return current.episode?.resolvedAt === after.episode?.resolvedAt ? undefined : 'it has been resolved again';
  }
  if (current[field] === after[field]) return undefined;
  return field === 'assignee' ? `it is now assigned to ${current.assignee ?? 'nobody'}` : 'its snooze is different';
}
