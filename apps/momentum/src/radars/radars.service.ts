import { randomUUID } from 'node:crypto';
import {
  Refusal,
  refusalOf,
  type Caller,
  type Radar as PresentedRadar,
  type RadarRepository,
  type RepoReference,
} from '@crowsnest/contracts';
import { GithubClient, GithubRefused } from '@crowsnest/github';
import { ServiceContext } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';
import { becomeUser, Database } from '../database/database';
import { Radar, RadarRepo, Repository } from '../database/entities';
import { absorbStandIns, getRepository, saveDetails } from '../repositories/repositories.store';
import { refusalFor, withPatience } from '../sync/asking';
import type { Fetched } from '../sync/facts';
import { readRepo } from '../sync/rest-reads';
import { Syncer } from '../sync/syncer';
import { lockUser } from '../users/users.store';
import { checkName, checkRoomForRadar, checkRoomForRepo } from './limits';
import { getRadar, presentRadarRepo } from './radars.store';

/** A user's writes hold their row's lock, so the limits are checked one request at a time. */
@Injectable()
export class RadarsService {
  constructor(
    private readonly context: ServiceContext,
    private readonly database: Database,
    private readonly github: GithubClient,
    private readonly syncer: Syncer,
  ) {}

  create(name: string, caller: Caller): Promise<PresentedRadar> {
    const { limits } = this.context.settings.momentum;
    const [id, now] = [randomUUID(), this.context.now()];
    checkName(name, limits);
    return this.database.asService(async (sql) => {
      await lockUser(sql, caller.id, now);
      await becomeUser(sql, caller);
      checkRoomForRadar(await sql.count(Radar), limits);
      await sql.insert(Radar, { id, user_id: caller.id, name, created_at: now, updated_at: now });
      return getRadar(sql, id);
    });
  }

  rename(id: string, name: string, caller: Caller): Promise<PresentedRadar> {
    checkName(name, this.context.settings.momentum.limits);
    return this.database.asUser(caller, async (sql) => {
      await sql.update(Radar, { id: (await getRadar(sql, id)).id }, { name, updated_at: this.context.now() });
      return getRadar(sql, id);
    });
  }

  async delete(id: string, caller: Caller): Promise<void> {
    await this.database.asService(async (sql) => {
      await lockUser(sql, caller.id, this.context.now());
      await becomeUser(sql, caller);
      await sql.delete(Radar, { id: (await getRadar(sql, id)).id });
    });
  }

  /** GitHub is asked first, and then all is stored in one transaction, so nothing is half added. */
  async track(typedRadarId: string, reference: RepoReference, caller: Caller): Promise<RadarRepository> {
    const { limits, thresholds } = this.context.settings.momentum;
    await this.database.asUser(caller, (sql) => getRadar(sql, typedRadarId));
    const { fetched, askedFor } = await this.lookUp(reference, caller);
    const { id: github_repo_id, full_name } = fetched.repo;
    const now = this.context.now();

    const repository = await this.database.asService(async (sql) => {
      await lockUser(sql, caller.id, now);
      await saveDetails(sql, [fetched], now, thresholds);
      const saved = await getRepository(sql, String(github_repo_id));
      await absorbStandIns(sql, saved, [full_name, String(askedFor)], thresholds);
      // What was released while nobody tracked it is no news.
      const wasLeft = saved.next_sync_at <= now && !(await sql.existsBy(RadarRepo, { github_repo_id }));
      await sql.update(Repository, { id: saved.id }, { last_wanted_at: now, ...(wasLeft && { releases_mark: null }) });
      await becomeUser(sql, caller);
      const { id: radar_id } = await getRadar(sql, typedRadarId);
      checkRoomForRepo(await sql.find(RadarRepo), radar_id, github_repo_id, limits);
      await sql.insert(RadarRepo, { id: randomUUID(), radar_id, github_repo_id, added_at: now });
      return saved;
    });
    // It is tracked whatever happens here: a slow sync goes on, and one that fails shows in its state.
    if (repository.next_sync_at <= now) await withPatience(this.syncer.syncNow(repository.id)).catch(() => undefined);
    const synced = await this.database.asService((sql) => sql.findOneByOrFail(Repository, { id: repository.id }));
    return presentRadarRepo(synced, now, this.context.now());
  }

  async untrack(radarId: string, repoId: string, caller: Caller): Promise<void> {
    await this.database.asUser(caller, async (sql) => {
      const entry = {
        radar_id: (await getRadar(sql, radarId)).id,
        github_repo_id: (await getRepository(sql, repoId)).github_id,
      };
      if (!(await sql.delete(RadarRepo, entry)).affected)
        throw new Refusal('not-found', 'That repository is not on this radar.');
    });
  }

  private async lookUp(
    reference: RepoReference,
    caller: Caller,
  ): Promise<{ fetched: Fetched; askedFor: string | number }> {
    const askedFor = await this.nameOrIdOf(reference, caller);
    try {
      const fetched = await withPatience(readRepo(this.github, askedFor));
      // The server's one token may see more than this user should.
      if (!fetched.repo.private || caller.role === 'admin') return { fetched, askedFor };
      await this.database.asService(async (sql) => {
        if (await sql.existsBy(Repository, { github_id: fetched.repo.id }))
          await saveDetails(sql, [fetched], this.context.now(), this.context.settings.momentum.thresholds);
      });
      throw new GithubRefused(404, 'private');
    } catch (error) {
      throw refusalFor(error, 'repo', askedFor);
    }
  }

  private async nameOrIdOf(reference: RepoReference, caller: Caller): Promise<string | number> {
    if ('id' in reference) {
      return reference.id >= 0
        ? reference.id
        : (await this.database.asUser(caller, (sql) => getRepository(sql, String(reference.id)))).full_name;
    }
    const hosts = ['github.com', new URL(this.context.settings.github.webUrl).hostname];
    if (!reference.host || hosts.includes(reference.host)) return reference.name;
    throw refusalOf([
      { field: 'repo', message: `is on ${reference.host}, and only GitHub's repositories can be tracked` },
    ]);
  }
}
