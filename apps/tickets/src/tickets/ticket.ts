import {
  fingerprintOf,
  type HistoryEntry,
  type Run,
  type RunDetails,
  type Ticket,
  type TicketStatus,
} from '@crowsnest/contracts';

/** One change: the ticket after it, and its line in the history. */
export interface TicketChange {
  readonly ticket: Ticket;
  readonly entry: HistoryEntry;
}

/** Who made a change, and when. */
export type Cause = Pick<HistoryEntry, 'at' | 'actor' | 'via'>;

export function causeOf(run: Run): Cause {
  return { at: run.acceptedAt, actor: run.reportedBy ?? null, via: run.via };
}

export function openTicket(id: string, repo: string, failure: Run): TicketChange {
  const cause = causeOf(failure);
  const ticket: Ticket = {
    id,
    status: 'open',
    ...naming(repo),
    ...latestFailure(failure),
    lastStatus: 'failure',
    occurrenceCount: 1,
    createdAt: cause.at,
    updatedAt: cause.at,
    lastSeenAt: cause.at,
    mergedInto: null,
    version: 1,
  };
  return { ticket, entry: { version: 1, type: 'opened', ...cause, run: detailsOf(failure) } };
}

/** A late failure counts and reopens like any other, but the ticket goes on showing the latest. */
export function countFailure(before: Ticket, failure: Run, isLatest: boolean): TicketChange {
  const cause = causeOf(failure);
  return change(
    before,
    cause,
    { type: before.status === 'done' ? 'reopened' : 'failed', run: detailsOf(failure) },
    {
      status: 'open',
      occurrenceCount: before.occurrenceCount + 1,
      lastSeenAt: timeAfter(before, cause),
      ...(isLatest && latestFailure(failure)),
    },
  );
}

export function setStatus(before: Ticket, status: TicketStatus, cause: Cause): TicketChange {
  return change(before, cause, { type: status === 'done' ? 'resolved' : 'reopened' }, { status });
}

export function renameTicket(before: Ticket, repo: string, cause: Cause): TicketChange {
  return change(before, cause, { type: 'renamed', previousRepo: before.repo }, naming(repo));
}

export function mergeTicket(before: Ticket, mergedInto: string, cause: Cause): TicketChange {
  return change(before, cause, { type: 'merged', mergedInto }, { status: 'done', mergedInto });
}

function change(
  before: Ticket,
  cause: Cause,
  what: Omit<HistoryEntry, keyof Cause | 'version'>,
  fields: Partial<Ticket>,
): TicketChange {
  const at = timeAfter(before, cause);
  const version = before.version + 1;
  return { ticket: { ...before, ...fields, updatedAt: at, version }, entry: { version, ...cause, at, ...what } };
}

/** Replicas' clocks differ, and events wait in the bus; a ticket's times still never go back. */
function timeAfter(before: Ticket, { at }: Cause): string {
  return at > before.updatedAt ? at : before.updatedAt;
}

function naming(repo: string): Pick<Ticket, 'repo' | 'fingerprint' | 'title'> {
  return { title: `${repo} workflow failing`, repo, fingerprint: fingerprintOf(repo) };
}

function latestFailure(
  run: Run,
): Pick<Ticket, 'description' | 'source' | 'workflowName' | 'runId' | 'runUrl' | 'message'> {
  return {
    description: [run.message, run.runUrl].filter(Boolean).join('\n') || null,
    source: run.source,
    workflowName: run.workflowName ?? null,
    runId: run.runId ?? null,
    runUrl: run.runUrl ?? null,
    message: run.message ?? null,
  };
}

function detailsOf(run: Run): RunDetails {
  const {
    source,
    workflowId,
    workflowName,
    runId,
    runAttempt,
    runNumber,
    runUrl,
    message,
    branch,
    commit,
    finishedAt,
  } = run;
  return {
    source,
    workflowId,
    workflowName,
    runId,
    runAttempt,
    runNumber,
    runUrl,
    message,
    branch,
    commit,
    finishedAt,
  };
}
