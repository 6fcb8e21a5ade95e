import { Clock } from '@crowsnest/platform';
import { Inject, Injectable } from '@nestjs/common';
import { sortBy } from 'es-toolkit';
import { MOMENTUM_CONFIG, type MomentumConfig } from '../common/momentum.config';
import type { Sql } from '../database/database';
import type { Repository } from '../database/entities';
import { withGithubTimeout } from '../github/github-errors';
import { getHostedRepo } from '../hosted/hosted.store';
import { mergePlaceholders } from '../storage/placeholders.store';
import { getRepository, isHostedId, lockByGithubIds, resumeTracking, saveDetails } from '../storage/repositories.store';
import { SyncJob } from '../sync/sync.job';
import type { FoundRepo } from './repo-lookup.service';

/** Begins to track a repository that a user has named, for a radar or a chart. */
@Injectable()
export class TrackingService {
  constructor(
    @Inject(MOMENTUM_CONFIG) private readonly config: MomentumConfig,
    private readonly clock: Clock,
    private readonly syncJob: SyncJob,
  ) {}

  /** Runs as the service, in the transaction that puts the repository on the radar or in the chart. */
  async save(sql: Sql, found: FoundRepo, now: Date): Promise<Repository> {
    const { thresholds } = this.config;
    // A hosted repository is read under its lock, so that it cannot turn private in the meantime.
    const fetched = 'hostedId' in found ? await getHostedRepo(sql, found.hostedId) : found.fetched;
    await saveDetails(sql, [fetched], now, thresholds);
    const saved = await getRepository(sql, String(fetched.repo.id));
    const names = [fetched.repo.full_name, ...('requested' in found ? [String(found.requested)] : [])];
    await mergePlaceholders(
      sql,
      names.map((name) => [name, saved.id] as const),
      thresholds,
    );
    await resumeTracking(sql, [saved.id], now);
    return saved;
  }

  /** Takes locks in the order in which a sync does, so that the two cannot deadlock. Keeps the order of `found`. */
  async saveAll(sql: Sql, found: readonly FoundRepo[], now: Date): Promise<Repository[]> {
    const inOrder = sortBy(found, [getGithubId]);
    for (const repo of inOrder) if ('hostedId' in repo) await getHostedRepo(sql, repo.hostedId);
    await lockByGithubIds(sql, found.map(getGithubId));
    const saved: Repository[] = [];
    for (const repo of inOrder) saved[found.indexOf(repo)] = await this.save(sql, repo, now);
    return saved;
  }

  /** The repository is tracked whatever happens here. A slow sync continues, and a failed one shows in `syncState`. */
  async syncIfDue({ id, github_id, next_sync_at }: Repository): Promise<void> {
    if (next_sync_at <= this.clock.now() || isHostedId(github_id))
      await withGithubTimeout(this.syncJob.syncNow(id)).catch(() => undefined);
  }
}

function getGithubId(found: FoundRepo): number {
  return 'hostedId' in found ? found.hostedId : found.fetched.repo.id;
}
