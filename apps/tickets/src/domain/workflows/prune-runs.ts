/** Keeps only the runs that could matter when a late run arrives, without changing the workflow's verdict. */
import { UNTRACKED_JOBS, type Verdict } from '@crowsnest/contracts';
import type { RunSummary } from '@crowsnest/entities';
import { addMilliseconds, groupBy } from '@crowsnest/utils';
import { uniq } from 'es-toolkit/array';
import { getProtectedBranch, isOnSideBranch, type JobFailure } from './clearing';
import { getJobIndex } from './job-index';
import { getFailedJobs, getPassedHashes } from './run-summary';
import { getRunKey, getVerdict, RUNS_TO_PROVE_REMOVAL, TIME_TO_PROVE_REMOVAL_MS, type WorkflowRuns } from './verdict';

type Runs = WorkflowRuns['runs'];

/** If a late run splits a longer streak, the new start of the streak can only be found among the runs kept. */
const MAX_STREAK_RUNS: Readonly<Record<Verdict, number>> = { failure: 6, success: 2 };
const MAX_RUNS_PER_VERDICT = 2;
const MAX_CLEARING_RUNS = 64;
/** Only a workflow with hundreds of jobs comes near this. */
const MAX_BYTES = 120_000;
const MAX_GATHERED_JOB_BYTES = 40_000;

/** With `maxBytes`, it keeps less than it would like to, but never forgets a job that is red. */
export function pruneRuns(workflow: WorkflowRuns, maxBytes?: number): Runs {
  const { runs } = workflow;
  const { status, streak, redRuns, open } = getVerdict(workflow);
  const deciding = getLatestFailureOfEachJob(open);
  // The most important come first.
  const wanted = [
    runs[0],
    ...deciding,
    streak.at(-1),
    redRuns.at(-1),
    runs[streak.length],
    ...streak.slice(0, MAX_STREAK_RUNS[status]),
    ...runs.filter((run) => run.status === 'failure').slice(0, MAX_RUNS_PER_VERDICT),
    ...runs.filter((run) => run.status === 'success').slice(0, MAX_RUNS_PER_VERDICT),
    runs.find((run) => run.status === 'success' && !run.jobs && !isOnSideBranch(run)),
  ].filter((run) => run !== undefined);
  const hasJobs = runs.some(({ jobs }) => jobs);
  const kept =
    hasJobs || maxBytes !== undefined
      ? limitBytes([...wanted, ...getRecentRuns(runs), ...getClearingRuns(runs)], maxBytes ?? MAX_BYTES)
      : new Set(wanted);
  const gathered = gatherFailures(
    open,
    deciding.filter((run) => !kept.has(run)),
  );
  const keptOrGathered = gathered.size > 0 ? new Set([...kept, ...gathered.keys()]) : kept;

  const shown = new Set([runs[0], ...deciding, runs.find((run) => run.status === 'failure')]);
  const remaining = runs
    .filter((run) => keptOrGathered.has(run))
    .map((run) => {
      const settled = gathered.get(run) ?? withoutJobsClearedByOthers(workflow, run, kept);
      return run.runUrl && !shown.has(run) ? { ...settled, runUrl: undefined } : settled;
    }) as Runs;
  return keepRedPasses(workflow, { source: workflow.source, runs: remaining }, keptOrGathered);
}

/** A dismissed failure does not take the place of one that is not. */
function getLatestFailureOfEachJob(open: readonly JobFailure[]): RunSummary[] {
  const latest = new Map<string, RunSummary>();
  for (const { run, job } of open) {
    const key = `${Boolean(run.forgotten)} ${getProtectedBranch(run)} ${job}`;
    if (!latest.has(key)) latest.set(key, run);
  }
  return [...latest.values()];
}

/** Returns one report of each of the newest runs that list jobs, which is enough to show that a job is missing. */
function getRecentRuns(runs: Runs): RunSummary[] {
  const since = getCutoff(runs);
  const byRun = new Map<unknown, RunSummary>();
  for (const run of runs) {
    const key = getRunKey(run);
    if (run.jobs && (!run.jobs.isComplete || run.at >= since) && !byRun.has(key)) byRun.set(key, run);
  }
  return [...byRun.values()].slice(0, RUNS_TO_PROVE_REMOVAL);
}

/** Returns the runs that clear some job which no newer run clears. A failure of that job may still arrive. */
function getClearingRuns(runs: Runs): RunSummary[] {
  const since = getCutoff(runs);
  const passed = new Set<string>();
  // The jobs that every newer complete list has skipped. Before the first such list, it is any job.
  let skipped: readonly string[] | undefined;
  const clearing = runs.filter((run) => {
    if (!run.jobs || run.at < since || skipped?.length === 0 || isOnSideBranch(run)) return false;
    const passedBefore = passed.size;
    const skippedBefore = skipped?.length;
    for (const jobHash of getPassedHashes(run)) passed.add(jobHash);
    if (run.jobs.isComplete)
      skipped = skipped?.filter((job) => getJobIndex(run).getResult(job) === 'skipped') ?? run.jobs.skipped;
    return passed.size > passedBefore || skipped?.length !== skippedBefore;
  });
  return clearing.slice(0, MAX_CLEARING_RUNS);
}

function getCutoff([latest]: Runs): string {
  return addMilliseconds(latest.at, -TIME_TO_PROVE_REMOVAL_MS);
}

function limitBytes(wanted: readonly RunSummary[], maxBytes: number): Set<RunSummary> {
  const kept = new Set<RunSummary>();
  let bytes = 0;
  for (const run of new Set(wanted)) {
    bytes += Buffer.byteLength(JSON.stringify(run));
    if (bytes > maxBytes && kept.size >= 2) break;
    kept.add(run);
  }
  return kept;
}

/**
 * Takes failures that there is no room for, newest first. Of those that the same runs could clear, the newest stays, with
 * the red jobs of all. Returns the ones that stay, in their new form.
 */
function gatherFailures(open: readonly JobFailure[], dropped: readonly RunSummary[]): Map<RunSummary, RunSummary> {
  const groups = [...groupBy(dropped, (run) => `${Boolean(run.forgotten)} ${getProtectedBranch(run)}`).values()];
  return new Map(
    groups.map((group) => {
      const [run] = group;
      const members = new Set(group);
      const jobs = uniq(open.filter((failure) => members.has(failure.run)).map(({ job }) => job));
      let bytes = 0;
      const fitting = jobs.filter(
        (job) => (bytes += Buffer.byteLength(job) + 3) <= MAX_GATHERED_JOB_BYTES / groups.length,
      );
      const failedJobs = fitting.length < jobs.length ? uniq([...fitting, UNTRACKED_JOBS]) : jobs;
      // What the run says about its other jobs is dropped, so it clears nothing any more.
      return [run, { ...run, failedJobs, jobs: run.jobs && { passed: '', skipped: [], isComplete: false } }];
    }),
  );
}

/** A job must not turn red again when the run that cleared it is dropped. */
function withoutJobsClearedByOthers(
  workflow: WorkflowRuns,
  run: RunSummary,
  kept: ReadonlySet<RunSummary>,
): RunSummary {
  const settled = getVerdict(workflow).cleared.filter(
    (failure) => failure.run === run && !(failure.by && kept.has(failure.by)),
  );
  if (settled.length === 0) return run;
  const jobs = new Set(settled.map(({ job }) => job));
  return { ...run, failedJobs: getFailedJobs(run).filter((job) => !jobs.has(job)) };
}

/** A pass must not look like a recovery when the failure that it left red is dropped. */
function keepRedPasses(before: WorkflowRuns, after: WorkflowRuns, kept: ReadonlySet<RunSummary>): Runs {
  const { redPasses } = getVerdict(before);
  if (redPasses.length === 0) return after.runs;
  const originals = before.runs.filter((run) => kept.has(run));
  const stillRed = getVerdict(after).redPasses;
  return after.runs.map((run, index) =>
    redPasses.includes(originals[index] ?? run) && !stillRed.includes(run) ? { ...run, isStillRed: true } : run,
  ) as Runs;
}
