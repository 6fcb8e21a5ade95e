/** The results of a workflow's latest runs, for display. The runs that decide its verdict are kept apart from these. */

import { LIMITS, type RecentRun } from '@crowsnest/contracts';
import { type RunResultTuple, type RunSummary, type WorkflowState } from '@crowsnest/entities';
import { uniqBy } from 'es-toolkit';

/** A link is several times as long as the rest of a result. */
const MAX_LINKS = 5;

/** Adds a run that has not been counted before. The reports from the jobs of one run make one result. */
export function addResult(workflow: WorkflowState | undefined, run: RunSummary, isFromJob: boolean): RunResultTuple[] {
  const results = workflow ? getResults(workflow) : [];
  const added = toResult(run);
  const isSameRun = ([, , label, attempt]: RunResultTuple): boolean =>
    !run.isAttemptUnknown && label !== null && label === added[2] && attempt === run.runAttempt;
  if (run.status === 'failure') return keepLatest([added, ...results.filter((result) => !isSameRun(result))]);
  return isFromJob && results.some(isSameRun) ? results : keepLatest([added, ...results]);
}

export function mergeResults(a: WorkflowState, b: WorkflowState): RunResultTuple[] {
  return keepLatest(uniqBy([...getResults(a), ...getResults(b)], (result) => result.slice(0, 4).join()));
}

export function presentResults(workflow: WorkflowState): RecentRun[] {
  return getResults(workflow).map(([seconds, isFailure, label, runAttempt, runUrl = null]) => ({
    status: isFailure ? 'failure' : 'success',
    finishedAt: new Date(1000 * seconds).toISOString(),
    label,
    runAttempt,
    runUrl,
  }));
}

/** Without stored results only the latest run is known, because the other runs that are kept have gaps between them. */
function getResults({ results, runs }: WorkflowState): RunResultTuple[] {
  return results ?? [toResult(runs[0])];
}

function toResult({ at, status, runNumber, runId, runAttempt, runUrl }: RunSummary): RunResultTuple {
  const seconds = Math.floor(Date.parse(at) / 1000);
  const label = runNumber?.toString() ?? runId ?? null;
  if (status === 'success') return [seconds, 0, label, runAttempt];
  return runUrl ? [seconds, 1, label, runAttempt, runUrl] : [seconds, 1, label, runAttempt];
}

function keepLatest(results: RunResultTuple[]): RunResultTuple[] {
  let linkCount = 0;
  return results
    .sort(([a], [b]) => b - a)
    .slice(0, LIMITS.recentRunsShown)
    .map((result) => (result[4] && ++linkCount > MAX_LINKS ? (result.slice(0, 4) as RunResultTuple) : result));
}
