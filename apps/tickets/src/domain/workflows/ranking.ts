/** Puts the runs of one workflow in order, whatever order they arrived in. */
import type { Run } from '@crowsnest/contracts';
import type { RunSummary } from '@crowsnest/entities';

/** When the run finished or, if its producer did not say, when it was accepted. */
export function getRunTime(run: Pick<Run, 'finishedAt' | 'acceptedAt'>): string {
  return run.finishedAt ?? run.acceptedAt;
}

export function summarizeRun(run: Run, forgotten?: string): RunSummary {
  const { status, runId, runAttempt, runNumber, runUrl, branch, commit, startedAfter } = run;
  return { status, runId, runAttempt, runNumber, runUrl, branch, commit, startedAfter, at: getRunTime(run), forgotten };
}

/** Runs are numbered as they start. So if this is true of a run with a lower number, the numbering has restarted. */
export function hasStartedAfter({ startedAfter }: Pick<RunSummary, 'startedAfter'>, other: RunSummary): boolean {
  return startedAfter !== undefined && startedAfter > other.at;
}

/** Compares by run number, then attempt, then time, then id. On a tie neither is older, so the later arrival wins. */
export function isOlder(run: RunSummary, other: RunSummary): boolean {
  if (hasStartedAfter(run, other)) return false;
  if (hasStartedAfter(other, run)) return true;
  const areNumbered = run.runNumber !== undefined && other.runNumber !== undefined;
  if (areNumbered && run.runNumber !== other.runNumber) return Number(run.runNumber) < Number(other.runNumber);
  const areSameRun = areNumbered || (run.runId !== undefined && run.runId === other.runId);
  if (areSameRun && run.runAttempt !== other.runAttempt) return run.runAttempt < other.runAttempt;
  return run.at === other.at ? Number(run.runId) < Number(other.runId) : run.at < other.at;
}
