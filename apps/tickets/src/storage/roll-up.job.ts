import { BackgroundJob } from '@crowsnest/platform';
import { GroupCommit } from '@crowsnest/utils';
import type { Logger } from 'pino';

const INTERVAL_MS = 10_000;
/** Limits how long a request, or a shutdown, waits for the job. */
const MAX_ROUNDS_PER_RUN = 100;

/** Adds journals to the totals that they are for. Concurrent callers share one run. */
export abstract class RollUpJob extends BackgroundJob {
  private readonly sharedRun = new GroupCommit<void>(() => this.rollUp());

  constructor(
    logger: Logger,
    private readonly store: { rollUpJournals(): Promise<boolean> },
    what: string,
  ) {
    super(logger, INTERVAL_MS, `Cannot roll up ${what} yet`);
  }

  run(): Promise<void> {
    return this.sharedRun.add();
  }

  private async rollUp(): Promise<void> {
    for (let round = 1; await this.store.rollUpJournals(); round++) {
      if (round === MAX_ROUNDS_PER_RUN) return this.wake();
    }
  }
}
