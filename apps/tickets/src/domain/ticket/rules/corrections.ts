/** What further reports about runs that have been counted do. They can change the verdict, but never the count. */
import { isPlainEvent, isSameName, LIMITS, type PolledWorkflows, type Run } from '@crowsnest/contracts';
import type { RunSummary, WorkflowState } from '@crowsnest/entities';
import { findWorkflow, isOnOtherHost } from '../../workflows/matching';
import { getRank, isOlder, isSameAttempt } from '../../workflows/ranking';
import type { RecentRuns } from '../../workflows/recent-runs';
import { addRun, type AddOptions } from '../../workflows/workflow-state';
import { chain, changeTicket, withoutEvents, type Decision } from '../decision';
import { updateCi, type State } from '../state';
import { addFailedJobs, getCause, showFailure } from '../ticket-changes';
import { reviewFlakes } from './flakes';
import { reconcileTicket } from './reconcile';
import { isRunIgnored, recordFailure, summarizeUnderPolicy } from './runs';

/** The report is new, although its run is not: it is from another job, a child pipeline or the host. */
export function recordRunPart(state: State, run: Run): Decision {
  return chain(addReport(state, run, {}), (current) => updateFailedJobs(current, run, true));
}

/** The same report may come again with the run's jobs, or from the host after it came from inside a job. */
export function recordDuplicateRun(state: State, run: Run): Decision {
  const workflow = findWorkflow(state.ci.workflows, run);
  if (!workflow || isPlainEvent(run)) return updateFailedJobs(state, run, false);

  const reports = findSameReports(workflow, run);
  const replaces = reports.find(({ isPlain, at }) => !isPlain && (!run.isAttemptUnknown || at === getRank(run).at));
  const hasJobs = state.policy.trackJobs && run.jobs !== undefined;
  // A pass that is no longer kept is needed again if it has jobs, or if only plain events have come since.
  const isNeededPass =
    run.status === 'success' && (hasJobs || workflow.runs.every((kept) => kept.isPlain || isOlder(kept, getRank(run))));
  const isNewReport = replaces ? hasJobs && !replaces.jobs : reports.some(({ isPlain }) => isPlain) || isNeededPass;
  const added = isNewReport ? addReport(state, run, { replaces, isRepeat: true }) : withoutEvents(state);
  return chain(added, (current) => updateFailedJobs(current, run, isNewReport));
}

/** Drops the runs that a token reported after the host's latest failure, unless they have yet to finish. */
export function restoreHostVerdicts(state: State, poll: PolledWorkflows): Decision {
  const workflows = state.ci.workflows.map((workflow) => {
    const isRedAtHost =
      isSameName(workflow.source, poll.source) &&
      poll.redIds.includes(workflow.workflowId ?? '') &&
      !isOnOtherHost(workflow, poll.repoId?.host);
    const failureIndex = isRedAtHost
      ? workflow.runs.findIndex(({ status, isPlain }) => status === 'failure' && !isPlain)
      : -1;
    const isContradicted = ({ isPlain, runId = '' }: RunSummary, index: number): boolean =>
      index < failureIndex && isPlain === true && !poll.unfinishedRunIds.includes(runId);
    if (!workflow.runs.some(isContradicted)) return workflow;
    return { ...workflow, runs: workflow.runs.filter((run, index) => !isContradicted(run, index)) as RecentRuns };
  });
  if (workflows.every((workflow, index) => workflow === state.ci.workflows[index])) return withoutEvents(state);
  return reconcileTicket(updateCi(state, { workflows }), getCause(poll), { isCorrection: true });
}

function addReport(state: State, run: Run, options: AddOptions): Decision {
  const workflow = findWorkflow(state.ci.workflows, run);
  const ignored = isRunIgnored(state, run, workflow);
  const { isFlake, flakeAt, isFlakeRetracted } = options.replaces ?? {};
  const summary = { ...summarizeUnderPolicy(state, run, ignored), isFlake, flakeAt, isFlakeRetracted };
  // If a person has resolved a job's report of this failure, the host's report of it stays dismissed too.
  const earlier = workflow && !summary.isPlain ? findSameReports(workflow, run)[0] : undefined;
  if (earlier) summary.forgotten = earlier.forgotten;

  const added = addRun(state.ci.workflows, run, summary, { ...options, isCounted: true });
  const next = updateCi(state, { workflows: added.workflows });
  // The part of the run that was counted may belong to an ignored workflow.
  if (!state.ticket && added.isOpen && !summary.forgotten)
    return recordFailure(next, run, { opensTicket: true, isLatest: true });
  const pass = run.status === 'success' && !ignored ? run : undefined;
  return chain(reviewFlakes(next), (current) =>
    reconcileTicket(current, getCause(run), { pass, isCorrection: pass !== undefined }),
  );
}

function findSameReports({ runs }: WorkflowState, run: Run): RunSummary[] {
  return runs.filter((kept) => kept.status === run.status && isSameAttempt(kept, run));
}

/** If the ticket shows this run, a job adds itself to the failed jobs, and the host's list replaces them. */
function updateFailedJobs(state: State, run: Run, isNewReport: boolean): Decision {
  const { ticket, ci } = state;
  if (!run.failedJobs || !ticket || !(isNewReport || ticket.failedJobs.length === 0)) return withoutEvents(state);
  const shown = findWorkflow(ci.workflows, run)?.runs.find(({ status }) => status === 'failure');
  const isShown = ticket.runId === run.runId && ticket.source === run.source && shown?.runAttempt === run.runAttempt;
  if (!isShown) return withoutEvents(state);
  if (run.job === undefined) return changeTicket(state, showFailure(ticket, run));

  const missing = run.failedJobs.filter(({ name }) => !ticket.failedJobs.some((job) => job.name === name));
  const hasRoom = missing.length > 0 && ticket.failedJobs.length < LIMITS.failedJobs;
  return hasRoom ? changeTicket(state, addFailedJobs(ticket, missing, getCause(run))) : withoutEvents(state);
}
