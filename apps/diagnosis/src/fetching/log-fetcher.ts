import { getFailureId, SOURCES } from '@crowsnest/contracts';
import type { FetchTask, JobEvidence } from '@crowsnest/entities';
import { findStepSignature } from '@crowsnest/extractor';
import { Clock, Metrics } from '@crowsnest/platform';
import { sleep } from '@crowsnest/utils';
import { Injectable } from '@nestjs/common';
import { addEvidence, keepFailedJobs, toLogEvidence, type Findings } from '../domain/evidence';
import { scheduleRetry, selectDistinctJobs, type FailedHostJob } from '../domain/fetch-task';
import { explainAnnotations, explainFailureReason } from '../domain/host-explanations';
import { READING_IS_OFF, type LogSettings } from '../domain/log-settings';
import { HostError, type CiHost, type HostRun } from '../hosts/ci-host';
import { LogsService } from '../reading/logs.service';
import { DiagnosesStore } from '../storage/diagnoses.store';
import { LogRulesStore } from '../storage/log-rules.store';

/** A run's logs are saved together, so that its message has the best of them. One that takes longer follows later. */
const MAX_WAIT_FOR_SLOWEST_MS = 8_000;

/** Reads the logs of a failed run's jobs into its diagnosis. */
@Injectable()
export class LogFetcher {
  private readonly fetches: ReturnType<Metrics['counter']>;

  constructor(
    private readonly clock: Clock,
    private readonly logs: LogsService,
    private readonly rules: LogRulesStore,
    private readonly diagnoses: DiagnosesStore,
    metrics: Metrics,
  ) {
    this.fetches = metrics.counter('crowsnest_diagnosis_log_fetches_total', "Attempts to fetch a job's log", [
      'source',
      'outcome',
    ]);
  }

  /** Returns what went wrong at the host. The diagnosis says so too. */
  async fetch(
    task: FetchTask,
    host: CiHost | undefined,
    settings: LogSettings,
    signal: AbortSignal,
  ): Promise<HostError[]> {
    const { run } = task;
    if (!host || !settings.readLogs) {
      const jobs = run.failedJobs.flatMap(({ name, url, reason, failedStep }) => {
        if (reason) return { name, url, host: explainFailureReason(reason) };
        return findStepSignature(failedStep) ? { name, url, failedStep } : [];
      });
      await this.save(run, jobs, settings.readLogs ? undefined : READING_IS_OFF);
      return [];
    }

    const known = (await this.diagnoses.find(getFailureId(run)))?.jobs ?? [];
    // A job that reports from inside its run, and has sent its own log, has left nothing to fetch.
    if (run.isPlain && known.some(({ log, hostJobId }) => log && !hostJobId)) return [];
    try {
      const jobs = selectDistinctJobs(await listFailedJobs(run, host));
      const unread = jobs.filter(({ id }) => !known.some(({ hostJobId, log }) => hostJobId === id && log));
      return await this.readJobs(task, host, unread, signal);
    } catch (error) {
      if (!(error instanceof HostError)) throw error;
      signal.throwIfAborted();
      const inActions = run.failedJobs.filter(({ failedStep }) => findStepSignature(failedStep));
      const named = inActions.map(({ name, url, failedStep }) => ({ name, url, failedStep }));
      await this.save(run, named, this.toNote(task, error));
      return [error];
    }
  }

  private async readJobs(
    task: FetchTask,
    host: CiHost,
    jobs: readonly FailedHostJob[],
    signal: AbortSignal,
  ): Promise<HostError[]> {
    const errors: HostError[] = [];
    const finished: JobEvidence[] = [];
    const reads = jobs.map(async (job) => {
      const { evidence, error } = await this.readJob(task, host, job);
      if (error) errors.push(error);
      finished.push(evidence);
      return evidence;
    });
    const settled = new AbortController();
    void Promise.allSettled(reads).then(() => settled.abort());

    await sleep(MAX_WAIT_FOR_SLOWEST_MS, settled.signal);
    const early = settled.signal.aborted ? [] : finished.filter(({ log }) => log);
    if (early.length > 0) await this.save(task.run, early);
    const all = await Promise.all(reads);
    // A shutdown aborts the downloads, which is not the host's fault.
    signal.throwIfAborted();
    await this.save(task.run, all);
    return errors;
  }

  private async readJob(
    task: FetchTask,
    host: CiHost,
    job: FailedHostJob,
  ): Promise<{ evidence: JobEvidence; error?: HostError }> {
    const { run } = task;
    let read: Pick<JobEvidence, 'log' | 'note'>;
    let error: HostError | undefined;
    try {
      read = toLogEvidence(await this.logs.explain(run, job.name, 'failure', await host.openLog(run, job)));
    } catch (thrown) {
      if (!(thrown instanceof HostError)) throw thrown;
      error = thrown;
      read = { note: this.toNote(task, error) };
    }
    const outcome = error ? (error.waitMs === undefined ? 'failed' : 'deferred') : 'read';
    this.fetches.inc({ source: run.source, outcome });

    const isUnclear = (read.log?.category ?? 'unknown') === 'unknown' && !read.log?.signature;
    const explained =
      explainFailureReason(job.reason) ?? (isUnclear ? await this.readAnnotations(run, host, job) : undefined);
    return {
      evidence: {
        name: job.name,
        url: job.url,
        hostJobId: job.id,
        failedStep: job.failedStep,
        ...read,
        ...(explained && { host: explained }),
      },
      error,
    };
  }

  /** Annotations are optional, so it is not an error if the token cannot read them. */
  private async readAnnotations(run: HostRun, host: CiHost, job: FailedHostJob): Promise<JobEvidence['host']> {
    try {
      const messages = await host.listAnnotations(run, job);
      return messages.length > 0 ? explainAnnotations(messages, await this.rules.list()) : undefined;
    } catch (error) {
      if (error instanceof HostError) return undefined;
      throw error;
    }
  }

  private save(run: HostRun, jobs: readonly JobEvidence[], note?: string): Promise<void> {
    const isRetriedInPlace = run.source === SOURCES.gitlabCi && !run.isPlain && run.failedJobs.length > 0;
    return this.diagnoses.update(run, (findings) => {
      const current = isRetriedInPlace
        ? keepFailedJobs(
            findings,
            run.failedJobs.map(({ name }) => name),
          )
        : findings;
      return jobs.reduce<Findings>(addEvidence, { ...current, note });
    });
  }

  private toNote(task: FetchTask, { message, isTransient, waitMs }: HostError): string {
    const isRetried = isTransient && scheduleRetry(task, this.clock.now().toISOString(), waitMs) !== undefined;
    return isRetried ? `${message} Crowsnest will try again.` : message;
  }
}

async function listFailedJobs(run: HostRun, host: CiHost): Promise<FailedHostJob[]> {
  const jobs = await host.listFailedJobs(run);
  if (jobs.length > 0) return jobs;
  throw run.isPlain
    ? new HostError('No job of the run has ended with a failure yet.', true)
    : new HostError("The run has no failed job, and so no log. Its workflow's file may be invalid.", false);
}
