import type { Timer } from '@crowsnest/entities';
import { BackgroundJob, Clock, LOGGER } from '@crowsnest/platform';
import { MINUTE_MS } from '@crowsnest/utils';
import { Inject, Injectable } from '@nestjs/common';
import pMap from 'p-map';
import type { Logger } from 'pino';
import { ReposService } from '../repos/repos.service';
import { TimersStore } from '../storage/timers.store';

const INTERVAL_MS = 3_000;
const CONCURRENT_TIMERS = 8;
/** After a restart, a sleep or a backlog, a run that seems to be missing may still be on its way. */
const CATCH_UP_MS = 2 * MINUTE_MS;

/** Fires the timers that are due. Replicas may race here, because firing a timer twice changes nothing. */
@Injectable()
export class TimersJob extends BackgroundJob {
  private lastRanAt = -Infinity;
  /** The last time at which runs were not being consumed promptly. Timers due before it wait for `CATCH_UP_MS`. */
  private lastBehindAt = -Infinity;

  constructor(
    @Inject(LOGGER) logger: Logger,
    private readonly clock: Clock,
    private readonly timers: TimersStore,
    private readonly repos: ReposService,
  ) {
    super(logger, INTERVAL_MS, 'Cannot fire timers yet');
  }

  /** Lets the job notice that the consumer of runs is behind. */
  reportConsumedEvent(acceptedAt: string): void {
    const now = this.clock.now().getTime();
    if (now - Date.parse(acceptedAt) > MINUTE_MS) this.lastBehindAt = now;
  }

  async run(signal: AbortSignal): Promise<void> {
    const startedAt = this.clock.now();
    if (startedAt.getTime() - this.lastRanAt > CATCH_UP_MS) this.lastBehindAt = startedAt.getTime();
    const isCatchingUp = startedAt.getTime() - this.lastBehindAt < CATCH_UP_MS;
    const fire = async (timer: Timer): Promise<void> => {
      if (signal.aborted || (isCatchingUp && Date.parse(timer.dueAt) <= this.lastBehindAt)) return;
      await this.repos.execute(timer.id, (now) => ({ type: 'fireTimer', now }), timer.repoVersion);
      await this.timers.delete(timer);
    };
    const due = this.timers.scanDue(startedAt.toISOString());
    await pMap(due, fire, { concurrency: CONCURRENT_TIMERS, stopOnError: false });
    this.lastRanAt = this.clock.now().getTime();
  }
}
