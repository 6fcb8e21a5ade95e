import { PeriodicTask } from '@crowsnest/utils';
import type { BeforeApplicationShutdown, OnApplicationBootstrap } from '@nestjs/common';
import type { ServiceContext } from './service-context';

/** A provider whose work runs at the start, then after each interval, and whenever it is woken. */
export abstract class BackgroundJob implements OnApplicationBootstrap, BeforeApplicationShutdown {
  private routine: PeriodicTask | undefined;

  constructor(
    private readonly owner: Pick<ServiceContext, 'logger'>,
    private readonly everyMs: number,
    private readonly complaint: string,
  ) {}

  abstract run(signal: AbortSignal): Promise<void>;

  onApplicationBootstrap(): void {
    this.routine = new PeriodicTask(
      this.everyMs,
      (signal) => this.run(signal),
      (cause) => this.report(cause),
    );
    this.wake();
  }

  wake(): void {
    this.routine?.wake();
  }

  async stop(): Promise<void> {
    await this.routine?.stop();
  }

  beforeApplicationShutdown(): Promise<void> {
    return this.stop();
  }

  protected report(cause: string): void {
    this.owner.logger.warn({ cause }, this.complaint);
  }
}
