/** Reads a finished run's jobs, and works out which of them really failed. */
import { HOUR_MS, MINUTE_MS } from '@crowsnest/utils';
import type { RawJob } from '../domain/classify-run';
import { cleanJobResults } from '../domain/job-results';
import type { ActionsApi, GithubJob } from './actions-api';
import { UNKNOWN_JOBS, type GithubRun, type RunJobs } from './github-run';

/** GitHub shows a job that hits its time limit as cancelled. Only its annotations tell the two apart. */
const TIMED_OUT = /exceeded the maximum execution time/i;
const RUN_CANCELLED = /higher priority waiting request|run was cancell?ed by/i;
const CANCELLED_BY_SIBLING = /was cancell?ed because/i;
const DEFAULT_TIME_LIMIT_MS = 6 * HOUR_MS;
const MAX_ANNOTATION_CALLS = 10;
/** The jobs that one cancellation ends do so within this time. */
const CANCELLATION_MS = MINUTE_MS;
const MAX_SUMMARY_JOB_MS = 2 * MINUTE_MS;

export async function readRunJobs(api: ActionsApi, repo: string, run: GithubRun): Promise<RunJobs> {
  const { jobs, isComplete } = await api.listJobs(repo, run);
  if (jobs.length === 0) return UNKNOWN_JOBS;
  const getNames = (matches: (job: GithubJob) => boolean): string[] => jobs.filter(matches).map(({ name }) => name);

  if (run.conclusion === 'success') {
    // A job that failed in a passing run has `continue-on-error`.
    const hasRun = (job: GithubJob): boolean => job.conclusion === 'success' || hasFailed(job);
    const results = { failed: [], passed: getNames(hasRun), skipped: getNames((job) => !hasRun(job)), isComplete };
    return { results: cleanJobResults(results), failedJobs: [] };
  }

  const cancellations = await readCancellations(api, repo, jobs);
  const isCancelled =
    run.conclusion === 'cancelled' || (cancellations.isRunCancelled && !haveJobsContinued(jobs, cancellations.firstAt));
  const cancelledAt = isCancelled ? cancellations.firstAt : undefined;
  const failed = jobs.filter(
    (job) =>
      cancellations.timedOut.includes(job) ||
      ((hasFailed(job) || hasFailedBeforeCancel(job)) && !isCausedByCancellation(job, cancelledAt)),
  );
  // A cancelled run clears nothing.
  const hasPassed = (job: GithubJob): boolean => !isCancelled && job.conclusion === 'success';
  const results = {
    failed: failed.map(({ name }) => name),
    passed: getNames(hasPassed),
    skipped: getNames((job) => !hasPassed(job) && !failed.includes(job)),
    isComplete: isComplete && !isCancelled,
  };
  return {
    results: cleanJobResults(results),
    failedJobs: failed.map((job) => toRawJob(job, cancellations.timedOut.includes(job))),
    isSuperseded: isCancelled && failed.length === 0,
  };
}

interface Cancellations {
  readonly timedOut: readonly GithubJob[];
  /** When the first job that did not time out was cancelled, in epoch milliseconds. */
  readonly firstAt?: number;
  /** True if an annotation says that a person or a newer run cancelled the run. */
  readonly isRunCancelled: boolean;
}

/** Reads the annotations of the jobs in the order in which they ended, and of only one job for each cancellation. */
async function readCancellations(api: ActionsApi, repo: string, jobs: readonly GithubJob[]): Promise<Cancellations> {
  const cancelled = jobs
    .filter(({ conclusion }) => conclusion === 'cancelled')
    .sort((a, b) => toTime(a.completed_at) - toTime(b.completed_at) || 0);
  let timedOut: GithubJob[] = [];
  let isRunCancelled = false;
  let calls = 0;
  let explainedUntil = -Infinity;
  for (const job of cancelled) {
    if (toTime(job.completed_at) <= explainedUntil || calls++ >= MAX_ANNOTATION_CALLS) continue;
    const messages = (await api.listAnnotations(repo, job))?.join('\n');
    if (messages === undefined) {
      timedOut = cancelled.filter(
        (other) => toTime(other.completed_at) - toTime(other.started_at) >= DEFAULT_TIME_LIMIT_MS,
      );
      break;
    }
    if (TIMED_OUT.test(messages)) timedOut.push(job);
    else if (RUN_CANCELLED.test(messages) || CANCELLED_BY_SIBLING.test(messages))
      explainedUntil = toTime(job.completed_at) + CANCELLATION_MS;
    isRunCancelled ||= RUN_CANCELLED.test(messages);
  }
  const first = cancelled.find((job) => !timedOut.includes(job) && job.completed_at);
  return { timedOut, firstAt: first && toTime(first.completed_at), isRunCancelled };
}

/** A newer run can also cancel just one job, with the same annotation. The other jobs then carry on. */
function haveJobsContinued(jobs: readonly GithubJob[], cancelledAt = NaN): boolean {
  return jobs.some(({ conclusion, started_at, completed_at }) => {
    const start = toTime(started_at);
    const end = toTime(completed_at);
    const limitMs = start < cancelledAt ? CANCELLATION_MS : MAX_SUMMARY_JOB_MS;
    return conclusion !== 'skipped' && end - Math.max(start, cancelledAt) > limitMs;
  });
}

/** A job with `if: always()` that sums up the others starts after they are cancelled, and then fails. */
function isCausedByCancellation({ started_at, completed_at }: GithubJob, cancelledAt: number | undefined): boolean {
  return cancelledAt !== undefined && toTime(started_at) >= cancelledAt && toTime(completed_at) > cancelledAt;
}

/** A job that cancels its own run after a failed step is itself shown as cancelled. */
function hasFailedBeforeCancel({ conclusion, steps }: GithubJob): boolean {
  const firstUnsuccessful = steps?.find((step) => hasFailed(step) || step.conclusion === 'cancelled');
  return conclusion === 'cancelled' && firstUnsuccessful !== undefined && hasFailed(firstUnsuccessful);
}

function hasFailed({ conclusion }: { conclusion?: string | null }): boolean {
  return conclusion === 'failure' || conclusion === 'timed_out';
}

function toRawJob({ name, html_url, steps }: GithubJob, hasTimedOut: boolean): RawJob {
  const stopped = (steps ?? []).filter((step) => hasFailed(step) || (hasTimedOut && step.conclusion === 'cancelled'));
  return { name, url: html_url, steps: stopped.map((step) => step.name), hasTimedOut };
}

/** An absent time is NaN, which makes every comparison false. */
function toTime(time: string | null | undefined): number {
  return Date.parse(time ?? '');
}
