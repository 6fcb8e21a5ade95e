/** A workflow's runs, newest first. */
import type { RunSummary, WorkflowState } from '@crowsnest/entities';
import { clearsFailure } from './clearing';
import { isOlder, isSameAttempt } from './ranking';
import { getFailedJobs } from './run-summary';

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

/** A flake is a failure that a pass on the same commit clears. Several such failures count as one flake. */
export function detectFlake(
  source: string,
  runs: readonly RunSummary[],
  run: RunSummary,
): { runs: readonly RunSummary[]; run: RunSummary; isNewFlake: boolean } {
  const sameCommit = runs.filter((known) =>
    run.commit && known.commit ? run.commit === known.commit : run.runId && run.runId === known.runId,
  );
  const clears = (pass: RunSummary, failure: RunSummary): boolean =>
    pass.status === 'success' &&
    getFailedJobs(failure).some((job) => clearsFailure(source, pass, { run: failure, job }));
  if (run.status === 'failure') {
    const hasPassedSince = sameCommit.some((known) => clears(known, run) && isOlder(run, known));
    if (!hasPassedSince) return { runs, run, isNewFlake: false };
    return { runs, run: { ...run, isFlake: true }, isNewFlake: !sameCommit.some(({ isFlake }) => isFlake) };
  }
  const flakes = sameCommit.filter((known) => !known.isFlake && !isOlder(run, known) && clears(run, known));
  return {
    runs: runs.map((known) => (flakes.includes(known) ? { ...known, isFlake: true } : known)),
    run,
    isNewFlake:
      flakes.length > 0 &&
      !sameCommit.some((known) => known.isFlake && flakes.some((flake) => isSameAttempt(flake, known))),
  };
}
