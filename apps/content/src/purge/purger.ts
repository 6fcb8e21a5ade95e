import { repoRanges } from '@crowsnest/entities';
import { messageOf, Routine } from '@crowsnest/flow';
import { ServiceContext } from '@crowsnest/platform';
import { Injectable, type BeforeApplicationShutdown, type OnApplicationBootstrap } from '@nestjs/common';
import { ContentTable } from '../store/content-table';
import { WriteQueues } from '../store/write-queues';
import { purgeStep } from './purge-step';

/** For what a crash or another replica left. */
const LOOK_EVERY_MS = 30_000;

/** Removes the items of deleted repositories. Replicas may work on one at once: each step is guarded like any write. */
@Injectable()
export class Purger implements OnApplicationBootstrap, BeforeApplicationShutdown {
  private routine: Routine | undefined;

  constructor(
    private readonly context: ServiceContext,
    private readonly table: ContentTable,
    private readonly queues: WriteQueues,
  ) {}

  onApplicationBootstrap(): void {
    this.routine = new Routine(
      LOOK_EVERY_MS,
      (signal) => this.purgeAll(signal),
      (cause) => this.report(cause),
    );
    this.wake();
  }

  wake(): void {
    this.routine?.wake();
  }

  async beforeApplicationShutdown(): Promise<void> {
    await this.routine?.stop();
  }

  private async purgeAll(signal: AbortSignal): Promise<void> {
    for await (const entries of this.table.entries(repoRanges.purges, { isDescending: false, wanted: 100 })) {
      for (const { position: scope } of entries)
        await this.purge(scope, signal).catch((error: unknown) => this.report(messageOf(error)));
    }
  }

  private async purge(scope: string, signal: AbortSignal): Promise<void> {
    for (let stage: number | undefined = 0; stage !== undefined && !signal.aborted;) {
      const from: number = stage;
      stage = await this.queues.run(scope, (work) => purgeStep(work, this.table, scope, from));
    }
  }

  private report(cause: string): void {
    this.context.logger.warn({ cause }, 'Cannot remove a deleted repository yet');
  }
}
