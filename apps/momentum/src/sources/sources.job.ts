import type { RadarSource } from '@crowsnest/contracts';
import { GithubClients, GithubRequestError, GithubUnavailableError } from '@crowsnest/github';
import { BackgroundJob, Clock, LOGGER, Metrics } from '@crowsnest/platform';
import { errorMessage, MINUTE_MS } from '@crowsnest/utils';
import { Inject, Injectable } from '@nestjs/common';
import { chunk } from 'es-toolkit';
import pMap from 'p-map';
import type { Logger } from 'pino';
import { OutboxRelayJob } from '../activity/outbox-relay.job';
import { MOMENTUM_CONFIG, type MomentumConfig } from '../common/momentum.config';
import { Database } from '../database/database';
import { startOfDay, toDayNumber } from '../domain/days';
import type { StarReading } from '../domain/signals';
import { getRetryTime } from '../domain/sync-state';
import { fetchCandidates, type Listing } from '../github/listing-api';
import { LowPriorityGithub } from '../github/low-priority-github';
import type { GithubRepo } from '../github/schemas';
import { fetchStarHistory } from '../github/star-history-api';
import { SyncJob } from '../sync/sync.job';
import { CANDIDATE_DAYS, listUnread, replaceCandidates, saveHistories, saveListedRepos } from './candidates.store';
import { fillRadar } from './fill-radar';
import { claimSource, lockSource, updateSource, type SourceRow } from './sources.store';

const POLL_INTERVAL_MS = 30_000;
/** After reading this many candidates' histories, a source lets the other sources go first. */
const HISTORIES_PER_TURN = 200;
const CONCURRENT_HISTORIES = 4;
const FAILURES_TO_PAUSE = 10;
const RETRY_MS = 10 * MINUTE_MS;
/** Keeps each transaction short. */
const CANDIDATES_PER_SAVE = 100;

/** Lists each radar's source once a day, reads the past of new candidates, and then fills the radar. */
@Injectable()
export class SourcesJob extends BackgroundJob {
  private readonly listings: ReturnType<Metrics['counter']>;

  constructor(
    @Inject(MOMENTUM_CONFIG) private readonly config: MomentumConfig,
    private readonly clock: Clock,
    @Inject(LOGGER) logger: Logger,
    metrics: Metrics,
    private readonly database: Database,
    private readonly github: GithubClients,
    private readonly lowPriorityGithub: LowPriorityGithub,
    private readonly syncJob: SyncJob,
    private readonly relay: OutboxRelayJob,
  ) {
    super(logger, POLL_INTERVAL_MS, 'Cannot fill radars yet');
    this.listings = metrics.counter('crowsnest_radar_listings_total', "Listings of radars' sources", ['outcome']);
  }

  async run(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      const source = await this.database.asService((sql) => claimSource(sql, this.clock.now()));
      if (!source) return;
      await this.takeTurn(source);
    }
  }

  /** Takes a turn for one radar, if its source is due and unclaimed. The job does whatever is then left. */
  async runFor(radarId: string): Promise<void> {
    const source = await this.database.asService((sql) => claimSource(sql, this.clock.now(), radarId));
    if (source) await this.takeTurn(source);
    this.wake();
  }

  /** Call this after `fillRadar`, which may have added repositories to sync and events to publish. */
  afterFill(): void {
    this.syncJob.wake();
    this.relay.wake();
  }

  override beforeApplicationShutdown(): Promise<void> {
    this.github.close();
    return super.beforeApplicationShutdown();
  }

  private async takeTurn(claimed: SourceRow): Promise<void> {
    if (claimed.listing_due_at <= this.clock.now() && !(await this.list(claimed))) return;
    const { hasMore, pausedUntil } = await this.readHistories(claimed);
    const now = this.clock.now();
    const isLaterDay = claimed.listed_at !== null && toDayNumber(claimed.listed_at) < toDayNumber(now);
    await this.database.asService(async (sql) => {
      if (!hasMore || pausedUntil) await fillRadar(sql, claimed.radar_id, now, this.config);
      const source = await lockSource(sql, claimed.id);
      if (!source) return;
      const resumeAt = hasMore ? (pausedUntil ?? now) : source.listing_due_at;
      await updateSource(sql, source.id, {
        due_at: resumeAt < source.listing_due_at ? resumeAt : source.listing_due_at,
        has_been_ranked: source.has_been_ranked || (!hasMore && source.coverage !== 'incomplete') || isLaterDay,
      });
    });
    this.afterFill();
  }

  /** Returns false if GitHub gave no list. The radar then stays as it is. */
  private async list(source: SourceRow): Promise<boolean> {
    const { limits, thresholds } = this.config;
    const now = this.clock.now();
    let listing: Listing;
    try {
      listing = await fetchCandidates(this.github, source.source, limits.candidatesPerRadar, now);
    } catch (failure) {
      this.listings.inc({ outcome: 'failed' });
      const retryAt = getRetryTime(failure, source.failures, now);
      const changes = {
        error: describeFailure(failure, source.source),
        failures: source.failures + 1,
        due_at: retryAt,
        listing_due_at: retryAt,
      };
      await this.database.asService((sql) => updateSource(sql, source.id, changes));
      return false;
    }

    const { repos, coverage } = listing;
    this.listings.inc({ outcome: coverage });
    for (const batch of chunk(repos, CANDIDATES_PER_SAVE))
      await this.database.asService((sql) => saveListedRepos(sql, batch, now, thresholds));
    await this.database.asService(async (sql) => {
      if (!(await lockSource(sql, source.id))) return;
      await replaceCandidates(sql, source, listing, now, thresholds);
      const isIncomplete = coverage === 'incomplete';
      await updateSource(sql, source.id, {
        listed_at: now,
        coverage,
        candidate_count: repos.length,
        error: null,
        failures: isIncomplete ? source.failures + 1 : 0,
        listing_due_at: isIncomplete ? getRetryTime(undefined, source.failures, now) : startOfDay(toDayNumber(now) + 1),
      });
    });
    return true;
  }

  private async readHistories({ id }: SourceRow): Promise<{ hasMore: boolean; pausedUntil?: Date }> {
    const now = this.clock.now();
    const today = toDayNumber(now);
    const unread = await this.database.asService((sql) => listUnread(sql, id, HISTORIES_PER_TURN + 1, now));
    // Yesterday's count is taken at whichever midnight makes the step to today's count closest to one day long.
    const countAt = now.getUTCHours() < 12 ? 'start' : 'end';
    const histories = new Map<number, StarReading[]>();
    const failures: unknown[] = [];
    const read = async (repo: GithubRepo): Promise<void> => {
      // A few repositories that always fail must not hold up the others.
      if (failures.length >= FAILURES_TO_PAUSE) return;
      try {
        const github = await this.lowPriorityGithub.forPublicData();
        histories.set(repo.id, await fetchStarHistory(github, repo, today - CANDIDATE_DAYS, today, countAt));
      } catch (error) {
        failures.push(error);
      }
    };
    await pMap(unread.slice(0, HISTORIES_PER_TURN), read, { concurrency: CONCURRENT_HISTORIES });
    for (const batch of chunk([...histories], CANDIDATES_PER_SAVE))
      await this.database.asService((sql) => saveHistories(sql, new Map(batch), this.config.thresholds));
    const last = failures.at(-1);
    const waitMs = (last instanceof GithubUnavailableError ? last.retryAfterMs : undefined) ?? RETRY_MS;
    return {
      hasMore: histories.size < unread.length,
      pausedUntil: failures.length > 0 ? new Date(now.getTime() + waitMs) : undefined,
    };
  }
}

function describeFailure(failure: unknown, { owner, starredBy }: RadarSource): string {
  if (!(failure instanceof GithubRequestError)) return errorMessage(failure);
  const login = owner ?? starredBy;
  return login && failure.status === 404
    ? `GitHub has no user or organization named ${login}`
    : `GitHub refused the request. ${failure.message}`;
}
