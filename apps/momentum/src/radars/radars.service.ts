import {
  OWN_LOGIN,
  validationError,
  type Caller,
  type NamedChannel,
  type NewRadar,
  type Page,
  type PageQuery,
  type Radar as PresentedRadar,
  type RadarPatch,
  type RadarSource,
  type RadarUsage,
} from '@crowsnest/contracts';
import { Clock } from '@crowsnest/platform';
import { Inject, Injectable } from '@nestjs/common';
import { randomUUID } from 'node:crypto';
import { MOMENTUM_CONFIG, type MomentumConfig } from '../common/momentum.config';
import { Database, switchToService, switchToUser, type Sql } from '../database/database';
import { Radar, type User } from '../database/entities';
import { getChannelWarnings, resolveChannels } from '../domain/radar-channels';
import { checkName, checkRadarLimit } from '../domain/radar-limits';
import { withGithubTimeout } from '../github/github-errors';
import { fillRadar } from '../sources/fill-radar';
import { SourcesJob } from '../sources/sources.job';
import { findSource, saveSource, updateSource } from '../sources/sources.store';
import { lockUser } from '../users/users.store';
import { countTrackedRepos, getRadar, hasRadarWithSameName, listRadars, noSourceError } from './radars.store';

/** Changes hold the user's row lock, so that the limits are checked for one request at a time. */
@Injectable()
export class RadarsService {
  constructor(
    @Inject(MOMENTUM_CONFIG) private readonly config: MomentumConfig,
    private readonly clock: Clock,
    private readonly database: Database,
    private readonly sourcesJob: SourcesJob,
  ) {}

  list(query: PageQuery, caller: Caller): Promise<Page<PresentedRadar>> {
    return this.database.asUser(caller, (sql) => listRadars(sql, query));
  }

  get(id: string, caller: Caller): Promise<PresentedRadar> {
    return this.database.asUser(caller, (sql) => getRadar(sql, id));
  }

  async getUsage(caller: Caller): Promise<RadarUsage> {
    return { ...this.config.limits, trackedRepos: await this.database.asUser(caller, countTrackedRepos) };
  }

  create(radar: NewRadar, caller: Caller, knownChannels: readonly NamedChannel[] = []): Promise<PresentedRadar> {
    return this.save(radar, caller, knownChannels, async (sql, now) => {
      checkRadarLimit(await sql.count(Radar), this.config.limits);
      const id = randomUUID();
      await sql.insert(Radar, { id, user_id: caller.id, name: radar.name, created_at: now, updated_at: now });
      return getRadar(sql, id);
    });
  }

  update(
    id: string,
    patch: RadarPatch,
    caller: Caller,
    knownChannels: readonly NamedChannel[] = [],
  ): Promise<PresentedRadar> {
    return this.save(patch, caller, knownChannels, (sql) => getRadar(sql, id));
  }

  async refresh(id: string, caller: Caller): Promise<PresentedRadar> {
    const radar = await this.get(id, caller);
    const now = this.clock.now();
    await this.database.asService(async (sql) => {
      const source = await findSource(sql, radar.id);
      if (!source) throw noSourceError();
      await updateSource(sql, source.id, { due_at: now, listing_due_at: now });
    });
    await this.waitForSource(radar.id);
    return this.get(id, caller);
  }

  async delete(id: string, caller: Caller): Promise<void> {
    await this.database.asService(async (sql) => {
      await lockUser(sql, caller.id, this.clock.now());
      await switchToUser(sql, caller);
      await sql.delete(Radar, { id: (await getRadar(sql, id)).id });
    });
  }

  /** `getTarget` runs as the user, and returns the radar to change. */
  private async save(
    patch: RadarPatch,
    caller: Caller,
    knownChannels: readonly NamedChannel[],
    getTarget: (sql: Sql, now: Date) => Promise<PresentedRadar>,
  ): Promise<PresentedRadar> {
    const { name, releaseLevel, source } = patch;
    if (name !== undefined) checkName(name, this.config.limits);
    const now = this.clock.now();
    const { id, warnings, isNewSource } = await this.database.asService(async (sql) => {
      const user = await lockUser(sql, caller.id, now);
      const radar = await getTarget(await switchToUser(sql, caller), now);
      const [channels, digestChannels] = (['channels', 'digestChannels'] as const).map(
        (field) => patch[field] && resolveChannels(field, patch[field], knownChannels, radar[field]),
      );
      await sql.update(
        Radar,
        { id: radar.id },
        {
          name,
          release_level: releaseLevel,
          channels: channels?.map((channel) => channel.id),
          digest_channels: digestChannels?.map((channel) => channel.id),
          tells_private: channels && caller.role === 'admin',
          updated_at: now,
        },
      );
      const found = getChannelWarnings(channels ?? [], digestChannels ?? []);
      if (name !== undefined && (await hasRadarWithSameName(sql, { ...radar, name })))
        found.push(`You have another radar named ${name}. Rename one to tell them apart.`);
      if (source === undefined) return { id: radar.id, warnings: found };

      await switchToService(sql);
      const isNew = await saveSource(sql, radar.id, source && resolveOwnLogin(source, user), now);
      await fillRadar(sql, radar.id, now, this.config);
      return { id: radar.id, warnings: found, isNewSource: isNew };
    });
    if (isNewSource) await this.waitForSource(id);
    else if (source) this.sourcesJob.afterFill();
    return { ...(await this.get(id, caller)), warnings: warnings.length > 0 ? warnings : undefined };
  }

  /** A small source has filled its radar by the time of the answer. Work on a large one goes on. */
  private async waitForSource(radarId: string): Promise<void> {
    await withGithubTimeout(this.sourcesJob.runFor(radarId)).catch(() => undefined);
  }
}

function resolveOwnLogin(source: RadarSource, { github_username, stars_login }: User): RadarSource {
  if (source.starredBy !== OWN_LOGIN) return source;
  const starredBy = github_username ?? stars_login;
  if (starredBy) return { ...source, starredBy };
  throw validationError([{ field: 'source.starredBy', message: 'must be a GitHub login, because yours is not known' }]);
}
