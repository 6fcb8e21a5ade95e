import {
  ROUTES,
  type Caller,
  type Page,
  type PageQuery,
  type Radar,
  type RadarRepository,
  type RepoReference,
} from '@crowsnest/contracts';
import { CurrentCaller, Serves, ServiceContext, ValidBody, ValidQuery } from '@crowsnest/platform';
import { Controller, Param } from '@nestjs/common';
import { Database } from '../database/database';
import { RadarsService } from './radars.service';
import { getRadar, listRadarRepos, listRadars } from './radars.store';

@Controller()
export class RadarsController {
  constructor(
    private readonly context: ServiceContext,
    private readonly database: Database,
    private readonly radars: RadarsService,
  ) {}

  @Serves(ROUTES.listRadars)
  list(@ValidQuery(ROUTES.listRadars.query) query: PageQuery, @CurrentCaller() caller: Caller): Promise<Page<Radar>> {
    return this.database.asUser(caller, (sql) => listRadars(sql, query));
  }

  @Serves(ROUTES.createRadar)
  create(
    @ValidBody(ROUTES.createRadar.body) { name }: { name: string },
    @CurrentCaller() caller: Caller,
  ): Promise<Radar> {
    return this.radars.create(name, caller);
  }

  @Serves(ROUTES.getRadar)
  get(@Param('id') id: string, @CurrentCaller() caller: Caller): Promise<Radar> {
    return this.database.asUser(caller, (sql) => getRadar(sql, id));
  }

  @Serves(ROUTES.renameRadar)
  rename(
    @Param('id') id: string,
    @ValidBody(ROUTES.renameRadar.body) { name }: { name: string },
    @CurrentCaller() caller: Caller,
  ): Promise<Radar> {
    return this.radars.rename(id, name, caller);
  }

  @Serves(ROUTES.deleteRadar)
  delete(@Param('id') id: string, @CurrentCaller() caller: Caller): Promise<void> {
    return this.radars.delete(id, caller);
  }

  @Serves(ROUTES.listRadarRepos)
  repos(
    @Param('id') id: string,
    @ValidQuery(ROUTES.listRadarRepos.query) query: PageQuery,
    @CurrentCaller() caller: Caller,
  ): Promise<Page<RadarRepository>> {
    return this.database.asUser(caller, async (sql) =>
      listRadarRepos(sql, (await getRadar(sql, id)).id, query, this.context.now()),
    );
  }

  @Serves(ROUTES.addRadarRepo)
  track(
    @Param('id') id: string,
    @ValidBody(ROUTES.addRadarRepo.body) { repo }: { repo: RepoReference },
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
