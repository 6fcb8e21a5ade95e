import { PeriodicTask } from '@crowsnest/utils';
import type { BeforeApplicationShutdown, OnApplicationBootstrap } from '@nestjs/common';
import type { Logger } from 'pino';

/**
 * A provider whose `run` is called at the start, after each interval, and whenever `wake` is called.
 *
 * `@nestjs/schedule` is not used: its intervals overlap a slow run, cannot be triggered early, and are not waited for
 * at shutdown, when the stores are about to close.
 */
export abstract class BackgroundJob implements OnApplicationBootstrap, BeforeApplicationShutdown {
  private task: PeriodicTask | undefined;

  constructor(
    protected readonly logger: Logger,
    private readonly intervalMs: number,
    private readonly failureMessage: string,
  ) {}

  abstract run(signal: AbortSignal): Promise<void>;

  onApplicationBootstrap(): void {
    this.task = new PeriodicTask(
      this.intervalMs,
      (signal) => this.run(signal),
      (cause) => this.logFailure(cause),
    );
    this.wake();
  }

  /** Runs the job now, or right after the current run. */
  wake(): void {
    this.task?.wake();
  }

  /** Waits for the current run, and schedules no more. */
  async stop(): Promise<void> {
    await this.task?.stop();
  }

  beforeApplicationShutdown(): Promise<void> {
    return this.stop();
  }

  protected logFailure(cause: string): void {
    this.logger.warn({ cause }, this.failureMessage);
  }
}
