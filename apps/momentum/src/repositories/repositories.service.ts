import { ApiError, type Caller, type TrackedRepository } from '@crowsnest/contracts';
import { GithubClient, GithubRequestError, GithubUnavailableError } from '@crowsnest/github';
import { ServiceContext } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';
import { Database } from '../database/database';
import { RepoCache, Repository } from '../database/entities';
import { toApiError, withGithubTimeout } from '../github/github-errors';
import { fetchRepo } from '../github/rest-api';
import { SyncJob } from '../sync/sync.job';
import { DETAIL_TTL_MS, getFreshness, isTooOldToServe } from '../domain/freshness';
import { toFetchedRepo, getRepository, isHostedId, toTrackedRepository, saveDetails } from './repositories.store';

const REFRESH_PATIENCE_MS = 25_000;

@Injectable()
export class RepositoriesService {
  constructor(
    private readonly context: ServiceContext,
    private readonly database: Database,
    private readonly github: GithubClient,
    private readonly syncer: SyncJob,
  ) {}

  /** Asks GitHub again once the cache is an hour old, and serves what it has while GitHub cannot answer. */
  async get(id: string, caller: Caller): Promise<TrackedRepository> {
    const now = this.context.now();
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
    return this.asItStands(id, caller);
  }

  /** A repository that GitHub refuses keeps its history, and shows the reason. */
  async refresh(id: string, caller: Caller): Promise<TrackedRepository> {
    const stored = await this.database.asUser(caller, (sql) => getRepository(sql, id));
    if (stored.github_id < 0)
      throw new ApiError('not-tracked', `${stored.full_name} is only an imported name. Put it on a radar first.`);
    try {
      const findings = await withGithubTimeout(this.syncer.syncNow(stored.id), REFRESH_PATIENCE_MS);
      if (!findings?.fetched && findings?.failure instanceof GithubUnavailableError) throw findings.failure;
    } catch (error) {
      throw toApiError(error, 'githubRepoId', id);
    }
    return this.asItStands(id, caller);
  }

  /** It may have turned private since it was last read. */
  private async asItStands(id: string, caller: Caller): Promise<TrackedRepository> {
    return toTrackedRepository(
      await this.database.asUser(caller, (sql) => getRepository(sql, id)),
      DETAIL_TTL_MS,
      this.context.now(),
    );
  }

  private async revalidate({ id, github_id }: Repository, now: Date): Promise<void> {
    const cached = toFetchedRepo(
      await this.database.asService((sql) => sql.findOneBy(RepoCache, { github_repo_id: github_id })),
    );
    try {
      const fetched = await withGithubTimeout(fetchRepo(this.github, github_id, cached));
      await this.database.asService((sql) =>
        saveDetails(sql, [fetched], now, this.context.settings.momentum.thresholds),
      );
    } catch (error) {
      if (!(error instanceof GithubRequestError)) throw error;
      await this.database.asService((sql) =>
        sql.update(Repository, { id }, { sync_state: 'failed', sync_error: error.message }),
      );
    }
  }
}
