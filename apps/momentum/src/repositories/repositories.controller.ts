import {
  ROUTES,
  seriesQuerySchema,
  type Caller,
  type Page,
  type RepositoryQuery,
  type SeriesQuery,
  type TrackedRepository,
} from '@crowsnest/contracts';
import { CurrentCaller, Serves, ServiceContext } from '@crowsnest/platform';
import { Controller, Param, Query, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { Database } from '../database/database';
import { RepositoriesService } from './repositories.service';
import { getRepository, listRepositories } from './repositories.store';
import { exportSeries, ISSUES, readSeries, RELEASES, STARS, type Series } from '../series/series.store';

@Controller()
export class RepositoriesController {
  constructor(
    private readonly context: ServiceContext,
    private readonly database: Database,
    private readonly repositories: RepositoriesService,
  ) {}

  @Serves(ROUTES.listRepositories)
  list(
    @Query({ schema: ROUTES.listRepositories.query }) query: RepositoryQuery,
    @CurrentCaller() caller: Caller,
  ): Promise<Page<TrackedRepository>> {
    return this.database.asUser(caller, (sql) => listRepositories(sql, query, this.context.now()));
  }

  @Serves(ROUTES.getRepository)
  get(@Param('githubRepoId') id: string, @CurrentCaller() caller: Caller): Promise<TrackedRepository> {
    return this.repositories.get(id, caller);
  }

  @Serves(ROUTES.refreshRepository)
  refresh(@Param('githubRepoId') id: string, @CurrentCaller() caller: Caller): Promise<TrackedRepository> {
    return this.repositories.refresh(id, caller);
  }

  @Serves(ROUTES.listStarMetrics, ROUTES.listIssueMetrics, ROUTES.listReleases)
  series(
    @Param('githubRepoId') id: string,
    @Query({ schema: seriesQuerySchema }) query: SeriesQuery,
    @CurrentCaller() caller: Caller,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<unknown> {
    const { routeOptions, headers } = reply.request;
    const series = [STARS, ISSUES, RELEASES].find(({ name }) => routeOptions.url?.endsWith(name)) as unknown as Series<
      object,
      object
    >;
    const format = query.format ?? (headers.accept?.includes('text/csv') ? 'csv' : 'json');
    return this.database.asUser(caller, async (sql) => {
      const repository = await getRepository(sql, id);
      if (format === 'json') return readSeries(sql, series, repository, query);
      const csv = await exportSeries(sql, series, repository, query);
      void reply
        .type('text/csv; charset=utf-8')
        .header('content-disposition', `attachment; filename="${repository.name}-${series.name}.csv"`);
      return csv;
    });
  }
}
