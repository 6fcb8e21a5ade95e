import type { WatchState } from '@crowsnest/entities';
import { GithubClients, GithubUnavailableError, type GithubClient } from '@crowsnest/github';
import { Clock, Metrics } from '@crowsnest/platform';
import { Inject, Injectable } from '@nestjs/common';
import { INGEST_CONFIG, type IngestConfig } from '../common/ingest.config';
import { RunTracker } from '../tracking/run-tracker';
import { GithubQuota } from './github-quota';
import { GithubWatchReader } from './github-reader';
import { findWatchClient, isOwnInstallation } from './watch-client';
import type { HostConnection, WatchHost } from './watch-host';
import { WatchesStore } from './watches.store';

@Injectable()
export class GithubHost implements WatchHost {
  readonly name = 'GitHub';
  readonly leaseName = 'polling';
  private readonly github: GithubClients;
  private readonly quotas = new Map<GithubClient, GithubQuota>();

  constructor(
    @Inject(INGEST_CONFIG) private readonly config: IngestConfig,
    private readonly clock: Clock,
    metrics: Metrics,
    private readonly store: WatchesStore,
    private readonly runTracker: RunTracker,
  ) {
    this.github = new GithubClients(config.github, clock.now);
    metrics.addGithubQuotaGauges(this.github);
  }

  async connect(watch: WatchState): Promise<HostConnection | Error> {
    const client = await findWatchClient(this.github, watch).catch((error: unknown) => {
      if (error instanceof GithubUnavailableError) return error;
      throw error;
    });
    if (client instanceof Error) return client;
    const quota = await this.getQuota(client);
    const { config, runTracker } = this;
    return {
      quota,
      usesApp: isOwnInstallation(client, watch.target),
      createReader: () => new GithubWatchReader(watch, { config, budget: quota.budget, runTracker }),
    };
  }

  async takeOver(): Promise<void> {
    for (const quota of this.quotas.values()) await quota.loadUsage();
  }

  expireInstallations(): void {
    this.github.installations?.expire();
  }

  close(): void {
    this.github.close();
  }

  private async getQuota(client: GithubClient): Promise<GithubQuota> {
    const known = this.quotas.get(client);
    if (known) return known;
    const quota = new GithubQuota(client, this.config, this.store, this.clock.now);
    await quota.loadUsage();
    this.quotas.set(client, quota);
    return quota;
  }
}
