/** Works out which failures a ticket's message is about, so that it can be dropped if causes explain them all. */
import {
  getFailureId,
  isExplainedByCauses,
  isRed,
  type HistoryEntry,
  type Notice,
  type Ticket,
} from '@crowsnest/contracts';
import type { NotificationState } from '@crowsnest/entities';

const MAX_BREAKS = 20;

/** Returns the failures that have broken a ticket since it was last green, or nothing if one of them has no id. */
export function getBreaks(before: NotificationState, ticket: Ticket, change: HistoryEntry): string[] | undefined {
  if (change.turn !== 'broke') return before.breaks;
  const earlier = isRed(before.open?.ticket) ? before.breaks : [];
  const id = getRunFailureId(ticket, change);
  return earlier && id && earlier.length < MAX_BREAKS ? [...earlier, id] : undefined;
}

export function getFailureIds(
  { event, ticket, change, leftCause }: Notice,
  breaks: string[] | undefined,
): string[] | undefined {
  if (!ticket) return undefined;
  // Its new failure may belong to another cause.
  if (leftCause) return ticket.signatures?.find(({ status }) => status === 'red')?.failureIds;
  if (event === 'fixed' || !change?.run) return breaks;
  const id = getRunFailureId(ticket, change);
  return id ? [id] : undefined;
}

/** Whether a cause has just stopped explaining a ticket that is still red. The ticket may have had no message yet. */
export function hasLeftCause(before: Ticket | undefined, ticket: Ticket): boolean {
  if (!isRed(before) || !isRed(ticket) || isExplainedByCauses(ticket)) return false;
  return (ticket.signatures ?? []).some(({ signature, causeId, status }) => {
    const known = before?.signatures?.find((other) => other.signature === signature);
    const hasChanged = known?.status === 'red' || known?.causeId !== causeId;
    return causeId !== null && hasChanged && (status === 'other' || status === 'removed');
  });
}

export function getRunFailureId({ repo }: Ticket, { run }: Pick<HistoryEntry, 'run'>): string | undefined {
  return run?.runId === undefined ? undefined : getFailureId({ ...run, repo, runId: run.runId });
}

/** Only a passing run fixes anything. */
export function isFixedByPass(change: HistoryEntry | undefined): boolean {
  return change?.pass !== undefined && !change.unfixed;
}
