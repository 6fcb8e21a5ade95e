import type { Lease, StoredDocument } from '@crowsnest/dynamo';
import { IngestEntities, type QuotaUsage, type WatchState } from '@crowsnest/entities';
import { GithubClient, GithubUnavailableError } from '@crowsnest/github';
import { BackgroundJob, Clock, LeaseFactory, LOGGER, Metrics } from '@crowsnest/platform';
import { Inject, Injectable } from '@nestjs/common';
import pMap from 'p-map';
import type { Logger } from 'pino';
import { INGEST_CONFIG, type IngestConfig } from '../common/ingest.config';
import { ReportsService } from '../reports/reports.service';
import { RunTracker } from '../tracking/run-tracker';
import { RateLimitBudget } from './rate-limit-budget';
import { applyProgress, toWatchResponse } from './watch-state';
import { WatchTracker, type RepoSchedule } from './watch-tracker';
import { WatchesStore } from './watches.store';

const MAX_TICK_MS = 5_000;
const CONCURRENT_POLLS = 8;
/** This many failures in a row mean that GitHub is down, rather than that one repository is slow. */
const MAX_FAILURES = 2 * CONCURRENT_POLLS;

/** Polls the repositories that are due, on the one replica that holds the lease. */
@Injectable()
export class PollJob extends BackgroundJob {
  private readonly github: GithubClient;
  private readonly budget: RateLimitBudget;
  private readonly lease: Lease;
  private readonly trackers = new Map<string, WatchTracker>();
  private leaseEpoch = 0;
  private storedUsage?: QuotaUsage;
  private outage?: { cause: string; until: number };

  constructor(
    @Inject(LOGGER) logger: Logger,
    @Inject(INGEST_CONFIG) private readonly config: IngestConfig,
    private readonly clock: Clock,
    metrics: Metrics,
    leases: LeaseFactory,
    entities: IngestEntities,
    private readonly store: WatchesStore,
    private readonly reports: ReportsService,
    private readonly runTracker: RunTracker,
  ) {
    super(logger, Math.min(MAX_TICK_MS, config.watchIntervalMs), 'Cannot poll GitHub yet');
    this.github = new GithubClient(config.github, clock.now);
    metrics.addGithubQuotaGauges(this.github);
    this.budget = new RateLimitBudget(this.github, config.watchQuotaShare, clock.now);
    this.lease = leases.create(entities.table, 'polling');
  }

  async run(signal: AbortSignal): Promise<void> {
    const watches = await this.store.list();
    await this.cleanUpRemoved(watches);
    if (watches.length === 0 || !(await this.lease.acquire())) return;
    if (this.leaseEpoch !== this.lease.leaseEpoch) await this.takeOver();
    if (this.outage && this.outage.until <= this.clock.now().getTime()) this.outage = undefined;

    const trackers = watches.map(({ value }) => this.getTracker(value));
    const canContinue = async (): Promise<boolean> =>
      !signal.aborted &&
      !this.outage &&
      this.budget.canContinue() &&
      (await this.lease.acquire()) &&
      this.leaseEpoch === this.lease.leaseEpoch;
    try {
      await inParallel(trackers, canContinue, (tracker) => tracker.refreshRepos());
      await this.pollDue(trackers, canContinue);
    } finally {
      await this.storeQuotaUsage();
    }
    if (!signal.aborted) for (const watch of watches) await this.storeProgress(watch);
  }

  override async beforeApplicationShutdown(): Promise<void> {
    const stopped = this.stop();
    this.github.close();
    await stopped;
    await this.lease.release().catch(() => undefined);
  }

  private async takeOver(): Promise<void> {
    this.trackers.clear();
    this.budget.usage = this.storedUsage = await this.store.getQuotaUsage();
    this.leaseEpoch = this.lease.leaseEpoch;
  }

  /** A round that was in progress when a watch was removed may have stored its repositories again. */
  private async cleanUpRemoved(watches: readonly StoredDocument<WatchState>[]): Promise<void> {
    for (const id of this.trackers.keys()) {
      if (watches.some(({ value }) => value.id === id)) continue;
      await this.store.deleteRepos(id);
      this.trackers.delete(id);
    }
  }

  private getTracker(watch: WatchState): WatchTracker {
    const { config, clock, budget, store, reports, runTracker } = this;
    const tracker =
      this.trackers.get(watch.id) ?? new WatchTracker(watch, { config, clock, budget, store, reports, runTracker });
    this.trackers.set(watch.id, tracker);
    return tracker;
  }

  /** The most overdue repository goes first, so that a shortage of quota slows all of them equally. */
  private async pollDue(trackers: readonly WatchTracker[], canContinue: () => Promise<boolean>): Promise<void> {
    const now = this.clock.now().getTime();
    const due = trackers
      .flatMap((tracker) =>
        [...tracker.schedules.values()].map((schedule): [WatchTracker, RepoSchedule] => [tracker, schedule]),
      )
      .filter(([, { dueAt }]) => dueAt <= now)
      .sort(([, a], [, b]) => a.dueAt - b.dueAt);
    let failures = 0;
    await inParallel(due, canContinue, async ([tracker, schedule]) => {
      await tracker.poll(schedule);
      const { error } = schedule;
      if (!(error instanceof GithubUnavailableError)) return void (failures = 0);
      if (++failures < MAX_FAILURES && error.status !== 401 && !error.retryAfterMs) return;
      this.outage = {
        cause: error.message,
        until: now + (error.retryAfterMs ?? this.config.watchIntervalMs),
      };
    });
  }

  private async storeQuotaUsage(): Promise<void> {
    const { usage } = this.budget;
    if (!usage || usage === this.storedUsage) return;
    await this.store.putQuotaUsage(usage);
    this.storedUsage = usage;
  }

  private async storeProgress(stored: StoredDocument<WatchState>): Promise<void> {
    const before = stored.value;
    const advice = this.github.hasToken
      ? 'raise CROWSNEST_WATCH_PERCENT or CROWSNEST_WATCH_SECONDS'
      : 'set GITHUB_TOKEN';
    const blockedReason =
      this.outage?.cause ??
      (this.budget.isSpent() ? `The share of GitHub's rate limit is too small: ${advice}` : undefined);
    const progress = this.trackers.get(before.id)?.progress(before, blockedReason);
    if (!progress) return;
    const time = this.clock.now().toISOString();
    const { state, eventType } = applyProgress(before, progress, time);
    if (JSON.stringify(state) === JSON.stringify(before)) return;
    if (state.error && state.error !== before.error)
      this.logger.warn({ watch: state.target, cause: state.error }, 'A watch cannot read all of its repositories');
    const watch = toWatchResponse(state, this.config.watchIntervalMs, time);
    await this.store.update(stored, state, eventType && { type: eventType, watch, time });
  }
}

/** Starts no more work after a failure, but waits for the work that it has started. */
async function inParallel<T>(
  items: readonly T[],
  canContinue: () => Promise<boolean>,
  work: (item: T) => Promise<void>,
): Promise<void> {
  const failures: unknown[] = [];
  const guarded = async (item: T): Promise<void> => {
    if (failures.length === 0 && (await canContinue())) await work(item);
  };
  await pMap(items, (item) => guarded(item).catch((error: unknown) => failures.push(error)), {
    concurrency: CONCURRENT_POLLS,
  });
  if (failures.length > 0) throw failures[0];
}
