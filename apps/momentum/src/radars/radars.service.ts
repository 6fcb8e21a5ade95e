import { randomUUID } from 'node:crypto';
import type {
  Caller,
  NewRadar,
  Page,
  PageQuery,
  Radar as PresentedRadar,
  RadarPatch,
  RadarUsage,
} from '@crowsnest/contracts';
import { Clock } from '@crowsnest/platform';
import { Inject, Injectable } from '@nestjs/common';
import { MOMENTUM_CONFIG, type MomentumConfig } from '../common/momentum.config';
import { Database, switchToUser } from '../database/database';
import { Radar } from '../database/entities';
import { resolveChannelIds, type KnownChannel } from '../domain/radar-channels';
import { checkName, checkRadarLimit } from '../domain/radar-limits';
import { lockUser } from '../users/users.store';
import { countTrackedRepos, getRadar, listRadars } from './radars.store';

/** Creating a radar holds the user's row lock, so that the limit is checked for one request at a time. */
@Injectable()
export class RadarsService {
  constructor(
    @Inject(MOMENTUM_CONFIG) private readonly config: MomentumConfig,
    private readonly clock: Clock,
    private readonly database: Database,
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

  create(radar: NewRadar, caller: Caller, knownChannels: readonly KnownChannel[] = []): Promise<PresentedRadar> {
    const { name } = radar;
    const channels = resolveChannelIds(radar.channels ?? [], knownChannels);
    const { limits } = this.config;
    const [id, now] = [randomUUID(), this.clock.now()];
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

  async update(
    id: string,
    patch: RadarPatch,
    caller: Caller,
    knownChannels: readonly KnownChannel[] = [],
  ): Promise<PresentedRadar> {
    const { name } = patch;
    const channels =
      patch.channels && resolveChannelIds(patch.channels, knownChannels, (await this.get(id, caller)).channels);
    if (name !== undefined) checkName(name, this.config.limits);
    return this.database.asUser(caller, async (sql) => {
      await sql.update(
        Radar,
        { id: (await getRadar(sql, id)).id },
        {
          ...(name !== undefined && { name }),
          ...(channels && { channels, tells_private: caller.role === 'admin' }),
          updated_at: this.clock.now(),
        },
      );
      return getRadar(sql, id);
    });
  }

  async delete(id: string, caller: Caller): Promise<void> {
    await this.database.asService(async (sql) => {
      await lockUser(sql, caller.id, this.clock.now());
      await switchToUser(sql, caller);
      await sql.delete(Radar, { id: (await getRadar(sql, id)).id });
    });
  }
}
