import { isDeepStrictEqual } from 'node:util';
import { Lease, type StoredDocument } from '@crowsnest/dynamo';
import { IngestEntities } from '@crowsnest/entities';
import { GithubClient, GithubUnavailableError } from '@crowsnest/github';
import { BackgroundJob, ServiceContext } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';
import pMap from 'p-map';
import { ReportsService } from '../reports/reports.service';
import { RateLimitBudget, type QuotaUsage } from './rate-limit-budget';
import { WatchTracker, type RepoSchedule } from './watch-tracker';
import { toWatchResponse, applyProgress, type WatchState } from './watch-state';
import { WatchesStore } from './watches.store';

const MAX_TICK_MS = 5_000;
const CONCURRENT_POLLS = 8;
/** So many in a row mean that GitHub is down, not that a repository is slow. */
const MAX_FAILURES = 2 * CONCURRENT_POLLS;

/** Polls what is due, on the one replica that holds the lease. */
@Injectable()
export class Poller extends BackgroundJob {
  private readonly github: GithubClient;
  private readonly budget: RateLimitBudget;
  private readonly lease: Lease;
  private readonly trackers = new Map<string, WatchTracker>();
  private leaseEpoch = 0;
  private storedSpending?: QuotaUsage;
  private outage?: { cause: string; until: number };

  constructor(
    private readonly context: ServiceContext,
    entities: IngestEntities,
    private readonly store: WatchesStore,
    private readonly reports: ReportsService,
  ) {
    const { settings, now } = context;
    super(context.logger, Math.min(MAX_TICK_MS, settings.ingest.watchIntervalMs), 'Cannot poll GitHub yet');
    this.github = new GithubClient(settings.github, now);
    context.metrics.addGithubQuotaGauges(this.github);
    this.budget = new RateLimitBudget(this.github, settings.ingest.watchQuotaShare, now);
    this.lease = new Lease(context, entities.table, 'polling');
  }

  async run(signal: AbortSignal): Promise<void> {
    const watches = await this.store.all();
    await this.forgetRemoved(watches);
    if (watches.length === 0 || !(await this.lease.acquire())) return;
    if (this.leaseEpoch !== this.lease.leaseEpoch) await this.takeOver();
    if (this.outage && this.outage.until <= this.context.now().getTime()) this.outage = undefined;

    const trackers = watches.map(({ value }) => this.trackerOf(value));
    const mayGoOn = async (): Promise<boolean> =>
      !signal.aborted &&
      !this.outage &&
      this.budget.mayGoOn() &&
      (await this.lease.acquire()) &&
      this.leaseEpoch === this.lease.leaseEpoch;
    try {
      await inParallel(trackers, mayGoOn, (tracker) => tracker.relist());
      await this.pollDue(trackers, mayGoOn);
    } finally {
      await this.storeSpending();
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
    this.budget.spending = this.storedSpending = await this.store.getSpending();
    this.leaseEpoch = this.lease.leaseEpoch;
  }

  /** A round that was under way may have stored more since the watch was removed. */
  private async forgetRemoved(watches: readonly StoredDocument<WatchState>[]): Promise<void> {
    for (const id of this.trackers.keys()) {
      if (watches.some(({ value }) => value.id === id)) continue;
      await this.store.forgetRepos(id);
      this.trackers.delete(id);
    }
  }

  private trackerOf(watch: WatchState): WatchTracker {
    const { context, budget, store, reports } = this;
    const tracker = this.trackers.get(watch.id) ?? new WatchTracker(watch, { context, budget, store, reports });
    this.trackers.set(watch.id, tracker);
    return tracker;
  }

  /** Longest overdue first, so that a spent share slows every repository alike. */
  private async pollDue(trackers: readonly WatchTracker[], mayGoOn: () => Promise<boolean>): Promise<void> {
    const now = this.context.now().getTime();
    const due = trackers
      .flatMap((tracker) =>
        [...tracker.schedules.values()].map((schedule): [WatchTracker, RepoSchedule] => [tracker, schedule]),
      )
      .filter(([, { dueAt }]) => dueAt <= now)
      .sort(([, a], [, b]) => a.dueAt - b.dueAt);
    let failures = 0;
    await inParallel(due, mayGoOn, async ([tracker, schedule]) => {
      await tracker.poll(schedule);
      const { fault } = schedule;
      if (!(fault instanceof GithubUnavailableError)) return void (failures = 0);
      if (++failures < MAX_FAILURES && fault.status !== 401 && !fault.retryAfterMs) return;
      this.outage = {
        cause: fault.message,
        until: now + (fault.retryAfterMs ?? this.context.settings.ingest.watchIntervalMs),
      };
    });
  }

  private async storeSpending(): Promise<void> {
    const { spending } = this.budget;
    if (!spending || spending === this.storedSpending) return;
    await this.store.putSpending(spending);
    this.storedSpending = spending;
  }

  private async storeProgress(stored: StoredDocument<WatchState>): Promise<void> {
    const before = stored.value;
    const advice = this.github.hasToken
      ? 'raise CROWSNEST_WATCH_PERCENT or CROWSNEST_WATCH_SECONDS'
      : 'set GITHUB_TOKEN';
    const holdUp =
      this.outage?.cause ??
      (this.budget.isSpent() ? `The share of GitHub's rate limit is too small: ${advice}` : undefined);
    const progress = this.trackers.get(before.id)?.progress(before, holdUp);
    if (!progress) return;
    const time = this.context.now().toISOString();
    const { state, news } = applyProgress(before, progress, time);
    if (isDeepStrictEqual(state, before)) return;
    if (state.error && state.error !== before.error)
      this.context.logger.warn({ watch: state.target, cause: state.error }, 'A watch cannot see everything');
    const watch = toWatchResponse(state, this.context.settings.ingest.watchIntervalMs, time);
    await this.store.update(stored, state, news && { type: news, watch, time });
  }
}

/** Waits for all that it has started, even after one has failed. */
async function inParallel<T>(
  items: readonly T[],
  mayGoOn: () => Promise<boolean>,
  work: (item: T) => Promise<void>,
): Promise<void> {
  const failures: unknown[] = [];
  const guarded = async (item: T): Promise<void> => {
    if (failures.length === 0 && (await mayGoOn())) await work(item);
  };
  await pMap(items, (item) => guarded(item).catch((error: unknown) => failures.push(error)), {
    concurrency: CONCURRENT_POLLS,
  });
  if (failures.length > 0) throw failures[0];
}
