import { chunksOf, DAY_MS, HOUR_MS } from '@crowsnest/utils';
import { BackgroundJob, ServiceContext } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';
import { Database } from '../database/database';
import { deleteOldClosures } from '../hosted/hosted.store';
import { MAX_STALE_MS } from '../domain/freshness';
import { IS_TRACKED } from '../repositories/repositories.store';
import { getFirstRetainedDay, startOfDay } from '../domain/days';

const GRACE_DAYS = 90;
/** How many repositories one statement works on, which keeps it short. */
const REPOS_PER_STEP = 200;

/** Removes what has had its time. Releases stay as long as their repository. */
@Injectable()
export class RetentionJob extends BackgroundJob {
  constructor(
    private readonly context: ServiceContext,
    private readonly database: Database,
  ) {
    super(context.logger, 6 * HOUR_MS, 'Cannot remove old metrics yet');
  }

  async run(signal: AbortSignal): Promise<void> {
    const now = this.context.now();
    const ago = (milliseconds: number): Date => new Date(now.getTime() - milliseconds);
    const { retentionDays } = this.context.settings.momentum;
    const query = <T>(text: string, ...parameters: unknown[]): Promise<T> =>
      this.database.asService((sql) => sql.query<T>(text, parameters));

    await query('DELETE FROM repo_cache WHERE expires_at < $1', ago(MAX_STALE_MS));
    await this.database.asService((sql) => deleteOldClosures(sql, now));
    const all = await query<{ id: string }[]>('SELECT id FROM repositories ORDER BY id');
    for (const chunk of chunksOf(
      all.map(({ id }) => id),
      REPOS_PER_STEP,
    )) {
      if (signal.aborted) return;
      await query(`UPDATE repositories SET last_wanted_at = $2 WHERE id = ANY ($1) AND ${IS_TRACKED}`, chunk, now);
      if (retentionDays === 0) continue;
      const firstKept = startOfDay(getFirstRetainedDay(now, retentionDays));
      for (const table of ['star_metrics', 'issue_metrics']) {
        await query(`DELETE FROM ${table} WHERE repository_id = ANY ($1) AND recorded_at < $2`, chunk, firstKept);
      }
      await query(
        "DELETE FROM activity WHERE repository_id = ANY ($1) AND occurred_at < $2 AND type <> 'release'",
        chunk,
        firstKept,
      );
      // It may have stayed on a radar for up to a day after it was last seen there.
      const unwantedSince = ago((Math.max(GRACE_DAYS, retentionDays) + 1) * DAY_MS);
      await query(
        `DELETE FROM repositories WHERE id = ANY ($1) AND last_wanted_at < $2 AND NOT ${IS_TRACKED}`,
        chunk,
        unwantedSince,
      );
    }
    await this.database.vacuum();
  }
}
