import { GithubUnavailableError, undefinedIfRejected, type GithubReader } from '@crowsnest/github';
import { BackgroundJob, Clock, LOGGER } from '@crowsnest/platform';
import { MINUTE_MS } from '@crowsnest/utils';
import { Inject, Injectable } from '@nestjs/common';
import type { Logger } from 'pino';
import { OutboxRelayJob } from '../activity/outbox-relay.job';
import { Database } from '../database/database';
import type { Repository } from '../database/entities';
import { toDayNumber, toWeekNumber } from '../domain/days';
import { readWeeks } from '../domain/weekly-history';
import { LowPriorityGithub } from '../github/low-priority-github';
import { fetchClosingDays } from '../github/rest-api';
import { fetchHistoryPage } from '../github/star-history-api';
import { claimBackfill, saveBackfilledWeeks, saveClosingDays, scheduleBackfill } from './backfill.store';

const POLL_INTERVAL_MS = 30_000;
const RETRY_MS = 10 * MINUTE_MS;

/** Reads the past of tracked repositories: their stars back to their creation, and when they last closed issues. */
@Injectable()
export class BackfillJob extends BackgroundJob {
  constructor(
    private readonly clock: Clock,
    @Inject(LOGGER) logger: Logger,
    private readonly database: Database,
    private readonly github: LowPriorityGithub,
    private readonly relay: OutboxRelayJob,
  ) {
    super(logger, POLL_INTERVAL_MS, 'Cannot read older history yet');
  }

  async run(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      const repository = await this.database.asService((sql) => claimBackfill(sql, this.clock.now()));
      if (!repository) return;
      const schedule = (time: Date | null): Promise<void> =>
        this.database.asService((sql) => scheduleBackfill(sql, repository.id, time));
      try {
        const github = await this.github.forRepo(repository.full_name);
        if (repository.closings_read_day === null) await this.readClosings(github, repository);
        if (!repository.has_all_weeks) await undefinedIfRejected(this.readStars(github, repository, signal));
        await schedule(signal.aborted ? this.clock.now() : null);
      } catch (error) {
        if (!(error instanceof GithubUnavailableError)) throw error;
        const waitMs = signal.aborted ? 0 : (error.retryAfterMs ?? RETRY_MS);
        return schedule(new Date(this.clock.now().getTime() + waitMs));
      }
    }
  }

  /** GitHub rejects the request if issues are turned off. */
  private async readClosings(github: GithubReader, { id, full_name }: Repository): Promise<void> {
    const days = (await undefinedIfRejected(fetchClosingDays(github, full_name))) ?? [];
    await this.database.asService((sql) => saveClosingDays(sql, id, days, this.clock.now()));
    this.relay.wake();
  }

  /** Each page is saved at once, so that the work goes on from there after a pause. */
  private async readStars(github: GithubReader, repository: Repository, signal: AbortSignal): Promise<void> {
    const { id, full_name, backfill_position, current_stars } = repository;
    const today = toDayNumber(this.clock.now());
    let position = backfill_position ?? { nextPage: 1, week: toWeekNumber(today) + 1, stars: current_stars };
    while (!signal.aborted) {
      const { weeks, isLast } = await fetchHistoryPage(github, full_name, position.nextPage);
      const read = readWeeks(position, weeks, today);
      await this.database.asService((sql) =>
        saveBackfilledWeeks(sql, id, read.readings, isLast ? null : read.position),
      );
      if (isLast) return;
      position = read.position;
    }
  }
}
