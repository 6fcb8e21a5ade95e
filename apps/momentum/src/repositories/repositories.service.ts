import { ApiError, type Caller, type Page, type RepositoryQuery, type TrackedRepository } from '@crowsnest/contracts';
import { GithubClients, GithubRequestError, GithubUnavailableError } from '@crowsnest/github';
import { Clock } from '@crowsnest/platform';
import { Inject, Injectable } from '@nestjs/common';
import { MOMENTUM_CONFIG, type MomentumConfig } from '../common/momentum.config';
import { Database } from '../database/database';
import { RepoCache, Repository } from '../database/entities';
import { DETAIL_TTL_MS, getFreshness, isTooOldToServe } from '../domain/freshness';
import { toApiError, withGithubTimeout } from '../github/github-errors';
import { fetchRepo } from '../github/rest-api';
import {
  getRepository,
  isHostedId,
  listRepositories,
  saveDetails,
  toFetchedRepo,
  toTrackedRepository,
} from '../storage/repositories.store';
import { SyncJob } from '../sync/sync.job';

const REFRESH_TIMEOUT_MS = 25_000;

@Injectable()
export class RepositoriesService {
  constructor(
    @Inject(MOMENTUM_CONFIG) private readonly config: MomentumConfig,
    private readonly clock: Clock,
    private readonly database: Database,
    private readonly github: GithubClients,
    private readonly syncJob: SyncJob,
  ) {}

  list(query: RepositoryQuery, caller: Caller): Promise<Page<TrackedRepository>> {
    return this.database.asUser(caller, (sql) => listRepositories(sql, query, this.clock.now()));
  }

  /** Asks GitHub again once the cache is an hour old, and serves what it has while GitHub cannot answer. */
  async get(id: string, caller: Caller): Promise<TrackedRepository> {
    const now = this.clock.now();
    const stored = await this.database.asUser(caller, (sql) => getRepository(sql, id));
    if (isHostedId(stored.github_id) || !getFreshness(stored.last_fetched, DETAIL_TTL_MS, now).isStale)
      return toTrackedRepository(stored, DETAIL_TTL_MS, now);
    try {
      await this.revalidate(stored, now);
    } catch (error) {
      const isServable =
        error instanceof GithubUnavailableError && !isTooOldToServe(stored.last_fetched, DETAIL_TTL_MS, now);
      if (!isServable) throw toApiError(error, 'githubRepoId', id);
    }
    return this.reload(id, caller);
  }

  /** If GitHub rejects the request, the repository keeps its history and shows the reason. */
  async refresh(id: string, caller: Caller): Promise<TrackedRepository> {
    const stored = await this.database.asUser(caller, (sql) => getRepository(sql, id));
    if (stored.github_id < 0)
      throw new ApiError(
        'not-tracked',
        `${stored.full_name} has imported history, but is not tracked. Put it on a radar first.`,
      );
    try {
      const result = await withGithubTimeout(this.syncJob.syncNow(stored.id), REFRESH_TIMEOUT_MS);
      if (!result?.fetched && result?.failure instanceof GithubUnavailableError) throw result.failure;
    } catch (error) {
      throw toApiError(error, 'githubRepoId', id);
    }
    return this.reload(id, caller);
  }

  /** Reads the repository again as the caller, because it may have turned private since the first read. */
  private async reload(id: string, caller: Caller): Promise<TrackedRepository> {
    return toTrackedRepository(
      await this.database.asUser(caller, (sql) => getRepository(sql, id)),
      DETAIL_TTL_MS,
      this.clock.now(),
    );
  }

  private async revalidate({ id, github_id, full_name }: Repository, now: Date): Promise<void> {
    const cached = toFetchedRepo(
      await this.database.asService((sql) => sql.findOneBy(RepoCache, { github_repo_id: github_id })),
    );
    try {
      const fetched = await withGithubTimeout(
        this.github.forRepo(full_name).then((github) => fetchRepo(github, github_id, cached)),
      );
      await this.database.asService((sql) => saveDetails(sql, [fetched], now, this.config.thresholds));
    } catch (error) {
      if (!(error instanceof GithubRequestError)) throw error;
      await this.database.asService((sql) =>
        sql.update(Repository, { id }, { sync_state: 'failed', sync_error: error.message, is_unreachable: true }),
      );
    }
  }
}
