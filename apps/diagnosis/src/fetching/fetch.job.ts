import type { Lease } from '@crowsnest/dynamo';
import { DiagnosisEntities, type FetchTask, type TaskQueue } from '@crowsnest/entities';
import { BackgroundJob, Clock, LeaseFactory, LOGGER } from '@crowsnest/platform';
import { errorMessage, sleep, UnavailableError } from '@crowsnest/utils';
import { Inject, Injectable } from '@nestjs/common';
import type { Logger } from 'pino';
import { scheduleRetry } from '../domain/fetch-task';
import type { HostError } from '../hosts/ci-host';
import { CiHosts } from '../hosts/ci-hosts';
import { PolicyService } from '../policy/policy.service';
import { TasksStore } from '../storage/tasks.store';
import { LogFetcher } from './log-fetcher';
import { ReportFetcher } from './report-fetcher';

/** How soon the fetching replica notices a retry, or what another one has queued. */
const INTERVAL_MS = 2_000;
/** Each queue has its own slots, so that a new failure never waits behind a new watch's backlog. */
const CONCURRENT_TASKS = new Map<TaskQueue, number>([
  ['urgent', 8],
  ['background', 2],
]);

/** Runs the tasks that are due, on the one replica that holds the lease. */
@Injectable()
export class FetchJob extends BackgroundJob {
  private readonly lease: Lease;
  private readonly running = new Map<string, { queue: TaskQueue; done: Promise<void>; isFinished: boolean }>();

  constructor(
    @Inject(LOGGER) logger: Logger,
    private readonly clock: Clock,
    leases: LeaseFactory,
    { table }: DiagnosisEntities,
    private readonly hosts: CiHosts,
    private readonly policy: PolicyService,
    private readonly tasks: TasksStore,
    private readonly logs: LogFetcher,
    private readonly reports: ReportFetcher,
  ) {
    super(logger, INTERVAL_MS, 'Cannot fetch logs yet');
    this.lease = leases.create(table, 'fetching');
  }

  async run(signal: AbortSignal): Promise<void> {
    // A task that finishes while its queue is being read may still be in the result, so it is forgotten only here.
    for (const [id, { isFinished }] of this.running) if (isFinished) this.running.delete(id);
    for (const [queue, slots] of CONCURRENT_TASKS) {
      const listed = await this.tasks.list(queue, 2 * slots);
      if ((listed.length === 0 && this.running.size === 0) || !(await this.lease.acquire())) continue;
      const now = this.clock.now().toISOString();
      for (const task of listed) {
        const busy = [...this.running.values()].filter((other) => other.queue === queue).length;
        // An urgent task is always due, even if the replica that queued it has a clock that is ahead.
        const isDue = queue === 'urgent' || task.dueAt <= now;
        if (isDue && busy < slots && !this.running.has(task.id) && !signal.aborted) this.start(task, signal);
      }
    }
  }

  override async beforeApplicationShutdown(): Promise<void> {
    await this.stop();
    this.hosts.close();
    await Promise.all([...this.running.values()].map(({ done }) => done));
    await this.lease.release().catch(() => undefined);
  }

  private start(task: FetchTask, signal: AbortSignal): void {
    const slot = {
      queue: task.queue,
      isFinished: false,
      done: this.execute(task, signal)
        .catch((error: unknown) => {
          if (!signal.aborted) this.logFailure(errorMessage(error));
          return sleep(INTERVAL_MS, signal);
        })
        .finally(() => {
          slot.isFinished = true;
          this.wake();
        }),
    };
    this.running.set(task.id, slot);
  }

  /** If this throws, the task stays in its queue. */
  private async execute(task: FetchTask, signal: AbortSignal): Promise<void> {
    const errors = await this.fetch(task, signal).catch((error: unknown) => {
      if (error instanceof UnavailableError || signal.aborted) throw error;
      // A fault of our own must not block the queue for ever.
      this.logger.error({ repo: task.run.repo, cause: errorMessage(error) }, 'Fetching the logs of a run failed');
      return [{ isTransient: true, waitMs: undefined }];
    });
    signal.throwIfAborted();
    const transient = errors.filter(({ isTransient }) => isTransient);
    const waitMs = transient.find((error) => error.waitMs !== undefined)?.waitMs;
    await this.tasks.finish(
      task,
      transient.length > 0 ? scheduleRetry(task, this.clock.now().toISOString(), waitMs) : undefined,
    );
  }

  private async fetch(task: FetchTask, signal: AbortSignal): Promise<Pick<HostError, 'isTransient' | 'waitMs'>[]> {
    const { run } = task;
    const settings = await this.policy.getSettings(run.repo);
    const host = this.hosts.find(run.source);
    const logErrors = run.status === 'failure' ? await this.logs.fetch(task, host, settings, signal) : [];
    const reportErrors = host && settings.readLogs ? await this.reports.fetch(run, host, settings, signal) : [];
    return [...logErrors, ...reportErrors];
  }
}
