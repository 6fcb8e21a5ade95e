import { randomUUID } from 'node:crypto';
import type {
  Caller,
  NewRadar,
  Radar as PresentedRadar,
  RadarPatch,
  RadarRepository,
  RepoReference,
} from '@crowsnest/contracts';
import { ServiceContext } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';
import { switchToUser, Database } from '../database/database';
import { Radar, RadarRepo, Repository } from '../database/entities';
import { getHostedRepo } from '../hosted/hosted.store';
import { mergePlaceholders, getRepository, saveDetails } from '../repositories/repositories.store';
import { withGithubTimeout } from '../github/github-errors';
import { SyncJob } from '../sync/sync.job';
import { lockUser } from '../users/users.store';
import { checkName, checkRadarLimit, checkRepoLimits } from '../domain/radar-limits';
import { getRadar, getRadarRepo, notOnRadarError } from './radars.store';
import { RepoLookupService } from './repo-lookup.service';

/** Writes that add something hold the user's row lock, so the limits are checked one request at a time. */
@Injectable()
export class RadarsService {
  constructor(
    private readonly context: ServiceContext,
    private readonly database: Database,
    private readonly finder: RepoLookupService,
    private readonly syncer: SyncJob,
  ) {}

  /** Channels are given by id. */
  create({ name, channels = [] }: NewRadar, caller: Caller): Promise<PresentedRadar> {
    const { limits } = this.context.settings.momentum;
    const [id, now] = [randomUUID(), this.context.now()];
    checkName(name, limits);
    return this.database.asService(async (sql) => {
      await lockUser(sql, caller.id, now);
      await switchToUser(sql, caller);
      checkRadarLimit(await sql.count(Radar), limits);
      await sql.insert(Radar, {
        id,
        user_id: caller.id,
        name,
        channels,
        tells_private: caller.role === 'admin',
        created_at: now,
        updated_at: now,
      });
      return getRadar(sql, id);
    });
  }

  update(id: string, { name, channels }: RadarPatch, caller: Caller): Promise<PresentedRadar> {
    if (name !== undefined) checkName(name, this.context.settings.momentum.limits);
    return this.database.asUser(caller, async (sql) => {
      await sql.update(
        Radar,
        { id: (await getRadar(sql, id)).id },
        {
          ...(name !== undefined && { name }),
          ...(channels && { channels, tells_private: caller.role === 'admin' }),
          updated_at: this.context.now(),
        },
      );
      return getRadar(sql, id);
    });
  }

  async delete(id: string, caller: Caller): Promise<void> {
    await this.database.asService(async (sql) => {
      await lockUser(sql, caller.id, this.context.now());
      await switchToUser(sql, caller);
      await sql.delete(Radar, { id: (await getRadar(sql, id)).id });
    });
  }

  /** GitHub is asked first, and then all is stored in one transaction, so nothing is half added. */
  async track(typedRadarId: string, reference: RepoReference, caller: Caller): Promise<RadarRepository> {
    const { limits, thresholds } = this.context.settings.momentum;
    await this.database.asUser(caller, (sql) => getRadar(sql, typedRadarId));
    const found = await this.finder.find(reference, caller);
    const now = this.context.now();

    const repository = await this.database.asService(async (sql) => {
      await lockUser(sql, caller.id, now);
      // A hosted one is read under its lock, so that it cannot turn private meanwhile.
      const fetched = 'hostedId' in found ? await getHostedRepo(sql, found.hostedId) : found.fetched;
      const { id: github_repo_id, full_name } = fetched.repo;
      await saveDetails(sql, [fetched], now, thresholds);
      const saved = await getRepository(sql, String(github_repo_id));
      if ('requested' in found) await mergePlaceholders(sql, saved, [full_name, String(found.requested)], thresholds);
      // What was released while nobody tracked it is no news.
      const wasLeft = saved.next_sync_at <= now && !(await sql.existsBy(RadarRepo, { github_repo_id }));
      await sql.update(Repository, { id: saved.id }, { last_wanted_at: now, ...(wasLeft && { releases_mark: null }) });
      await switchToUser(sql, caller);
      const { id: radar_id } = await getRadar(sql, typedRadarId);
      checkRepoLimits(await sql.find(RadarRepo), radar_id, github_repo_id, limits);
      await sql.insert(RadarRepo, { id: randomUUID(), radar_id, github_repo_id, added_at: now });
      return saved;
    });
    // It is tracked whatever happens here: a slow sync goes on, and one that fails shows in its state.
    if (repository.next_sync_at <= now || 'hostedId' in found)
      await withGithubTimeout(this.syncer.syncNow(repository.id)).catch(() => undefined);
    return this.database.asUser(caller, (sql) =>
      getRadarRepo(sql, typedRadarId, repository.github_id, this.context.now()),
    );
  }

  async untrack(radarId: string, repoId: string, caller: Caller): Promise<void> {
    await this.database.asUser(caller, async (sql) => {
      const entry = {
        radar_id: (await getRadar(sql, radarId)).id,
        github_repo_id: (await getRepository(sql, repoId)).github_id,
      };
      if (!(await sql.delete(RadarRepo, entry)).affected) throw notOnRadarError();
    });
  }
}
