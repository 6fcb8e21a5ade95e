import {
  ROUTES,
  seriesQuerySchema,
  type Caller,
  type IssueMetric,
  type Page,
  type Release,
  type SeriesQuery,
  type StarMetric,
  type WeeklyStars,
} from '@crowsnest/contracts';
import { CurrentCaller, Serves } from '@crowsnest/platform';
import { Controller, Param, Query, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { SeriesService } from './series.service';
import { ISSUES, RELEASES, STARS, WEEKLY_STARS, type Series } from './series.store';

@Controller()
export class SeriesController {
  constructor(private readonly series: SeriesService) {}

  @Serves(ROUTES.listStarMetrics)
  listStars(
    @Param('githubRepoId') id: string,
    @Query({ schema: seriesQuerySchema }) query: SeriesQuery,
    @CurrentCaller() caller: Caller,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<Page<StarMetric> | string> {
    return this.respond(STARS, id, query, caller, reply);
  }

  @Serves(ROUTES.listWeeklyStars)
  listWeeklyStars(
    @Param('githubRepoId') id: string,
    @Query({ schema: seriesQuerySchema }) query: SeriesQuery,
    @CurrentCaller() caller: Caller,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<Page<WeeklyStars> | string> {
    return this.respond(WEEKLY_STARS, id, query, caller, reply);
  }

  @Serves(ROUTES.listIssueMetrics)
  listIssues(
    @Param('githubRepoId') id: string,
    @Query({ schema: seriesQuerySchema }) query: SeriesQuery,
    @CurrentCaller() caller: Caller,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<Page<IssueMetric> | string> {
    return this.respond(ISSUES, id, query, caller, reply);
  }

  @Serves(ROUTES.listReleases)
  listReleases(
    @Param('githubRepoId') id: string,
    @Query({ schema: seriesQuerySchema }) query: SeriesQuery,
    @CurrentCaller() caller: Caller,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<Page<Release> | string> {
    return this.respond(RELEASES, id, query, caller, reply);
  }

  /** The `format` parameter takes precedence over the `Accept` header. */
  private async respond<Row, Item>(
    series: Series<Row, Item>,
    id: string,
    query: SeriesQuery,
    caller: Caller,
    reply: FastifyReply,
  ): Promise<Page<Item> | string> {
    const format = query.format ?? (reply.request.headers.accept?.includes('text/csv') ? 'csv' : 'json');
    const result = await this.series.read(series, id, { ...query, format }, caller);
    if (!('csv' in result)) return result;
    void reply
      .type('text/csv; charset=utf-8')
      .header('content-disposition', `attachment; filename="${result.fileName}"`);
    return result.csv;
  }
}
