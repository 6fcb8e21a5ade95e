import type { Run } from '@crowsnest/contracts';

/** What is kept of a run in its workflow's state. */
export type RunStamp = Pick<Run, 'runId' | 'runAttempt' | 'runNumber' | 'runUrl' | 'branch' | 'commit'> & {
  /** When it finished, else when it was accepted. */
  readonly at: string;
};

export function timeOf(run: Run): string {
  return run.finishedAt ?? run.acceptedAt;
}

export function stampOf(run: Run): RunStamp {
  const { runId, runAttempt, runNumber, runUrl, branch, commit } = run;
  return { runId, runAttempt, runNumber, runUrl, branch, commit, at: timeOf(run) };
}

/** Ranks two runs of one workflow. On a tie neither is older, so the later arrival wins. */
export function isOlder(run: RunStamp, other: RunStamp): boolean {
  const areNumbered = run.runNumber !== undefined && other.runNumber !== undefined;
  if (areNumbered && run.runNumber !== other.runNumber) return Number(run.runNumber) < Number(other.runNumber);

  const areOneRun = areNumbered || (run.runId !== undefined && run.runId === other.runId);
  if (areOneRun && run.runAttempt !== other.runAttempt) return run.runAttempt < other.runAttempt;
  return run.at < other.at;
}
