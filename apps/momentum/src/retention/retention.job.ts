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
import { IS_TRACKED } from '../storage/repositories.store';

const GRACE_DAYS = 90;
/** How many repositories one statement works on, which keeps it short. */
const REPOS_PER_STEP = 200;

/** Deletes expired metrics, cache entries, candidates and untracked repositories. Releases and weekly counts stay with their repository. */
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
    const query = <T>(text: string, ...parameters: unknown[]): Promise<T> =>
      this.database.asService((sql) => sql.query<T>(text, parameters));

    await query('DELETE FROM repo_cache WHERE expires_at < $1', ago(MAX_STALE_MS));
    await this.database.asService((sql) => deleteOldClosures(sql, now));
    await this.database.asService((sql) => deleteUnusedCandidates(sql, now));
    const all = await query<{ id: string }[]>('SELECT id FROM repositories ORDER BY id');
    for (const ids of chunk(
      all.map(({ id }) => id),
      REPOS_PER_STEP,
    )) {
      if (signal.aborted) return;
      await query(`UPDATE repositories SET last_wanted_at = $2 WHERE id = ANY ($1) AND ${IS_TRACKED}`, ids, now);
      if (retentionDays === 0) continue;
      const firstKept = startOfDay(getFirstRetainedDay(now, retentionDays));
      for (const table of ['star_metrics', 'issue_metrics']) {
        await query(`DELETE FROM ${table} WHERE repository_id = ANY ($1) AND recorded_at < $2`, ids, firstKept);
      }
      await query(
        "DELETE FROM activity WHERE repository_id = ANY ($1) AND occurred_at < $2 AND type <> 'release'",
        ids,
        firstKept,
      );
      // It may have stayed on a radar for up to a day after it was last seen there.
      const unwantedSince = ago((Math.max(GRACE_DAYS, retentionDays) + 1) * DAY_MS);
      await query(
        `DELETE FROM repositories WHERE id = ANY ($1) AND last_wanted_at < $2 AND NOT ${IS_TRACKED}`,
        ids,
        unwantedSince,
      );
    }
    await this.database.vacuum();
  }
}
