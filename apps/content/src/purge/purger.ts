import { repoRanges } from '@crowsnest/entities';
import { errorMessage } from '@crowsnest/utils';
import { BackgroundJob, ServiceContext } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';
import { ContentTable } from '../store/content-table';
import { WriteQueues } from '../store/write-queues';
import { purgeStep } from './purge-step';

/** For what a crash or another replica left. */
const LOOK_EVERY_MS = 30_000;

/** Removes the items of deleted repositories. Replicas may work on one at once: each step is guarded like any write. */
@Injectable()
export class Purger extends BackgroundJob {
  constructor(
    context: ServiceContext,
    private readonly table: ContentTable,
    private readonly queues: WriteQueues,
  ) {
    super(context.logger, LOOK_EVERY_MS, 'Cannot remove a deleted repository yet');
  }

  async run(signal: AbortSignal): Promise<void> {
    for await (const entries of this.table.entries(repoRanges.purges, { isDescending: false, wanted: 100 })) {
      for (const { position: scope } of entries)
        await this.purge(scope, signal).catch((error: unknown) => this.logFailure(errorMessage(error)));
    }
  }

  private async purge(scope: string, signal: AbortSignal): Promise<void> {
    for (let stage: number | undefined = 0; stage !== undefined && !signal.aborted;) {
      const from: number = stage;
      stage = await this.queues.run(scope, (work) => purgeStep(work, this.table, scope, from));
    }
  }
}
