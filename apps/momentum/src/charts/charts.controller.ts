import {
  ROUTES,
  type Caller,
  type IssuedStarChart,
  type NewStarChart,
  type Page,
  type PageQuery,
  type StarChart,
  type StarChartQuery,
} from '@crowsnest/contracts';
import { buildKeyedUrl, CurrentCaller, PublicUrl, sendKeyedFile, Serves } from '@crowsnest/platform';
import { Body, Controller, Param, Query, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { ChartsService } from './charts.service';

@Controller()
export class ChartsController {
  constructor(
    private readonly charts: ChartsService,
    private readonly publicUrl: PublicUrl,
  ) {}

  @Serves(ROUTES.createStarChart)
  async create(
    @Body({ schema: ROUTES.createStarChart.body }) input: NewStarChart,
    @CurrentCaller() caller: Caller,
    @Req() request: FastifyRequest,
  ): Promise<IssuedStarChart> {
    const { chart, key } = await this.charts.create(input, caller);
    return {
      ...chart,
      url: buildKeyedUrl(this.publicUrl.forRequest(request), ROUTES.showStarChart, key, 'svg'),
    };
  }

  @Serves(ROUTES.listStarCharts)
  list(
    @Query({ schema: ROUTES.listStarCharts.query }) query: PageQuery,
    @CurrentCaller() caller: Caller,
  ): Promise<Page<StarChart>> {
    return this.charts.list(query, caller);
  }

  @Serves(ROUTES.revokeStarChart)
  revoke(@Param('id') id: string, @CurrentCaller() caller: Caller): Promise<void> {
    return this.charts.revoke(id, caller);
  }

  @Serves(ROUTES.showStarChart)
  show(
    @Param('key') fileName: string,
    @Query({ schema: ROUTES.showStarChart.query }) query: StarChartQuery,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    return sendKeyedFile(reply, fileName, 'svg', (key) => this.charts.render(key, query));
  }
}
