/** Works out a workflow's verdict by replaying its runs in order, so the order of their arrival does not matter. */
import { UNKNOWN_JOB, UNTRACKED_JOBS, type Verdict } from '@crowsnest/contracts';
import type { RunSummary, WorkflowState } from '@crowsnest/entities';
import { addMilliseconds, DAY_MS } from '@crowsnest/utils';
import { clearsFailure, isOnOtherBranch, type JobFailure } from './clearing';
import { getJobIndex } from './job-index';
import { getFailedJobs } from './run-summary';

/** A workflow's runs, newest first. */
export type WorkflowRuns = Pick<WorkflowState, 'source' | 'runs'>;

export interface WorkflowVerdict {
  /** `failure` while a job that failed has not been cleared, even if the failure was dismissed. */
  readonly status: Verdict;
  /** The runs since `status` last changed, newest first. */
  readonly streak: readonly RunSummary[];
  /** The failures that make the workflow red, newest first. It is empty if they are all dismissed. */
  readonly redRuns: readonly RunSummary[];
  /** The failures that have not been cleared, newest first. */
  readonly open: readonly JobFailure[];
  /** Each other failure, with the first run that cleared it. There is no such run if the job was taken as removed. */
  readonly cleared: readonly (JobFailure & { readonly by?: RunSummary })[];
  /** The passes that left the workflow failing. */
  readonly redPasses: readonly RunSummary[];
}

/**
 * GitLab omits the jobs that its rules leave out, and a plain event names only its own job. There, a job counts as
 * removed once it has been missing from this many runs in a row, and for longer than any monthly schedule takes.
 */
export const RUNS_TO_PROVE_REMOVAL = 10;
export const TIME_TO_PROVE_REMOVAL_MS = 35 * DAY_MS;

interface OpenFailure extends JobFailure {
  /** The latest run that had the job, and the runs without it since then. */
  lastSeenIn: RunSummary;
  missingFrom?: Set<unknown>;
}

/** Runs are immutable, and each decision asks about the same ones several times. */
const verdicts = new WeakMap<WorkflowRuns['runs'], WorkflowVerdict>();

export function getVerdict(workflow: WorkflowRuns): WorkflowVerdict {
  let verdict = verdicts.get(workflow.runs);
  if (!verdict) verdicts.set(workflow.runs, (verdict = replay(workflow)));
  return verdict;
}

/** Returns the run that decides the verdict: the latest failure that has not been cleared, or else the latest run. */
export function getDecidingRun(workflow: WorkflowRuns): RunSummary {
  const { open } = getVerdict(workflow);
  // A job that still makes the workflow red goes before one whose failures were dismissed.
  const deciding = open.find(({ run }) => !run.forgotten) ?? open[0];
  return open.find(({ job }) => job === deciding?.job)?.run ?? workflow.runs[0];
}

/** Returns the latest run after which the workflow was green. */
export function findLastGreenRun(workflow: WorkflowRuns): RunSummary | undefined {
  const { status, streak } = getVerdict(workflow);
  return workflow.runs[status === 'success' ? 0 : streak.length];
}

function replay({ source, runs }: WorkflowRuns): WorkflowVerdict {
  const cleared: WorkflowVerdict['cleared'][number][] = [];
  const redPasses: RunSummary[] = [];
  let open: OpenFailure[] = [];
  let status: Verdict = 'success';
  let streak: RunSummary[] = [];
  let redRuns: RunSummary[] = [];

  for (const run of runs.toReversed()) {
    open = open.filter((failure) => {
      const by = clearsFailure(source, run, failure) ? run : undefined;
      if (!by && !provesRemoval(run, failure)) return true;
      cleared.push({ run: failure.run, job: failure.job, by });
      return false;
    });
    open.unshift(...getFailedJobs(run).map((job) => ({ run, job, lastSeenIn: run })));

    const isFailure = run.status === 'failure';
    const isStillRed = run.isStillRed === true && run !== runs[0];
    const next = isFailure || isStillRed || open.length > 0 ? 'failure' : 'success';
    if (next !== status) [status, streak] = [next, []];
    streak.unshift(run);
    if (!isFailure && status === 'failure') redPasses.push(run);
    if (isFailure && !run.forgotten) redRuns.unshift(run);
    else if (!isStillRed && open.every((failure) => failure.run.forgotten)) redRuns = [];
  }
  return { status, streak, redRuns, open, cleared, redPasses };
}

/** Counts the runs that leave the job out, and returns true once they are enough. */
function provesRemoval(run: RunSummary, failure: OpenFailure): boolean {
  const { job, lastSeenIn } = failure;
  // No run has a job of that name, so its absence proves nothing.
  if (job === UNTRACKED_JOBS) return false;
  if (!run.jobs || (job === UNKNOWN_JOB && !run.jobs.identifiesPipeline) || isOnOtherBranch(run, failure.run))
    return false;
  if (['skipped', 'failed'].includes(getJobIndex(run).getResult(job))) {
    [failure.lastSeenIn, failure.missingFrom] = [run, undefined];
    return false;
  }
  const missingFrom = (failure.missingFrom ??= new Set());
  if (getRunKey(run) !== getRunKey(lastSeenIn)) missingFrom.add(getRunKey(run));
  return (
    missingFrom.size >= RUNS_TO_PROVE_REMOVAL && run.at >= addMilliseconds(lastSeenIn.at, TIME_TO_PROVE_REMOVAL_MS)
  );
}

/** The reports of one run's jobs have the same key. */
export function getRunKey(run: RunSummary): unknown {
  return run.parentRunId ?? run.runId ?? run.runNumber ?? run;
}
