/** A workflow's runs, newest first. Only the runs that could matter when a late run arrives are kept. */
import type { Verdict } from '@crowsnest/contracts';
import type { RunSummary, WorkflowState } from '@crowsnest/entities';
import { isOlder } from './ranking';

export type RecentRuns = WorkflowState['runs'];

/** If a late run splits a longer streak, the new start of the streak can only be found among the runs kept. */
const MAX_STREAK_RUNS: Readonly<Record<Verdict, number>> = { failure: 6, success: 2 };
const MAX_RUNS_WITH_OTHER_VERDICT = 2;

/** Returns the runs since the verdict last changed. */
export function getStreak(runs: RecentRuns): readonly RunSummary[] {
  const end = runs.findIndex(({ status }) => status !== runs[0].status);
  return end < 0 ? runs : runs.slice(0, end);
}

/** Returns the failures that make the workflow red. */
export function getRedRuns(runs: RecentRuns): RunSummary[] {
  return runs[0].status === 'failure' ? getStreak(runs).filter(({ forgotten }) => !forgotten) : [];
}

export function findLatest(verdict: Verdict, runs: readonly RunSummary[]): RunSummary | undefined {
  return runs.find(({ status }) => status === verdict);
}

export function mapRuns([first, ...rest]: RecentRuns, change: (run: RunSummary) => RunSummary): RecentRuns {
  return [change(first), ...rest.map(change)];
}

export function insertRun(runs: readonly RunSummary[], run: RunSummary): RecentRuns {
  const index = runs.findIndex((known) => !isOlder(run, known));
  return prune(runs.toSpliced(index < 0 ? runs.length : index, 0, run) as RecentRuns);
}

/** A flake is a failure that is followed by a pass on the same commit. Several such failures count as one flake. */
export function detectFlake(
  runs: readonly RunSummary[],
  run: RunSummary,
): { runs: readonly RunSummary[]; run: RunSummary; isNewFlake: boolean } {
  const sameCommit = runs.filter((known) =>
    run.commit && known.commit ? run.commit === known.commit : run.runId && run.runId === known.runId,
  );
  if (run.status === 'failure') {
    const hasPassedSince = sameCommit.some((known) => known.status === 'success' && isOlder(run, known));
    if (!hasPassedSince) return { runs, run, isNewFlake: false };
    return { runs, run: { ...run, isFlake: true }, isNewFlake: !sameCommit.some(({ isFlake }) => isFlake) };
  }
  const flakes = sameCommit.filter((known) => known.status === 'failure' && !known.isFlake && !isOlder(run, known));
  return {
    runs: runs.map((known) => (flakes.includes(known) ? { ...known, isFlake: true } : known)),
    run,
    isNewFlake: flakes.length > 0,
  };
}

function prune(runs: RecentRuns): RecentRuns {
  const [latest] = runs;
  const streak = getStreak(runs);
  const redRuns = getRedRuns(runs);
  const kept = [
    ...streak.slice(0, MAX_STREAK_RUNS[latest.status]),
    ...runs.filter(({ status }) => status !== latest.status).slice(0, MAX_RUNS_WITH_OTHER_VERDICT),
    streak.at(-1),
    redRuns[0],
    redRuns.at(-1),
  ];
  const earlier = runs.slice(1).filter((run) => kept.includes(run));
  // Only the latest run's link and branch are ever shown.
  return [
    latest,
    ...earlier.map((run) => (run.runUrl || run.branch ? { ...run, runUrl: undefined, branch: undefined } : run)),
  ];
}
