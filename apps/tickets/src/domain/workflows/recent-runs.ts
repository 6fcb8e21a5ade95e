/** A workflow's runs, newest first. */
import type { RunSummary, WorkflowState } from '@crowsnest/entities';
import { isOlder, isSameAttempt } from './ranking';

export type RecentRuns = WorkflowState['runs'];

export function mapRuns([first, ...rest]: RecentRuns, change: (run: RunSummary) => RunSummary): RecentRuns {
  return [change(first), ...rest.map(change)];
}

export function insertRun(runs: readonly RunSummary[], run: RunSummary): RecentRuns {
  const index = runs.findIndex((known) => !isOlder(run, known));
  return runs.toSpliced(index < 0 ? runs.length : index, 0, run) as RecentRuns;
}

/** If a run passes up to a manual gate and then fails, it has failed in the part that the pass had skipped. */
export function blameResumedParts(runs: RecentRuns): RecentRuns {
  const paused = runs.filter(
    ({ status, jobs, isAttemptUnknown }) => status === 'success' && isAttemptUnknown && jobs?.skipped.length,
  );
  if (paused.length === 0) return runs;
  return mapRuns(runs, (run) => {
    if (run.status !== 'failure' || run.failedJobs) return run;
    const pass = paused.find((known) => isSameAttempt(known, run) && isOlder(known, run));
    return pass ? { ...run, failedJobs: pass.jobs?.skipped } : run;
  });
}
