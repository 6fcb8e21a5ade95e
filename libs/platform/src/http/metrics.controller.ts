import { ROUTES, type MetricsQuery } from '@crowsnest/contracts';
import { Controller, Query, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { AggregatorRegistry } from 'prom-client';
import { Metrics } from '../telemetry/metrics';
import { Serves } from './serves';

@Controller()
export class MetricsController {
  constructor(private readonly metrics: Metrics) {}

  /** The gateway asks for JSON, which it can merge. */
  @Serves(ROUTES.getMetrics)
  async show(
    @Query({ schema: ROUTES.getMetrics.query }) { only }: MetricsQuery,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const { metrics } = this;
    const [own, others] = await Promise.all([metrics.asJson(), only ? [] : metrics.others()]);
    if (reply.request.identity) return reply.send(own);
    const merged = AggregatorRegistry.aggregate([own, ...others]);
    await reply.type(merged.contentType).send(await merged.metrics());
  }
}
