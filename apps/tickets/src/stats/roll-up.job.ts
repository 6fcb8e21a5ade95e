import { BackgroundJob, LOGGER } from '@crowsnest/platform';
import { GroupCommit } from '@crowsnest/utils';
import { Inject, Injectable } from '@nestjs/common';
import type { Logger } from 'pino';
import { TalliesStore } from '../storage/tallies.store';

const INTERVAL_MS = 10_000;
/** Limits how long a request for statistics, or a shutdown, waits for the job. */
const MAX_ROUNDS_PER_RUN = 100;

/** Adds the journals to the daily roll-ups of the fleet and its teams. Concurrent callers share one run. */
@Injectable()
export class RollUpJob extends BackgroundJob {
  private readonly sharedRun = new GroupCommit<void>(() => this.rollUp());

  constructor(
    @Inject(LOGGER) logger: Logger,
    private readonly tallies: TalliesStore,
  ) {
    super(logger, INTERVAL_MS, 'Cannot roll up the statistics yet');
  }

  run(): Promise<void> {
    return this.sharedRun.add();
  }

  private async rollUp(): Promise<void> {
    for (let round = 1; await this.tallies.rollUpJournals(); round++) {
      if (round === MAX_ROUNDS_PER_RUN) return this.wake();
    }
  }
}
