import { ROUTES, type Liveness } from '@crowsnest/contracts';
import { Controller, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { Serves } from '../http/serves';
import { HealthService } from './health.service';

@Controller()
export class HealthController {
  constructor(private readonly health: HealthService) {}

  @Serves(ROUTES.getLiveness)
  liveness(): Liveness {
    return { status: 'alive' };
  }

  @Serves(ROUTES.getReadiness)
  async readiness(@Res() reply: FastifyReply): Promise<void> {
    const readiness = await this.health.readiness();
    await reply.status(readiness.status === 'ready' ? 200 : 503).send(readiness);
  }
}
