import {
  ApiError,
  type Caller,
  type HiddenRepo,
  type Page,
  type PageQuery,
  type Radar as PresentedRadar,
  type RadarRepoPatch,
  type RadarRepository,
  type RepoReference,
} from '@crowsnest/contracts';
import { Clock } from '@crowsnest/platform';
import { Inject, Injectable } from '@nestjs/common';
import { randomUUID } from 'node:crypto';
import { MOMENTUM_CONFIG, type MomentumConfig } from '../common/momentum.config';
import { Database, switchToService, switchToUser, type Sql } from '../database/database';
import { RadarRepo, Repository } from '../database/entities';
import { findEntriesToDisplace } from '../domain/radar-limits';
import { fillRadar } from '../sources/fill-radar';
import { hideCandidate, listHidden, unhide } from '../sources/seen-repos.store';
import { SourcesJob } from '../sources/sources.job';
import { getRepository } from '../storage/repositories.store';
import { RepoLookupService, type FoundRepo } from '../tracking/repo-lookup.service';
import { TrackingService } from '../tracking/tracking.service';
import { lockUser } from '../users/users.store';
import { getRadarRepo, listRadarRepos, notOnRadarError } from './radar-repos.store';
import { getRadar, noSourceError } from './radars.store';

/** Puts repositories on radars, and takes them off. */
@Injectable()
export class RadarReposService {
  constructor(
    @Inject(MOMENTUM_CONFIG) private readonly config: MomentumConfig,
    private readonly clock: Clock,
    private readonly database: Database,
    private readonly lookup: RepoLookupService,
    private readonly tracking: TrackingService,
    private readonly sourcesJob: SourcesJob,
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
    await this.tracking.syncIfDue(repository);
    return this.database.asUser(caller, (sql) => getRadarRepo(sql, radarId, repository.github_id, this.clock.now()));
  }

  /** An entry that is unpinned stays only while it ranks high enough. */
  update(radarId: string, repoId: string, { isPinned }: RadarRepoPatch, caller: Caller): Promise<void> {
    return this.changeAndFill(radarId, caller, async (sql, radar) => {
      const entry = { radar_id: radar.id, github_repo_id: (await getRepository(sql, repoId)).github_id };
      if (!(await sql.update(RadarRepo, entry, { is_pinned: isPinned })).affected) throw notOnRadarError();
      if (!isPinned && !radar.source) throw noSourceError();
    });
  }

  remove(radarId: string, repoId: string, caller: Caller): Promise<void> {
    return this.changeAndFill(radarId, caller, async (sql, radar) => {
      const repository = await getRepository(sql, repoId);
      if (!(await sql.delete(RadarRepo, { radar_id: radar.id, github_repo_id: repository.github_id })).affected)
        throw notOnRadarError();
      await switchToService(sql);
      await hideCandidate(sql, radar.id, repository, this.clock.now());
    });
  }

  listHidden(radarId: string, query: PageQuery, caller: Caller): Promise<Page<HiddenRepo>> {
    return this.database.asUser(caller, async (sql) => listHidden(sql, (await getRadar(sql, radarId)).id, query));
  }

  unhide(radarId: string, repoId: string, caller: Caller): Promise<void> {
    return this.changeAndFill(radarId, caller, async (sql, radar) => {
      await switchToService(sql);
      if (!/^\d{1,16}$/.test(repoId) || !(await unhide(sql, radar.id, Number(repoId))))
        throw new ApiError('not-found', 'That repository is not hidden on this radar.');
    });
  }

  /** `change` begins as the user. The radar's source then fills whatever room it has left. */
  private async changeAndFill(
    radarId: string,
    caller: Caller,
    change: (sql: Sql, radar: PresentedRadar) => Promise<void>,
  ): Promise<void> {
    const now = this.clock.now();
    await this.database.asService(async (sql) => {
      await lockUser(sql, caller.id, now);
      const radar = await getRadar(await switchToUser(sql, caller), radarId);
      await change(sql, radar);
      await switchToService(sql);
      await fillRadar(sql, radar.id, now, this.config);
    });
    this.sourcesJob.afterFill();
  }

  /** Holds the user's row lock, so that the limits are checked for one request at a time. */
  private async save(sql: Sql, radarId: string, found: FoundRepo, caller: Caller, now: Date): Promise<Repository> {
    await lockUser(sql, caller.id, now);
    const saved = await this.tracking.save(sql, found, now);
    const { id: radar_id } = await getRadar(await switchToUser(sql, caller), radarId);
    const entry = { radar_id, github_repo_id: saved.github_id };
    // Adding what the source has chosen pins it.
    if ((await sql.update(RadarRepo, { ...entry, is_pinned: false }, { is_pinned: true })).affected) return saved;

    for (const { id } of findEntriesToDisplace(
      await sql.find(RadarRepo),
      radar_id,
      saved.github_id,
      this.config.limits,
    ))
      await sql.delete(RadarRepo, { id });
    await sql.insert(RadarRepo, { id: randomUUID(), ...entry, added_at: now });
    await switchToService(sql);
    await unhide(sql, radar_id, saved.github_id);
    return saved;
  }
}
