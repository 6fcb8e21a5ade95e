import { isDeepStrictEqual } from 'node:util';
import { ApiError } from '@crowsnest/contracts';
import { earliest, HOUR_MS } from '@crowsnest/utils';
import { GithubRequestError, GithubUnavailableError } from '@crowsnest/github';
import type { ServiceContext } from '@crowsnest/platform';
import { getRepoIdentity } from '../producers/github-run';
import type { ReportsService } from '../reports/reports.service';
import type { RateLimitBudget } from './rate-limit-budget';
import { RepoLister, type ListedRepo } from '../github/repo-lister';
import { VIA_WATCH } from '../polling/poll-task';
import { createPollState, toIsoTime } from '../polling/poll-state';
import { pollRepo } from '../polling/poll-repo';
import type { WatchProgress, WatchState } from './watch-state';
import type { WatchedRepo, WatchesStore } from './watches.store';

export interface Tools {
  readonly context: Pick<ServiceContext, 'settings' | 'now'>;
  readonly budget: RateLimitBudget;
  readonly store: WatchesStore;
  readonly reports: ReportsService;
}

/** When one repository is to be polled, and how that last went. */
export interface RepoSchedule {
  repository: ListedRepo;
  dueAt: number;
  deepDueAt: number;
  searchDueAt: number;
  workflowsDueAt: number;
  polledAt?: string;
  fault?: Error;
}

/** A refusal costs quota, and seldom lifts soon. */
const INTERVALS_AFTER_REFUSAL = 10;
/** A workflow can be disabled or deleted with no run to show it. */
const INTERVALS_BETWEEN_WORKFLOW_LISTS = 15;
/** After this, what can wait no longer waits for spare quota. */
const MAX_DELAY_MS = 6 * HOUR_MS;

/** One watch, as the replica that polls holds it. All that matters after a restart is in the store. */
export class WatchTracker {
  schedules = new Map<string, RepoSchedule>();
  private readonly listing: RepoLister;
  private readonly intervalMs: number;
  private memories?: Map<string, WatchedRepo>;
  private listed?: { at: string; skipped: number };
  private listingFault?: Error;
  private listingDueAt = 0;

  constructor(
    private readonly watch: Pick<WatchState, 'id' | 'target' | 'createdAt'>,
    private readonly tools: Tools,
  ) {
    this.listing = new RepoLister(tools.budget, watch.target);
    this.intervalMs = tools.context.settings.ingest.watchIntervalMs;
  }

  /** Finds new repositories, and those that were archived. */
  async relist(): Promise<void> {
    const now = this.tools.context.now();
    if (now.getTime() < this.listingDueAt) return;
    try {
      const repos = await this.listing.read();
      this.memories ??= await this.tools.store.reposOf(this.watch.id);
      for (const repository of repos) if (repository.archived) await this.retire(repository, now);
      // A fork that is asked for by name is wanted.
      const watched = repos.filter(({ archived, fork }) => !archived && !(fork && this.listing.isOfOwner));
      const fresh = {
        dueAt: 0,
        deepDueAt: now.getTime(),
        searchDueAt: now.getTime(),
        workflowsDueAt: this.nextListAfter(now),
      };
      this.schedules = new Map(
        watched.map((repository) => [repository.id, { ...(this.schedules.get(repository.id) ?? fresh), repository }]),
      );
      this.listed = { at: now.toISOString(), skipped: repos.length - watched.length };
      this.listingFault = undefined;
    } catch (error) {
      this.listingFault = faultOfGithub(error);
    }
    this.listingDueAt = now.getTime() + this.intervalMs * Math.max(1, this.listing.cost);
  }

  /** Notes what GitHub did wrong in the schedule, and throws only for our own faults. */
  async poll(schedule: RepoSchedule): Promise<void> {
    const now = this.tools.context.now();
    try {
      const isComplete = await this.pollOnce(schedule, now);
      schedule.fault = undefined;
      schedule.dueAt = now.getTime() + (isComplete ? this.intervalMs : 0);
      if (isComplete) schedule.polledAt = now.toISOString();
    } catch (error) {
      schedule.fault = faultOfGithub(error);
      schedule.dueAt =
        now.getTime() + this.intervalMs * (schedule.fault instanceof GithubRequestError ? INTERVALS_AFTER_REFUSAL : 1);
    }
  }

  /** Undefined while nothing has been learnt. `holdUp` is why polling as a whole has stopped, if it has. */
  progress(before: WatchState, holdUp: string | undefined): WatchProgress | undefined {
    if (!this.listed && !this.listingFault && !holdUp) return undefined;
    const all = [...this.schedules.values()];
    const refused = all.filter(({ fault }) => fault instanceof GithubRequestError);
    const open = all.filter((schedule) => !refused.includes(schedule));
    const isCovered = this.listed && open.every(({ polledAt }) => polledAt) && (open.length > 0 || all.length === 0);
    const lastPolledAt = (isCovered && (earliest(open.map(({ polledAt }) => polledAt)) ?? this.listed?.at)) || null;

    const lagMs = this.tools.context.now().getTime() - Date.parse(lastPolledAt ?? before.lastPolledAt ?? '1970');
    const named = ({ repository, fault }: RepoSchedule): string => `${repository.full_name}: ${fault?.message}`;
    const failure =
      this.listingFault?.message ??
      (lagMs > 5 * this.intervalMs ? holdUp : undefined) ??
      (open.length > 0 ? open : refused).filter(({ fault }) => fault).map(named)[0];
    // A new leader has not yet seen whether the fault is gone.
    if (!failure && !isCovered && before.failingSince) return undefined;
    return {
      isFailing: failure !== undefined,
      error: failure ?? refused.map(named)[0] ?? null,
      lastPolledAt,
      repoCount: this.listed ? all.length : before.repoCount,
      skippedCount: this.listed?.skipped ?? before.skippedCount,
      refusedCount: refused.length,
    };
  }

  private async pollOnce(schedule: RepoSchedule, now: Date): Promise<boolean> {
    const { context, budget, reports } = this.tools;
    const { repository, deepDueAt, searchDueAt, workflowsDueAt } = schedule;
    const stored = this.memories?.get(repository.id);
    const known = stored === 'archived' ? undefined : stored;
    // Every run of a repository that was created under the watch is news.
    const isNewborn = !stored && toIsoTime(repository.created_at) > this.watch.createdAt;
    const isFirst = !known && !isNewborn;
    const isDue = (dueAt: number, isAffordable: () => boolean): boolean =>
      !isFirst && now.getTime() >= dueAt && (now.getTime() >= dueAt + MAX_DELAY_MS || isAffordable());
    const isDeep = isDue(deepDueAt, () => budget.hasSpare());
    const isListFree = budget.hasToken && known?.workflows.etag !== undefined;
    const result = await pollRepo(budget, {
      repository,
      // GitHub's times are in whole seconds.
      memory: known ?? createPollState(isNewborn ? this.watch.createdAt : now.toISOString().replace(/\d{3}Z/, '000Z')),
      isFirst,
      isDeep,
      maySearch: () => isDue(searchDueAt, () => budget.hasSpare()),
      isListing: isDue(workflowsDueAt, () => isListFree || budget.takeTurn()),
      hasToken: budget.hasToken,
      context: { hints: {}, branchPatterns: context.settings.ingest.branchPatterns },
      now: now.toISOString(),
    });
    await reports.receiveEach({ via: VIA_WATCH }, result.reports);
    await this.remember(repository, result.memory);
    if (result.hasListed) schedule.workflowsDueAt = this.nextListAfter(now);
    if (!result.memory.unsearched) schedule.searchDueAt = now.getTime();
    if (isDeep && result.isSettled) {
      const intervals = 2 * Math.max(0, result.pagesChanged - 1) + Math.floor(result.pagesRead / 5);
      schedule.deepDueAt = now.getTime() + intervals * this.intervalMs;
    }
    return result.isComplete;
  }

  private nextListAfter(now: Date): number {
    return now.getTime() + INTERVALS_BETWEEN_WORKFLOW_LISTS * this.intervalMs;
  }

  private async retire(repository: ListedRepo, now: Date): Promise<void> {
    if (this.memories?.get(repository.id) === 'archived') return;
    await this.tools.reports.receiveEach({ via: VIA_WATCH }, [
      { retired: { ...getRepoIdentity(repository), via: VIA_WATCH, acceptedAt: now.toISOString() } },
    ]);
    await this.remember(repository, 'archived');
  }

  private async remember({ id }: ListedRepo, memory: WatchedRepo): Promise<void> {
    // As the store would give it back.
    const plain = JSON.parse(JSON.stringify(memory)) as WatchedRepo;
    if (isDeepStrictEqual(this.memories?.get(id), plain)) return;
    await this.tools.store.putRepo(this.watch.id, id, plain);
    this.memories?.set(id, plain);
  }
}

function faultOfGithub(error: unknown): Error {
  if (error instanceof GithubRequestError || error instanceof GithubUnavailableError) return error;
  if (error instanceof ApiError)
    return new GithubUnavailableError(`GitHub's answer cannot be read: ${error.message.slice(0, 200)}`);
  throw error;
}
