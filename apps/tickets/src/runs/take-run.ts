import type { EventResult } from '@crowsnest/bus';
import type { Run } from '@crowsnest/contracts';
import { addMilliseconds } from '@crowsnest/utils';
import { ignores } from '../policy/rules';
import type { Casework } from '../repos/casework';
import type { Repo } from '../repos/repo';
import { flakeOf } from '../stats/tally';
import { addJobs, causeOf, countFailure, createTicket } from '../tickets/ticket';
import { hasStartedAfter, isOlder, stampOf, timeOf } from '../workflows/ranking';
import { latestWith } from '../workflows/recent-runs';
import { isRetired } from '../workflows/retired';
import { findWorkflow, isSameWorkflow, recordRun, refOf, type WorkflowState } from '../workflows/workflow-state';

/** Applies a run that has not been seen before. */
export function takeRun(work: Casework, run: Run): EventResult {
  const { repo, policy } = work;
  const workflow = findWorkflow(repo.workflows, run);
  const ref = {
    source: run.source,
    workflowId: run.workflowId ?? workflow?.workflowId,
    workflowName: run.workflowName ?? workflow?.workflowName,
  };
  const isIgnored = ignores(policy, ref);
  const isFailure = run.status === 'failure';
  const isResolved = (policy.autoResolve || repo.retiredAt !== undefined) && hasFinishedBefore(run, repo.resolvedAt);
  const forgotten = !isFailure ? undefined : isIgnored ? 'ignored' : isResolved ? repo.resolvedAt : undefined;

  const { workflows, isFlake } = recordRun(repo.workflows, run, forgotten);
  work.changeRepo({ workflows });
  if (repo.retiredAt && !hasFinishedBefore(run, repo.retiredAt)) work.changeRepo({ retiredAt: undefined });
  if (isIgnored) {
    work.settle(causeOf(run));
    return 'ignored';
  }

  work.count(timeOf(run), {
    runs: 1,
    failures: isFailure ? 1 : 0,
    flakes: isFlake ? flakeOf(repo.name, ref) : undefined,
  });
  if (!isFailure) {
    if (repo.isHeldOpen) work.changeRepo({ isHeldOpen: undefined });
    work.settle(causeOf(run), run);
    return 'applied';
  }
  const pass = workflow && latestWith('success', workflow.runs);
  const isSuperseded = policy.autoResolve && pass !== undefined && isOlder(stampOf(run), pass);
  const isLive = !isResolved && !isSuperseded && !isRetired(repo, ref, timeOf(run));
  takeFailure(work, run, { isLive, isLatest: isLatestFailure(repo, workflow, run) });
  // Even a superseded failure ends a silence.
  if (!isLive) work.settle(causeOf(run));
  return 'applied';
}

export function takeFailure(work: Casework, failure: Run, how: { isLive: boolean; isLatest: boolean }): void {
  const { ticket, repo } = work;
  if (how.isLatest || !ticket) work.changeRepo({ latestFailure: { at: timeOf(failure), ...refOf(failure) } });
  work.record(ticket ? countFailure(ticket, failure, how) : createTicket(repo.id, repo.name, failure, how.isLive));
}

/** A run that has been counted can still bring the names of its jobs. */
export function takeRepeat(work: Casework, run: Run): void {
  const { ticket } = work;
  if (
    !run.failedJobs ||
    !ticket ||
    ticket.failedJobs.length > 0 ||
    ticket.runId !== run.runId ||
    ticket.source !== run.source
  )
    return;
  const shown = latestWith('failure', findWorkflow(work.repo.workflows, run)?.runs ?? []);
  if (shown?.runAttempt === run.runAttempt) work.record(addJobs(ticket, run));
}

export function isInState({ workflows }: Repo, run: Run): boolean {
  const { runs = [] } = findWorkflow(workflows, run) ?? {};
  return runs.some(
    ({ runId, runAttempt, status }) => runId === run.runId && runAttempt === run.runAttempt && status === run.status,
  );
}

/** Such a run is new, even if one of an earlier numbering had its id. */
export function isAheadOfState({ workflows }: Repo, run: Run): boolean {
  const newest = run.startedAfter ? findWorkflow(workflows, run)?.runs[0] : undefined;
  return newest !== undefined && newest.runId !== run.runId && hasStartedAfter(run, newest);
}

/** A time in whole seconds may stand for any moment of its second, and in doubt a failure is new. */
function hasFinishedBefore(run: Run, instant: string | undefined): boolean {
  if (!instant) return false;
  return (run.finishedAt?.endsWith('.000Z') ? addMilliseconds(run.finishedAt, 999) : timeOf(run)) < instant;
}

/** Within a workflow by rank, and across workflows by time. */
function isLatestFailure({ latestFailure: shown }: Repo, workflow: WorkflowState | undefined, run: Run): boolean {
  const rival = workflow?.runs.find(({ status, forgotten }) => status === 'failure' && forgotten !== 'ignored');
  if (rival && isOlder(stampOf(run), rival)) return false;
  return !shown || (workflow !== undefined && isSameWorkflow(workflow, shown)) || timeOf(run) >= shown.at;
}
