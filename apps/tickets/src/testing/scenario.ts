/** Given/when/then helpers for the ticket rules. Times are given in minutes after a fixed start. */
import type { HistoryEntry, JobResults, Run, Verdict } from '@crowsnest/contracts';
import type { StoredRule } from '@crowsnest/entities';
import { MINUTE_MS } from '@crowsnest/utils';
import { RuleSet } from '../domain/policy/rule-set';
import { createRepo, toState } from '../domain/repo/repo';
import type { Command, TicketEdit } from '../domain/ticket/commands';
import { decide } from '../domain/ticket/decide';
import type { Decision } from '../domain/ticket/decision';
import type { State } from '../domain/ticket/state';

export const REPO = 'acme/api';
const START = Date.UTC(2026, 0, 1, 0, 0, 0, 500);

type RuleFields = Partial<StoredRule>;

export function at(minute: number): string {
  return new Date(START + minute * MINUTE_MS).toISOString();
}

/** Run number `minute` of the workflow `CI`, which finished and was accepted at that minute. */
export function runAt(minute: number, fields: Partial<Run> = {}): Run {
  return {
    repo: REPO,
    source: 'github-actions',
    workflowName: 'CI',
    status: 'failure',
    runId: String(minute),
    runNumber: minute,
    runAttempt: 1,
    finishedAt: at(minute),
    acceptedAt: at(minute),
    reportId: `report-${minute}`,
    via: 'api',
    ...fields,
  };
}

export function failure(minute: number, fields: Partial<Run> = {}): Command {
  return { type: 'recordRun', run: runAt(minute, fields) };
}

export function pass(minute: number, fields: Partial<Run> = {}): Command {
  return failure(minute, { status: 'success', ...fields });
}

export function edit(minute: number, fields: TicketEdit, expectedVersions?: number[]): Command {
  return { type: 'editTicket', edit: fields, cause: { at: at(minute), actor: 'mona', via: 'api' }, expectedVersions };
}

export function timer(minute: number): Command {
  return { type: 'fireTimer', now: at(minute) };
}

export function ruleSet(fields: RuleFields = {}): RuleSet {
  return new RuleSet([{ repo: REPO, updatedAt: at(0), updatedBy: 'mona', ...fields }]);
}

export interface Result extends Decision {
  /** The history entries of the ticket's changes. */
  readonly entries: HistoryEntry[];
  readonly changes: HistoryEntry['type'][];
}

export class Scenario {
  constructor(readonly state: State) {}

  given(...commands: Command[]): Scenario {
    return new Scenario(commands.reduce((state, command) => decide(state, command).state, this.state));
  }

  /** The state is frozen first, so a rule that mutated it would throw. */
  when(command: Command): Result {
    const decision = decide(deepFreeze(this.state), command);
    const entries = decision.events.flatMap((event) => (event.type === 'ticketChanged' ? event.entry : []));
    return { ...decision, entries, changes: entries.map(({ type }) => type) };
  }

  whenPolicyBecomes(minute: number, fields: RuleFields): Result {
    const changed = new Scenario({ ...this.state, policy: ruleSet(fields).getPolicy(REPO) });
    return changed.when({
      type: 'applyPolicy',
      cause: { at: at(minute), actor: null, via: 'policy' },
      now: at(minute),
    });
  }
}

export function withPolicy(fields: RuleFields): Scenario {
  return new Scenario(toState(createRepo('ticket-1', REPO), ruleSet(fields)));
}

export function given(...commands: Command[]): Scenario {
  return withPolicy({}).given(...commands);
}

function deepFreeze<T>(value: T): T {
  if (typeof value === 'object' && value !== null) Object.values(Object.freeze(value)).forEach(deepFreeze);
  return value;
}

/** A run from the host, which lists its jobs, as in `{ failed: ['backend'], skipped: ['deploy'] }`. */
export function withJobs(minute: number, jobs: Partial<JobResults>, fields: Partial<Run> = {}): Command {
  const results = { failed: [], passed: [], skipped: [], isComplete: true, ...jobs };
  const status = results.failed.length > 0 ? 'failure' : 'success';
  return failure(minute, { status, jobs: results, via: 'watch', ...fields });
}

/** A plain event from inside one job of run `number`. */
export function fromJob(
  minute: number,
  number: number,
  job: string,
  status: Verdict,
  fields: Partial<Run> = {},
): Command {
  const jobs = { [status === 'failure' ? 'failed' : 'passed']: [job], isComplete: false };
  return withJobs(minute, jobs, { job, runId: String(number), runNumber: number, via: 'api', ...fields });
}
