import { BackgroundJob, Clock, LOGGER } from '@crowsnest/platform';
import { DAY_MS, HOUR_MS } from '@crowsnest/utils';
import { Inject, Injectable } from '@nestjs/common';
import { chunk } from 'es-toolkit';
import type { Logger } from 'pino';
import { MOMENTUM_CONFIG, type MomentumConfig } from '../common/momentum.config';
import { Database } from '../database/database';
import { getFirstRetainedDay, startOfDay } from '../domain/days';
import { MAX_STALE_MS } from '../domain/freshness';
import { deleteOldClosures } from '../hosted/hosted.store';
import { deleteUnusedCandidates } from '../sources/candidates.store';
import {
  DAILY_METRIC_TABLES,
  deleteExpiredCache,
  deleteOldActivity,
  deleteOldMetrics,
  deleteUnwantedRepositories,
  listRepositoryIds,
  markTrackedAsWanted,
} from './retention.store';

/** A repository that is no longer tracked keeps its history for at least this long. */
const GRACE_DAYS = 90;
/** How many repositories one statement works on, which keeps it short. */
const REPOS_PER_STEP = 200;

/**
 * Deletes expired metrics, cache entries, candidates and untracked repositories. Releases and weekly counts stay with
 * their repository.
 */
@Injectable()
export class RetentionJob extends BackgroundJob {
  constructor(
    @Inject(MOMENTUM_CONFIG) private readonly config: MomentumConfig,
    private readonly clock: Clock,
    @Inject(LOGGER) logger: Logger,
    private readonly database: Database,
  ) {
    super(logger, 6 * HOUR_MS, 'Cannot remove old metrics yet');
  }

  async run(signal: AbortSignal): Promise<void> {
    const now = this.clock.now();
    const ago = (milliseconds: number): Date => new Date(now.getTime() - milliseconds);
    const { retentionDays } = this.config;
    const firstKept = startOfDay(getFirstRetainedDay(now, retentionDays));
    // A repository may have stayed on a radar for up to a day after it was last seen there.
    const unwantedSince = ago((Math.max(GRACE_DAYS, retentionDays) + 1) * DAY_MS);

    await this.database.asService((sql) => deleteExpiredCache(sql, ago(MAX_STALE_MS)));
    await this.database.asService((sql) => deleteOldClosures(sql, now));
    await this.database.asService((sql) => deleteUnusedCandidates(sql, now));
    for (const ids of chunk(await this.database.asService(listRepositoryIds), REPOS_PER_STEP)) {
      if (signal.aborted) return;
      await this.database.asService((sql) => markTrackedAsWanted(sql, ids, now));
      if (retentionDays === 0) continue;
      for (const table of DAILY_METRIC_TABLES)
        await this.database.asService((sql) => deleteOldMetrics(sql, table, ids, firstKept));
      await this.database.asService((sql) => deleteOldActivity(sql, ids, firstKept));
      await this.database.asService((sql) => deleteUnwantedRepositories(sql, ids, unwantedSince));
    }
    await this.database.vacuum();
  }
}
