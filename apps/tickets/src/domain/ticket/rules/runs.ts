/** What a finished run does to its repository and ticket. */
import type { Run } from '@crowsnest/contracts';
import type { WorkflowState } from '@crowsnest/entities';
import { addMilliseconds } from '@crowsnest/utils';
import { isIgnored } from '../../policy/policy';
import { getRunTime, isOlder, summarizeRun } from '../../workflows/ranking';
import { findLatest } from '../../workflows/recent-runs';
import { isRetired } from '../../workflows/retired';
import { addRun, findWorkflow, isSameWorkflow, toWorkflowRef } from '../../workflows/workflow-state';
import { chain, changeTicket, withoutEvents, type Decision, type Step } from '../decision';
import type { RunCounted } from '../events';
import { updateCi, type CiState, type State } from '../state';
import { addFailedJobs, countFailure, createTicket, getCause, type FailureEffect } from '../ticket-changes';
import { IGNORED } from './dismissals';
import { reconcileTicket } from './reconcile';

/** Applies a run that has not been seen before. */
export function recordRun(state: State, run: Run): Decision {
  const { ci, policy } = state;
  const workflow = findWorkflow(ci.workflows, run);
  const ref = {
    source: run.source,
    workflowId: run.workflowId ?? workflow?.workflowId,
    workflowName: run.workflowName ?? workflow?.workflowName,
  };
  const isFailure = run.status === 'failure';
  const ignored = isIgnored(policy, ref);
  const predatesResolution =
    (policy.autoResolve || ci.retiredAt !== undefined) && hasFinishedBefore(run, ci.resolvedAt);
  const dismissal = ignored ? IGNORED : predatesResolution ? ci.resolvedAt : undefined;

  const { workflows, isNewFlake } = addRun(ci.workflows, run, isFailure ? dismissal : undefined);
  const next = updateCi(state, {
    workflows,
    // A run after the retirement shows that the repository is in use again.
    retiredAt: hasFinishedBefore(run, ci.retiredAt) ? ci.retiredAt : undefined,
    isHeldOpen: isFailure || ignored ? ci.isHeldOpen : undefined,
  });
  const reconcile: Step = (current) => reconcileTicket(current, getCause(run), isFailure || ignored ? undefined : run);
  if (ignored) return chain({ state: next, events: [{ type: 'runIgnored' }] }, reconcile);

  const at = getRunTime(run);
  const event: RunCounted = { type: 'runCounted', at, status: run.status, flakyWorkflow: isNewFlake ? ref : undefined };
  const counted = { state: next, events: [event] };
  if (!isFailure) return chain(counted, reconcile);

  const isSuperseded = policy.autoResolve && hasNewerPass(workflow, run);
  const opensTicket = !predatesResolution && !isSuperseded && !isRetired(ci.workflowList, ref, at);
  const isLatest = isLatestFailure(ci, workflow, run);
  const failed = chain(counted, (current) => recordFailure(current, run, { opensTicket, isLatest }));
  // Even a superseded failure shows that the workflow is not silent, which can leave the ticket green.
  return opensTicket ? failed : chain(failed, reconcile);
}

/** Counts one failure on the ticket, and creates the ticket if this is the first. */
export function recordFailure(state: State, failure: Run, effect: FailureEffect): Decision {
  const { id, repoName, ticket } = state;
  const latestFailure = { at: getRunTime(failure), ...toWorkflowRef(failure) };
  return changeTicket(
    effect.isLatest || !ticket ? updateCi(state, { latestFailure }) : state,
    ticket ? countFailure(ticket, failure, effect) : createTicket(id, repoName, failure, effect.opensTicket),
  );
}

/** A run that has been counted changes nothing, except that it can add the failed jobs that the ticket lacks. */
export function recordDuplicateRun(state: State, run: Run): Decision {
  const { ticket, ci } = state;
  if (!run.failedJobs || !ticket || ticket.failedJobs.length > 0) return withoutEvents(state);
  const shown = findLatest('failure', findWorkflow(ci.workflows, run)?.runs ?? []);
  const isShown = ticket.runId === run.runId && ticket.source === run.source && shown?.runAttempt === run.runAttempt;
  return isShown ? changeTicket(state, addFailedJobs(ticket, run)) : withoutEvents(state);
}

/** A time in whole seconds may mean any moment of that second. When in doubt, the run counts as the later event. */
function hasFinishedBefore(run: Run, instant: string | undefined): boolean {
  if (!instant) return false;
  return (run.finishedAt?.endsWith('.000Z') ? addMilliseconds(run.finishedAt, 999) : getRunTime(run)) < instant;
}

function hasNewerPass(workflow: WorkflowState | undefined, run: Run): boolean {
  const pass = workflow && findLatest('success', workflow.runs);
  return pass !== undefined && isOlder(summarizeRun(run), pass);
}

/** Failures of one workflow are compared by run order, and failures of different workflows by time. */
function isLatestFailure({ latestFailure: shown }: CiState, workflow: WorkflowState | undefined, run: Run): boolean {
  const previous = workflow?.runs.find(({ status, forgotten }) => status === 'failure' && forgotten !== IGNORED);
  if (previous && isOlder(summarizeRun(run), previous)) return false;
  return !shown || (workflow !== undefined && isSameWorkflow(workflow, shown)) || getRunTime(run) >= shown.at;
}
