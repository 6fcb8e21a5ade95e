import type { RunSummary, WorkflowState } from '@crowsnest/entities';
import { clearsFailure } from './clearing';
import { isOlder, isSameAttempt } from './ranking';
import { getFailedJobs } from './run-summary';

type Flakes = NonNullable<WorkflowState['flakes']>;

const MAX_EARLIER_FLAKES = 3;
const LONG_AGO = new Date(0).toISOString();

/** A flake is a failure that a pass on the same commit clears. Several such failures count as one flake. */
export function detectFlake(
  source: string,
  runs: readonly RunSummary[],
  run: RunSummary,
  isRepeat = false,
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
    const isNewFlake = !sameCommit.some(({ isFlake }) => isFlake) && !isRepeat;
    return { runs, run: { ...run, isFlake: true, flakeAt: isNewFlake ? run.at : run.flakeAt }, isNewFlake };
  }
  const flakes = sameCommit.filter((known) => !known.isFlake && !isOlder(run, known) && clears(run, known));
  const isNewFlake =
    flakes.length > 0 &&
    !isRepeat &&
    !sameCommit.some((known) => known.isFlake && flakes.some((flake) => isSameAttempt(flake, known)));
  const flakeAt = isNewFlake ? run.at : undefined;
  return {
    runs: runs.map((known) => (flakes.includes(known) ? { ...known, isFlake: true, flakeAt } : known)),
    run,
    isNewFlake,
  };
}

export function addFlakes(known: Flakes | undefined, added: Flakes): Flakes {
  return known ? toFlakes(known.count + added.count, [...getTimes(known), ...getTimes(added)]) : added;
}

export function removeFlake(known: Flakes | undefined, at: string): Flakes | undefined {
  if (!known || known.count <= 1) return undefined;
  const times = getTimes(known);
  return toFlakes(
    known.count - 1,
    times.filter((_, index) => index !== times.indexOf(at)),
  );
}

function getTimes({ lastAt, earlier = [] }: Flakes): string[] {
  return [lastAt, ...earlier];
}

function toFlakes(count: number, times: readonly string[]): Flakes {
  const [lastAt = LONG_AGO, ...earlier] = times.toSorted().reverse();
  return { count, lastAt, earlier: earlier.slice(0, MAX_EARLIER_FLAKES) };
}
