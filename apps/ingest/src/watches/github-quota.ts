import type { QuotaUsage } from '@crowsnest/entities';
import { GithubUnavailableError, type GithubClient } from '@crowsnest/github';
import type { IngestConfig } from '../common/ingest.config';
import { OutageDetector } from './outage-detector';
import { RateLimitBudget } from './rate-limit-budget';
import type { HostQuota } from './watch-host';
import type { WatchesStore } from './watches.store';

/** Polling's share of the rate limit of one GitHub credential. */
export class GithubQuota implements HostQuota {
  readonly budget: RateLimitBudget;
  private storedUsage?: QuotaUsage;
  private readonly outages: OutageDetector;

  constructor(
    client: GithubClient,
    config: IngestConfig,
    private readonly store: WatchesStore,
    now: () => Date,
  ) {
    this.budget = new RateLimitBudget(client, config.watchQuotaShare, now);
    this.outages = new OutageDetector(config.watchIntervalMs, now);
  }

  async loadUsage(): Promise<void> {
    this.budget.usage = this.storedUsage = await this.store.getQuotaUsage(this.budget.installation?.id);
  }

  async storeUsage(): Promise<void> {
    const { usage, installation } = this.budget;
    if (!usage || usage === this.storedUsage) return;
    await this.store.putQuotaUsage(installation?.id, usage);
    this.storedUsage = usage;
  }

  startRound(): void {
    this.outages.startRound();
  }

  canContinue(): boolean {
    return !this.outages.cause && this.budget.canContinue();
  }

  recordPoll(error: Error | undefined, roundStartedAt: number): void {
    this.outages.record(error instanceof GithubUnavailableError ? error : undefined, roundStartedAt);
  }

  getBlockedReason(): string | undefined {
    const advice = this.budget.hasToken
      ? 'raise CROWSNEST_WATCH_PERCENT or CROWSNEST_WATCH_SECONDS'
      : 'set GITHUB_TOKEN, or install a GitHub App';
    return (
      this.outages.cause ??
      (this.budget.isSpent() ? `The share of GitHub's rate limit is too small: ${advice}` : undefined)
    );
  }
}
