import {
  ROUTES,
  type Caller,
  type HiddenRepo,
  type NewRadar,
  type Page,
  type PageQuery,
  type Radar,
  type RadarPatch,
  type RadarRepoPatch,
  type RadarRepository,
  type RadarUsage,
  type RepoReference,
} from '@crowsnest/contracts';
import { CurrentCaller, CurrentIdentity, Serves, type Identity } from '@crowsnest/platform';
import { Body, Controller, Param, Query } from '@nestjs/common';
import { RadarReposService } from './radar-repos.service';
import { RadarsService } from './radars.service';

@Controller()
export class RadarsController {
  constructor(
    private readonly radars: RadarsService,
    private readonly radarRepos: RadarReposService,
  ) {}

  @Serves(ROUTES.listRadars)
  list(
    @Query({ schema: ROUTES.listRadars.query }) query: PageQuery,
    @CurrentCaller() caller: Caller,
  ): Promise<Page<Radar>> {
    return this.radars.list(query, caller);
  }

  @Serves(ROUTES.createRadar)
  create(
    @Body({ schema: ROUTES.createRadar.body }) radar: NewRadar,
    @CurrentCaller() caller: Caller,
    @CurrentIdentity() identity: Identity,
  ): Promise<Radar> {
    return this.radars.create(radar, caller, identity.channels);
  }

  @Serves(ROUTES.getRadarLimits)
  getUsage(@CurrentCaller() caller: Caller): Promise<RadarUsage> {
    return this.radars.getUsage(caller);
  }

  @Serves(ROUTES.getRadar)
  get(@Param('id') id: string, @CurrentCaller() caller: Caller): Promise<Radar> {
    return this.radars.get(id, caller);
  }

  @Serves(ROUTES.updateRadar)
  update(
    @Param('id') id: string,
    @Body({ schema: ROUTES.updateRadar.body }) patch: RadarPatch,
    @CurrentCaller() caller: Caller,
    @CurrentIdentity() identity: Identity,
  ): Promise<Radar> {
    return this.radars.update(id, patch, caller, identity.channels);
  }

  @Serves(ROUTES.deleteRadar)
  delete(@Param('id') id: string, @CurrentCaller() caller: Caller): Promise<void> {
    return this.radars.delete(id, caller);
  }

  @Serves(ROUTES.refreshRadar)
  refresh(@Param('id') id: string, @CurrentCaller() caller: Caller): Promise<Radar> {
    return this.radars.refresh(id, caller);
  }

  @Serves(ROUTES.listRadarRepos)
  listRepos(
    @Param('id') id: string,
    @Query({ schema: ROUTES.listRadarRepos.query }) query: PageQuery,
    @CurrentCaller() caller: Caller,
  ): Promise<Page<RadarRepository>> {
    return this.radarRepos.list(id, query, caller);
  }

  @Serves(ROUTES.addRadarRepo)
  addRepo(
    @Param('id') id: string,
    @Body({ schema: ROUTES.addRadarRepo.body }) { repo }: { repo: RepoReference },
    @CurrentCaller() caller: Caller,
  ): Promise<RadarRepository> {
    return this.radarRepos.add(id, repo, caller);
  }

  @Serves(ROUTES.updateRadarRepo)
  updateRepo(
    @Param('id') id: string,
    @Param('githubRepoId') repoId: string,
    @Body({ schema: ROUTES.updateRadarRepo.body }) patch: RadarRepoPatch,
    @CurrentCaller() caller: Caller,
  ): Promise<void> {
    return this.radarRepos.update(id, repoId, patch, caller);
  }

  @Serves(ROUTES.removeRadarRepo)
  removeRepo(
    @Param('id') id: string,
    @Param('githubRepoId') repoId: string,
    @CurrentCaller() caller: Caller,
  ): Promise<void> {
    return this.radarRepos.remove(id, repoId, caller);
  }

  @Serves(ROUTES.listHiddenRepos)
  listHidden(
    @Param('id') id: string,
    @Query({ schema: ROUTES.listHiddenRepos.query }) query: PageQuery,
    @CurrentCaller() caller: Caller,
  ): Promise<Page<HiddenRepo>> {
    return this.radarRepos.listHidden(id, query, caller);
  }

  @Serves(ROUTES.unhideRepo)
  unhide(
    @Param('id') id: string,
    @Param('githubRepoId') repoId: string,
    @CurrentCaller() caller: Caller,
  ): Promise<void> {
    return this.radarRepos.unhide(id, repoId, caller);
  }
}
