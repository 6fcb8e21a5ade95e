import {
  isSameName,
  validationError,
  ROUTES,
  type Caller,
  type NewRadar,
  type RadarPatch,
  type Page,
  type PageQuery,
  type Radar,
  type RadarRepository,
  type RadarUsage,
  type RepoReference,
} from '@crowsnest/contracts';
import { CurrentCaller, CurrentIdentity, Serves, ServiceContext, type Identity } from '@crowsnest/platform';
import { Body, Controller, Param, Query } from '@nestjs/common';
import { Database } from '../database/database';
import { RadarsService } from './radars.service';
import { countTrackedRepos, getRadar, listRadarRepos, listRadars } from './radars.store';

@Controller()
export class RadarsController {
  constructor(
    private readonly context: ServiceContext,
    private readonly database: Database,
    private readonly radars: RadarsService,
  ) {}

  @Serves(ROUTES.listRadars)
  list(
    @Query({ schema: ROUTES.listRadars.query }) query: PageQuery,
    @CurrentCaller() caller: Caller,
  ): Promise<Page<Radar>> {
    return this.database.asUser(caller, (sql) => listRadars(sql, query));
  }

  @Serves(ROUTES.createRadar)
  create(
    @Body({ schema: ROUTES.createRadar.body }) radar: NewRadar,
    @CurrentCaller() caller: Caller,
    @CurrentIdentity() identity: Identity,
  ): Promise<Radar> {
    return this.radars.create(withChannelIds(radar, identity), caller);
  }

  @Serves(ROUTES.getRadarLimits)
  async limits(@CurrentCaller() caller: Caller): Promise<RadarUsage> {
    return {
      ...this.context.settings.momentum.limits,
      trackedRepos: await this.database.asUser(caller, countTrackedRepos),
    };
  }

  @Serves(ROUTES.getRadar)
  get(@Param('id') id: string, @CurrentCaller() caller: Caller): Promise<Radar> {
    return this.database.asUser(caller, (sql) => getRadar(sql, id));
  }

  @Serves(ROUTES.updateRadar)
  async update(
    @Param('id') id: string,
    @Body({ schema: ROUTES.updateRadar.body }) patch: RadarPatch,
    @CurrentCaller() caller: Caller,
    @CurrentIdentity() identity: Identity,
  ): Promise<Radar> {
    const had = patch.channels && (await this.get(id, caller)).channels;
    return this.radars.update(id, withChannelIds(patch, identity, had), caller);
  }

  @Serves(ROUTES.deleteRadar)
  delete(@Param('id') id: string, @CurrentCaller() caller: Caller): Promise<void> {
    return this.radars.delete(id, caller);
  }

  @Serves(ROUTES.listRadarRepos)
  repos(
    @Param('id') id: string,
    @Query({ schema: ROUTES.listRadarRepos.query }) query: PageQuery,
    @CurrentCaller() caller: Caller,
  ): Promise<Page<RadarRepository>> {
    return this.database.asUser(caller, async (sql) =>
      listRadarRepos(sql, (await getRadar(sql, id)).id, query, this.context.now()),
    );
  }

  @Serves(ROUTES.addRadarRepo)
  track(
    @Param('id') id: string,
    @Body({ schema: ROUTES.addRadarRepo.body }) { repo }: { repo: RepoReference },
    @CurrentCaller() caller: Caller,
  ): Promise<RadarRepository> {
    return this.radars.track(id, repo, caller);
  }

  @Serves(ROUTES.removeRadarRepo)
  untrack(
    @Param('id') id: string,
    @Param('githubRepoId') repoId: string,
    @CurrentCaller() caller: Caller,
  ): Promise<void> {
    return this.radars.untrack(id, repoId, caller);
  }
}

/** One that the radar `had`, and that has since been deleted, is dropped. */
function withChannelIds<T extends RadarPatch>(
  radar: T,
  { channels: known = [] }: Identity,
  had: readonly string[] = [],
): T {
  const ids = radar.channels?.flatMap((typed, index) => {
    const channel = known.find(({ id, name }) => isSameName(typed, id) || isSameName(typed, name));
    if (!channel && had.includes(typed)) return [];
    if (!channel)
      throw validationError([{ field: `channels.${index}`, message: 'is not the name or the id of a channel' }]);
    return channel.id;
  });
  return { ...radar, channels: ids && [...new Set(ids)] };
}
