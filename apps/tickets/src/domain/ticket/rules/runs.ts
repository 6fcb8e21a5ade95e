/** What a finished run does to its repository and ticket. */
import { isIgnored, UNKNOWN_JOB, type Run } from '@crowsnest/contracts';
import type { RunSummary, WorkflowState } from '@crowsnest/entities';
import { getJobIndex } from '../../workflows/job-index';
import { findWorkflow, isSameWorkflow, toWorkflowRef } from '../../workflows/matching';
import { getRank, getRunTime, hasFinishedBefore, isOlder } from '../../workflows/ranking';
import { isRetired } from '../../workflows/retired';
import { summarizeRun } from '../../workflows/run-summary';
import { getVerdict } from '../../workflows/verdict';
import { addRun, type AddedRun } from '../../workflows/workflow-state';
import { chain, changeTicket, type Decision, type Step } from '../decision';
import type { DomainEvent } from '../events';
import { updateCi, type CiState, type State } from '../state';
import { countFailure, createTicket, getCause, type FailureEffect } from '../ticket-changes';
import { IGNORED } from './dismissals';
import { reviewFlakes } from './flakes';
import { reconcileTicket } from './reconcile';

/** Applies a run that has not been seen before. */
export function recordRun(state: State, run: Run): Decision {
  const { ci, policy } = state;
  const workflow = findWorkflow(ci.workflows, run);
  const isFailure = run.status === 'failure';
  const ignored = isRunIgnored(state, run, workflow);
  const summary = summarizeUnderPolicy(state, run, ignored);
  if (run.isStartUnknown && !run.history?.length) summary.isStartUnknown = true;

  const added = addRun(ci.workflows, run, summary);
  const next = updateCi(state, {
    workflows: added.workflows,
    // A run after the retirement shows that the repository is in use again.
    retiredAt: hasFinishedBefore(run, ci.retiredAt) ? ci.retiredAt : undefined,
    isHeldOpen: isFailure || ignored ? ci.isHeldOpen : undefined,
  });
  const recorded = { state: next, events: [toRunEvent(run, added, ignored)] };
  const counted = added.isNewFlake ? chain(recorded, reviewFlakes) : recorded;
  const reconcile: Step = (current) =>
    reconcileTicket(current, getCause(run), { pass: isFailure || ignored ? undefined : run });
  if (ignored || !isFailure) return chain(counted, reconcile);

  const isSuperseded = policy.autoResolve && !added.isOpen;
  const opensTicket = !summary.forgotten && !isSuperseded && !isRetired(ci.workflowList, added.workflow, summary.at);
  const effect: FailureEffect = {
    opensTicket,
    isLatest: isLatestFailure(ci, workflow, run),
    isNewBreak: opensTicket && added.isOpen && isUnrelatedFailure(workflow, summary),
    redSince: run.history && getVerdict(added.workflow).redRuns.at(-1)?.at,
  };
  const failed = chain(counted, (current) => recordFailure(current, run, effect));
  // Even a superseded failure shows that the workflow is not silent, which can leave the ticket green.
  return opensTicket ? failed : chain(failed, reconcile);
}

export function recordPastRun(state: State, run: Run, isStartUnknown?: boolean): Decision {
  const { workflows, resolvedAt } = state.ci;
  const ignored = isRunIgnored(state, run, findWorkflow(workflows, run));
  const summary = { ...summarizeUnderPolicy(state, run, ignored), isStartUnknown };
  // A past failure never opens a ticket, so a resolution covers it even without `autoResolve`.
  if (run.status === 'failure' && hasFinishedBefore(run, resolvedAt)) summary.forgotten ??= resolvedAt;
  const added = addRun(workflows, run, summary);
  const events = [toRunEvent(run, added, ignored)];
  return chain({ state: updateCi(state, { workflows: added.workflows }), events }, reviewFlakes);
}

/** Counts one failure on the ticket, and creates the ticket if this is the first. */
export function recordFailure(state: State, failure: Run, effect: FailureEffect): Decision {
  const { id, repoName, ticket } = state;
  const latestFailure = { at: getRunTime(failure), ...toWorkflowRef(failure) };
  const change = ticket ? countFailure(ticket, failure, effect) : createTicket(id, repoName, failure, effect);
  return changeTicket(effect.isLatest || !ticket ? updateCi(state, { latestFailure }) : state, {
    ...change,
    commitAuthorEmail: failure.commitAuthorEmail,
  });
}

/** A report may name its workflow by less than the state knows about it. */
export function isRunIgnored({ policy }: State, run: Run, workflow: WorkflowState | undefined): boolean {
  return isIgnored(policy, {
    workflowId: run.workflowId ?? workflow?.workflowId,
    workflowName: run.workflowName ?? workflow?.workflowName,
  });
}

/** A failure is dismissed from the start if its workflow is ignored, or if a resolution has overtaken it. */
export function summarizeUnderPolicy({ ci, policy }: State, run: Run, ignored: boolean): RunSummary {
  const predatesResolution =
    (policy.autoResolve || ci.retiredAt !== undefined) && hasFinishedBefore(run, ci.resolvedAt);
  const dismissal = ignored ? IGNORED : predatesResolution ? ci.resolvedAt : undefined;
  return summarizeRun(
    policy.trackJobs ? run : { ...run, jobs: undefined },
    run.status === 'failure' ? dismissal : undefined,
  );
}

function toRunEvent(run: Run, { workflow, isNewFlake }: AddedRun, ignored: boolean): DomainEvent {
  if (ignored) return { type: 'runIgnored' };
  const flakyWorkflow = isNewFlake ? toWorkflowRef(workflow) : undefined;
  return { type: 'runCounted', at: getRunTime(run), status: run.status, flakyWorkflow };
}

/** Two GitLab schedules on one branch share a workflow. A pipeline that has none of the red jobs is another one. */
function isUnrelatedFailure(workflow: WorkflowState | undefined, run: RunSummary): boolean {
  if (!workflow || !run.jobs || run.jobs.isComplete || run.isPlain) return false;
  const { open } = getVerdict(workflow);
  return (
    open.length > 0 && open.every(({ job }) => job !== UNKNOWN_JOB && getJobIndex(run).getResult(job) === 'absent')
  );
}

/** Failures of one workflow are compared by run order, and failures of different workflows by time. */
function isLatestFailure({ latestFailure: shown }: CiState, workflow: WorkflowState | undefined, run: Run): boolean {
  const previous = workflow?.runs.find(({ status, forgotten }) => status === 'failure' && forgotten !== IGNORED);
  if (previous && isOlder(getRank(run), previous)) return false;
  return !shown || (workflow !== undefined && isSameWorkflow(workflow, shown)) || getRunTime(run) >= shown.at;
}
