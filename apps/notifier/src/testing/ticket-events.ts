import { randomUUID } from 'node:crypto';
import { numberedEvent, type HistoryEntry, type RunDetails, type Ticket, type TicketEvent } from '@crowsnest/contracts';

export interface TestRun extends Partial<RunDetails> {
  readonly repo: string;
  readonly status: 'failure' | 'success';
  /** Two runs with the same name and different ids belong to different tickets. */
  readonly repoId?: string;
}

/** Builds the events that the tickets service would publish for a repository with one workflow. */
export class TicketEventBuilder {
  private readonly tickets = new Map<string, Ticket>();

  next({ repo, status, repoId, ...details }: TestRun, at: string): TicketEvent {
    const key = `${repo} ${repoId}`;
    const before = this.tickets.get(key);
    const run = { source: 'custom', workflowName: 'CI', runAttempt: 1, ...details };
    const ticket = buildTicket(
      before?.id ?? randomUUID(),
      (before?.version ?? 0) + 1,
      repo,
      run,
      status === 'failure',
      at,
    );
    this.tickets.set(key, ticket);

    const kind: Pick<HistoryEntry, 'type' | 'turn' | 'run' | 'pass'> =
      status === 'success'
        ? { type: 'passing', turn: 'fixed', pass: run }
        : { type: before ? 'failed' : 'opened', turn: before?.redSince ? undefined : 'broke', run };
    const change = { version: ticket.version, at, actor: null, via: 'api', ...kind };
    const type = `crowsnest.ticket.${kind.type}.v1` as const;
    return numberedEvent('tickets', ticket.version, { type, time: at, subject: ticket.id, data: { ticket, change } });
  }
}

function buildTicket(id: string, version: number, repo: string, run: RunDetails, isRed: boolean, at: string): Ticket {
  const { source, workflowName = null, runUrl = null, message = null } = run;
  const workflow = { source, workflowId: null, workflowName, branch: null, runUrl, redSince: at };
  const history = { lastGreenCommit: null, firstRedCommit: null, isSilent: false, isFlaky: false };
  return {
    id,
    version,
    repo,
    source,
    workflowName,
    runUrl,
    message,
    status: 'open',
    title: `${repo} workflow failing`,
    fingerprint: repo.toLowerCase(),
    description: null,
    createdAt: at,
    updatedAt: at,
    lastSeenAt: at,
    occurrenceCount: 1,
    runId: null,
    lastStatus: 'failure',
    mergedInto: null,
    failedJobs: [],
    failureId: null,
    diagnosis: null,
    diagnosisNote: null,
    repoUrl: null,
    team: null,
    assignee: null,
    snoozedUntil: null,
    discussion: null,
    episode: { number: 1, openedAt: at, resolvedAt: null, resolvedBy: null, failures: 1 },
    redWorkflows: isRed ? [{ ...workflow, ...history }] : [],
    redWorkflowCount: isRed ? 1 : 0,
    redSince: isRed ? at : null,
    passingSince: isRed ? null : at,
  };
}
