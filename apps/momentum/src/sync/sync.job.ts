import { GithubClients, GithubUnavailableError } from '@crowsnest/github';
import { BackgroundJob, Clock, LOGGER, Metrics } from '@crowsnest/platform';
import { chunkByLimits } from '@crowsnest/utils';
import { Inject, Injectable } from '@nestjs/common';
import type { Logger } from 'pino';
import { OutboxRelayJob } from '../activity/outbox-relay.job';
import { BackfillJob } from '../backfill/backfill.job';
import { MOMENTUM_CONFIG, type MomentumConfig } from '../common/momentum.config';
import { Database } from '../database/database';
import { REPOS_PER_QUERY } from '../github/graphql-api';
import type { SyncResult } from '../github/schemas';
import { syncHostedRepos } from '../hosted/hosted.store';
import { isHostedId } from '../storage/repositories.store';
import { saveSyncResults } from '../storage/sync-results.store';
import { claim, claimDue } from './claims.store';
import { fetchSyncResults, type ClaimedRepo } from './fetch-sync-results';

const POLL_INTERVAL_MS = 30_000;
/** Keeps each transaction short, even if every repository has a full history to backfill. */
const READINGS_PER_SAVE = 3_000;

/**
 * Syncs each tracked repository once a day. Each row holds the time of its next sync, so no run can be missed: the
 * first replica to poll claims whatever is due.
 */
@Injectable()
export class SyncJob extends BackgroundJob {
  constructor(
    @Inject(MOMENTUM_CONFIG) private readonly config: MomentumConfig,
    private readonly clock: Clock,
    @Inject(LOGGER) logger: Logger,
    metrics: Metrics,
    private readonly database: Database,
    private readonly github: GithubClients,
    private readonly relay: OutboxRelayJob,
    private readonly backfill: BackfillJob,
  ) {
    super(logger, POLL_INTERVAL_MS, 'Cannot sync yet');
    metrics.addGithubQuotaGauges(github);
  }

  async run(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      const due = await this.database.asService((sql) =>
        claimDue(sql, this.github.hasCredentials ? REPOS_PER_QUERY : 1, this.clock.now()),
      );
      if (due.length === 0) return;
      const results = await this.sync(due, false);
      // GitHub is down or is rate limiting, so leave the rest for the next poll.
      if (
        results.length > 0 &&
        results.every(({ fetched, failure }) => !fetched && failure instanceof GithubUnavailableError)
      )
        return;
    }
  }

  /** Syncs a repository even if it is not due, and replaces today's snapshot. */
  async syncNow(repositoryId: string): Promise<SyncResult | undefined> {
    const due = await this.database.asService((sql) => claim(sql, [repositoryId], this.clock.now()));
    return (await this.sync(due, true))[0];
  }

  override beforeApplicationShutdown(): Promise<void> {
    this.github.close();
    return super.beforeApplicationShutdown();
  }

  private async sync(claimed: readonly ClaimedRepo[], replacesToday: boolean): Promise<SyncResult[]> {
    const { thresholds } = this.config;
    const now = this.clock.now();
    const hosted = claimed.map(({ repository }) => repository.github_id).filter(isHostedId);
    if (hosted.length > 0) await this.database.asService((sql) => syncHostedRepos(sql, hosted, now, thresholds));
    const due = claimed.filter(({ repository }) => !isHostedId(repository.github_id));
    const results = due.length === 0 ? [] : await fetchSyncResults(this.github, due, now, this.config);
    const pairs = due.map(({ repository }, index) => [repository.id, results[index] ?? {}] as const);
    for (const chunk of chunkByLimits(pairs, {
      max: READINGS_PER_SAVE,
      sizeOf: ([, { history }]) => 1 + (history?.length ?? 0),
    })) {
      await this.database.asService((sql) => saveSyncResults(sql, new Map(chunk), { now, thresholds, replacesToday }));
    }
    this.relay.wake();
    this.backfill.wake();
    return results;
  }
}
