import { repoRanges } from '@crowsnest/entities';
import { BackgroundJob, LOGGER } from '@crowsnest/platform';
import { errorMessage } from '@crowsnest/utils';
import { Inject, Injectable } from '@nestjs/common';
import type { Logger } from 'pino';
import { ContentTable } from '../store/content-table';
import { WriteQueues } from '../store/write-queues';
import { purgeStep } from './purge-step';

/** A deletion wakes the job. The interval picks up what a crash or another replica left unfinished. */
const INTERVAL_MS = 30_000;

/** Removes the items of deleted repositories. Replicas may work on one at once: each step is guarded like any write. */
@Injectable()
export class PurgeJob extends BackgroundJob {
  constructor(
    @Inject(LOGGER) logger: Logger,
    private readonly table: ContentTable,
    private readonly queues: WriteQueues,
  ) {
    super(logger, INTERVAL_MS, 'Cannot remove a deleted repository yet');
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
      stage = await this.queues.run(scope, (unit) => purgeStep(unit, this.table, scope, from));
    }
  }
}
