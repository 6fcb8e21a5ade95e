import { chunkByLimits } from '@crowsnest/utils';
import { GithubClient, GithubUnavailableError } from '@crowsnest/github';
import { BackgroundJob, ServiceContext } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';
import { OutboxRelayJob } from '../activity/outbox-relay.job';
import { Database } from '../database/database';
import { syncHostedRepos } from '../hosted/hosted.store';
import { isHostedId } from '../repositories/repositories.store';
import type { SyncResult } from '../github/schemas';
import { fetchSyncResults, type ClaimedRepo } from './fetch-sync-results';
import { REPOS_PER_QUERY } from '../github/graphql-api';
import { claim, claimDue, saveSyncResults } from './sync.store';

const LOOK_EVERY_MS = 30_000;
/** Keeps a transaction short, even where each repository brings its whole past. */
const READINGS_PER_SAVE = 3_000;

/**
 * The daily job. Each repository carries the time of its next sync, so there is no run to miss: whatever is due is
 * taken by whichever replica looks first.
 */
@Injectable()
export class SyncJob extends BackgroundJob {
  constructor(
    private readonly context: ServiceContext,
    private readonly database: Database,
    private readonly github: GithubClient,
    private readonly relay: OutboxRelayJob,
  ) {
    super(context.logger, LOOK_EVERY_MS, 'Cannot sync yet');
    context.metrics.addGithubQuotaGauges(github);
  }

  async run(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      const due = await this.database.asService((sql) =>
        claimDue(sql, this.github.hasToken ? REPOS_PER_QUERY : 1, this.context.now()),
      );
      if (due.length === 0) return;
      const found = await this.sync(due, false);
      // GitHub is down or limiting, and the rest can wait for the next look.
      if (
        found.length > 0 &&
        found.every(({ fetched, failure }) => !fetched && failure instanceof GithubUnavailableError)
      )
        return;
    }
  }

  /** Whether or not it is due, and in place of the day's snapshot. */
  async syncNow(repositoryId: string): Promise<SyncResult | undefined> {
    const due = await this.database.asService((sql) => claim(sql, [repositoryId], this.context.now()));
    return (await this.sync(due, true))[0];
  }

  override beforeApplicationShutdown(): Promise<void> {
    this.github.close();
    return super.beforeApplicationShutdown();
  }

  private async sync(claimed: readonly ClaimedRepo[], replacesToday: boolean): Promise<SyncResult[]> {
    const { momentum } = this.context.settings;
    const { thresholds } = momentum;
    const now = this.context.now();
    const hosted = claimed.map(({ repository }) => repository.github_id).filter(isHostedId);
    if (hosted.length > 0) await this.database.asService((sql) => syncHostedRepos(sql, hosted, now, thresholds));
    const due = claimed.filter(({ repository }) => !isHostedId(repository.github_id));
    const found = due.length === 0 ? [] : await fetchSyncResults(this.github, due, now, momentum);
    const pairs = due.map(({ repository }, index) => [repository.id, found[index] ?? {}] as const);
    for (const chunk of chunkByLimits(pairs, {
      max: READINGS_PER_SAVE,
      sizeOf: ([, { history: past }]) => 1 + (past?.length ?? 0),
    })) {
      await this.database.asService((sql) => saveSyncResults(sql, new Map(chunk), { now, thresholds, replacesToday }));
    }
    this.relay.wake();
    return found;
  }
}
