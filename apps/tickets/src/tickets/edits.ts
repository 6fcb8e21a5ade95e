/** What people do to a ticket. */
import { ApiError, type Ticket, type TicketPatch } from '@crowsnest/contracts';
import type { Casework } from '../repos/casework';
import type { RecentRuns } from '../workflows/recent-runs';
import { assignTicket, reopenTicket, resolveTicket, snoozeTicket, type Cause } from './ticket';

/** The assignee is a user's login, as it is spelt. */
export type CheckedPatch = TicketPatch & { readonly assigneeId?: string };

export function applyPatch(
  work: Casework,
  { status, assignee, assigneeId, snoozedUntil }: CheckedPatch,
  cause: Cause,
): void {
  const current = (): Ticket => {
    const { ticket } = work;
    if (!ticket) throw new ApiError('not-found', 'There is no ticket with this id.');
    return ticket;
  };
  const before = current();
  const changes = {
    assignee: assignee !== undefined && assignee !== before.assignee,
    snooze: snoozedUntil !== undefined && snoozedUntil !== before.snoozedUntil,
    status: status !== undefined && status !== before.status,
  };
  if (before.mergedInto && Object.values(changes).includes(true)) {
    throw new ApiError('ticket-merged', `This ticket was merged into ${before.mergedInto}, which carries on.`);
  }
  if (changes.assignee) work.record(assignTicket(current(), assignee ?? null, cause, assigneeId));
  if (changes.snooze) work.record(snoozeTicket(current(), snoozedUntil ?? null, cause));
  if (changes.status && status === 'open') reopenByHand(work, current(), cause);
  if (changes.status && status === 'done') {
    forgetRed(work, cause.at);
    work.record(resolveTicket(current(), cause), cause.at);
  }
}

/** Straight after a resolve, this undoes it: what was forgotten then is red again. */
function reopenByHand(work: Casework, ticket: Ticket, cause: Cause): void {
  const { resolvedAt } = work.repo;
  if (ticket.episode?.resolvedBy)
    changeForgotten(work, (forgotten) => (forgotten === resolvedAt ? undefined : forgotten));
  work.changeRepo({ isHeldOpen: true, resolvedAt: ticket.episode?.resolvedBy ? undefined : resolvedAt });
  work.record(reopenTicket(ticket, cause));
}

export function forgetRed(work: Casework, at: string): void {
  changeForgotten(work, (forgotten) => forgotten ?? at);
  work.changeRepo({ resolvedAt: at, isHeldOpen: undefined });
}

/** `change` is given when the failure finished, or the missed run fell due. */
export function changeForgotten(
  work: Casework,
  change: (forgotten: string | undefined, at: string) => string | undefined,
): void {
  const { workflows, silences } = work.repo;
  work.changeRepo({
    silences: silences?.map((silence) => ({ ...silence, forgotten: change(silence.forgotten, silence.dueAt) })),
    workflows: workflows.map((workflow) => {
      const runs = workflow.runs.map((run) =>
        run.status === 'failure' ? { ...run, forgotten: change(run.forgotten, run.at) } : run,
      );
      return { ...workflow, runs: runs as unknown as RecentRuns };
    }),
  });
}
