import { LIMITS, type Ticket, type TicketPatch } from '@crowsnest/contracts';
import { call } from '../api/client';
import { useAction } from '../api/queries';
import { showToast } from '../api/toast-store';
import { pluralize } from '../ui/text';

export type Edit = (tickets: readonly Ticket[], patch: TicketPatch) => void;

/** Changes tickets, and offers to undo it. */
export function useTicketEdits(): Edit {
  const undo = useAction(({ tickets, patch }: { tickets: readonly Ticket[]; patch: TicketPatch }) =>
    restore(tickets, patch),
  );
  const edit = useAction(async ({ tickets, patch }: { tickets: readonly Ticket[]; patch: TicketPatch }) => {
    const changedIds = await patchAll(tickets, patch);
    const changed = tickets.filter(({ id }) => changedIds.has(id));
    const what = changed.length === 1 ? changed[0]?.repo : pluralize(changed.length, 'ticket');
    if (changed.length > 0)
      showToast({ text: `${getVerb(patch)} ${what}.`, undo: () => undo.mutate({ tickets: changed, patch }) });
  });
  return (tickets, patch) => edit.mutate({ tickets, patch });
}

async function patchAll(tickets: readonly Ticket[], patch: TicketPatch): Promise<Set<string>> {
  const changed = new Set<string>();
  for (let start = 0; start < tickets.length; start += LIMITS.pageItems) {
    const ids = tickets.slice(start, start + LIMITS.pageItems).map(({ id }) => id);
    const { items, refused } = await call('PATCH /api/v1/tickets', { body: { ids, ...patch } });
    for (const { id } of items) changed.add(id);
    if (refused[0]) showToast({ text: refused[0].reason, isError: true });
  }
  return changed;
}

/** Restores the changed field of each ticket to its previous value. */
async function restore(before: readonly Ticket[], patch: TicketPatch): Promise<void> {
  const field = Object.keys(patch)[0] as Exclude<keyof TicketPatch, 'causeId'>;
  const getPatchedValue = (ticket: Ticket): string | null =>
    field === 'snoozedUntil' && !isSnoozedAt(ticket, Date.now()) ? null : ticket[field];
  for (const value of new Set(before.map(getPatchedValue)))
    await patchAll(
      before.filter((ticket) => getPatchedValue(ticket) === value),
      { [field]: value },
    );
}

function isSnoozedAt({ snoozedUntil }: Ticket, now: number): boolean {
  return snoozedUntil !== null && Date.parse(snoozedUntil) > now;
}

export function getVerb({ status, assignee, snoozedUntil }: TicketPatch): string {
  if (status) return status === 'done' ? 'Resolved' : 'Reopened';
  if (assignee !== undefined) return assignee ? 'Assigned' : 'Unassigned';
  return snoozedUntil ? 'Snoozed' : 'Woke';
}
