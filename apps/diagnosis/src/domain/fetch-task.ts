/** Decides which runs' logs and reports are fetched, and when a fetch is tried again. */
import { DIAGNOSIS_LIMITS, isFetchable, isPlainEvent, SOURCES, type Run } from '@crowsnest/contracts';
import type { FetchTask } from '@crowsnest/entities';
import { findStepSignature } from '@crowsnest/extractor';
import { addMilliseconds, DAY_MS, HOUR_MS, MINUTE_MS } from '@crowsnest/utils';
import { uniqBy } from 'es-toolkit';
import { hash } from 'node:crypto';
import type { LogSettings } from './log-settings';

/** A new consumer starts at the topic's oldest record. Last week's logs are not worth this hour's rate limit. */
const MAX_AGE_MS = DAY_MS;
const RETRY_GAPS_MS = [10_000, MINUTE_MS, 5 * MINUTE_MS, 30 * MINUTE_MS, 2 * HOUR_MS];

export interface FailedHostJob {
  readonly id: string;
  readonly name: string;
  readonly url?: string;
  readonly failedStep?: string;
  /** GitLab's `failure_reason`. */
  readonly reason?: string;
}

/** `sources` are the CI systems for which there is a token. */
export function createTask(
  run: Run,
  sources: readonly string[],
  settings: LogSettings,
  now: string,
): FetchTask | undefined {
  const { repo, repoId, source, workflowName, runId, runAttempt, status, commit, acceptedAt, finishedAt } = run;
  const failedJobs = (run.failedJobs ?? []).map(({ name, url, reason, steps }) => ({
    name,
    url,
    reason,
    failedStep: steps[0],
  }));
  const isPlain = isPlainEvent(run);
  const canFetch = isFetchable(run, sources);
  // A pass matters only for its test reports, and a pass from inside a job comes before there are any.
  const mayHaveReports = settings.readLogs && (source === SOURCES.gitlabCi || settings.testArtifacts.length > 0);
  const isWanted =
    status === 'failure'
      ? canFetch || failedJobs.some(({ reason, failedStep }) => reason ?? findStepSignature(failedStep))
      : canFetch && mayHaveReports && !isPlain && !run.isBaseline;
  if (!isWanted || runId === undefined || addMilliseconds(acceptedAt, MAX_AGE_MS) < now) return undefined;

  return {
    id: hash('sha1', JSON.stringify([repo, source, runId, runAttempt, status, finishedAt, run.job]), 'base64url'),
    // Someone is about to be told of a new failure. What a new watch finds red can wait.
    queue: status === 'failure' && !run.isBaseline ? 'urgent' : 'background',
    dueAt: acceptedAt < now ? acceptedAt : now,
    failures: 0,
    run: {
      repo,
      repoId,
      source,
      workflowName,
      runId,
      runAttempt,
      status,
      commit,
      acceptedAt,
      finishedAt,
      failedJobs,
      isPlain,
    },
  };
}

/** Returns nothing if it is time to give up. `waitMs` is how long a rate limit lasts, which uses up no retry. */
export function scheduleRetry(task: FetchTask, now: string, waitMs?: number): FetchTask | undefined {
  const gapMs = waitMs ?? RETRY_GAPS_MS[task.failures];
  if (gapMs === undefined || addMilliseconds(task.run.acceptedAt, MAX_AGE_MS) < now) return undefined;
  const failures = task.failures + (waitMs === undefined ? 1 : 0);
  return { ...task, queue: 'background', dueAt: addMilliseconds(now, Math.max(gapMs, 1_000)), failures };
}

/** The legs of a matrix that fail in the same step nearly always fail for the same reason, so one stands for all. */
export function selectDistinctJobs(jobs: readonly FailedHostJob[]): FailedHostJob[] {
  const getKind = ({ name, failedStep, reason }: FailedHostJob): string =>
    JSON.stringify([name.replace(/ \(.*?\)(?= \/ |$)|:? \[.*\]$| \d+\/\d+$/g, ''), failedStep, reason]);
  return uniqBy(jobs, getKind).slice(0, DIAGNOSIS_LIMITS.logsFetchedPerRun);
}
