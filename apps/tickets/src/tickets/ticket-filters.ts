import {
  isRed,
  isSameName,
  isSnoozed,
  NOBODY,
  normalizeKey,
  toFingerprint,
  type Ticket,
  type TicketQuery,
} from '@crowsnest/contracts';

export type TicketFilter = (ticket: Ticket) => boolean;

/** Returns a filter for each part of the query that no index covers. */
export function buildFilters(
  { owner, team, assignee, source, snoozed, red, search }: TicketQuery,
  now: string,
): TicketFilter[] {
  const filters: TicketFilter[] = [];
  if (owner) filters.push(({ fingerprint }) => fingerprint.startsWith(`${toFingerprint(owner).replace(/\/$/, '')}/`));
  if (team) filters.push((ticket) => isSameName(ticket.team ?? NOBODY, team));
  if (assignee) filters.push((ticket) => isSameName(ticket.assignee ?? NOBODY, assignee));
  if (source)
    filters.push((ticket) =>
      [ticket, ...ticket.redWorkflows].some((from) => normalizeKey(from.source) === normalizeKey(source)),
    );
  if (snoozed !== undefined) filters.push((ticket) => isSnoozed(ticket, now) === snoozed);
  if (red !== undefined) filters.push((ticket) => isRed(ticket) === red);
  for (const word of search?.toLowerCase().split(/\s+/) ?? []) {
    filters.push(({ repo, message, diagnosis, workflowName, redWorkflows }) =>
      [
        repo,
        message,
        diagnosis?.headline,
        workflowName,
        ...redWorkflows.flatMap((red) => [red.workflowName, red.diagnosis?.headline]),
      ].some((text) => text?.toLowerCase().includes(word)),
    );
  }
  return filters;
}
