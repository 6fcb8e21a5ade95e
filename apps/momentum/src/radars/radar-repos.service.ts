import { randomUUID } from 'node:crypto';
import type { Caller, Page, PageQuery, RadarRepository, RepoReference } from '@crowsnest/contracts';
import { Clock } from '@crowsnest/platform';
import { Inject, Injectable } from '@nestjs/common';
import { MOMENTUM_CONFIG, type MomentumConfig } from '../common/momentum.config';
import { Database, switchToUser, type Sql } from '../database/database';
import { RadarRepo, Repository } from '../database/entities';
import { checkRepoLimits } from '../domain/radar-limits';
import { withGithubTimeout } from '../github/github-errors';
import { getHostedRepo } from '../hosted/hosted.store';
import { getRepository, mergePlaceholders, saveDetails } from '../storage/repositories.store';
import { SyncJob } from '../sync/sync.job';
import { lockUser } from '../users/users.store';
import { getRadar, getRadarRepo, listRadarRepos, notOnRadarError } from './radars.store';
import { RepoLookupService, type FoundRepo } from './repo-lookup.service';

/** Puts repositories on radars, and takes them off. */
@Injectable()
export class RadarReposService {
  constructor(
    @Inject(MOMENTUM_CONFIG) private readonly config: MomentumConfig,
    private readonly clock: Clock,
    private readonly database: Database,
    private readonly lookup: RepoLookupService,
    private readonly syncJob: SyncJob,
  ) {}

  list(radarId: string, query: PageQuery, caller: Caller): Promise<Page<RadarRepository>> {
    return this.database.asUser(caller, async (sql) =>
      listRadarRepos(sql, (await getRadar(sql, radarId)).id, query, this.clock.now()),
    );
  }

  /** Asks GitHub first and then stores everything in one transaction, so that a repository is never half added. */
  async add(radarId: string, reference: RepoReference, caller: Caller): Promise<RadarRepository> {
    await this.database.asUser(caller, (sql) => getRadar(sql, radarId));
    const found = await this.lookup.find(reference, caller);
    const now = this.clock.now();
    const repository = await this.database.asService((sql) => this.save(sql, radarId, found, caller, now));

    // The repository is tracked whatever happens here. A slow sync continues, and a failed one shows in `syncState`.
    if (repository.next_sync_at <= now || 'hostedId' in found)
      await withGithubTimeout(this.syncJob.syncNow(repository.id)).catch(() => undefined);
    return this.database.asUser(caller, (sql) => getRadarRepo(sql, radarId, repository.github_id, this.clock.now()));
  }

  async remove(radarId: string, repoId: string, caller: Caller): Promise<void> {
    await this.database.asUser(caller, async (sql) => {
      const entry = {
        radar_id: (await getRadar(sql, radarId)).id,
        github_repo_id: (await getRepository(sql, repoId)).github_id,
      };
      if (!(await sql.delete(RadarRepo, entry)).affected) throw notOnRadarError();
    });
  }

  /** Holds the user's row lock, so that the limits are checked for one request at a time. */
  private async save(sql: Sql, radarId: string, found: FoundRepo, caller: Caller, now: Date): Promise<Repository> {
    const { limits, thresholds } = this.config;
    await lockUser(sql, caller.id, now);
    // A hosted repository is read under its lock, so that it cannot turn private in the meantime.
    const fetched = 'hostedId' in found ? await getHostedRepo(sql, found.hostedId) : found.fetched;
    const { id: github_repo_id, full_name } = fetched.repo;
    await saveDetails(sql, [fetched], now, thresholds);
    const saved = await getRepository(sql, String(github_repo_id));
    if ('requested' in found) await mergePlaceholders(sql, saved, [full_name, String(found.requested)], thresholds);

    // Clearing the fingerprint means that nobody is notified of releases made while the repository was on no radar.
    const wasUntracked = saved.next_sync_at <= now && !(await sql.existsBy(RadarRepo, { github_repo_id }));
    await sql.update(
      Repository,
      { id: saved.id },
      { last_wanted_at: now, ...(wasUntracked && { releases_mark: null }) },
    );

    await switchToUser(sql, caller);
    const { id: radar_id } = await getRadar(sql, radarId);
    checkRepoLimits(await sql.find(RadarRepo), radar_id, github_repo_id, limits);
    await sql.insert(RadarRepo, { id: randomUUID(), radar_id, github_repo_id, added_at: now });
    return saved;
  }
}
