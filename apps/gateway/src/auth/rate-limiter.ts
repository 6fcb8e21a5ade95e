import { ApiError } from '@crowsnest/contracts';
import { Inject, Injectable } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { RateLimiterMemory, RateLimiterRes } from 'rate-limiter-flexible';
import { GATEWAY_CONFIG, type GatewayConfig } from '../common/gateway.config';

/** Limits each caller's requests per minute, on this replica. */
@Injectable()
export class RateLimiter {
  private readonly limiter: RateLimiterMemory | undefined;

  constructor(@Inject(GATEWAY_CONFIG) config: GatewayConfig) {
    const points = config.requestsPerMinute;
    this.limiter = points > 0 ? new RateLimiterMemory({ points, duration: 60 }) : undefined;
  }

  /** Counts a request, and sets GitHub's rate limit headers. */
  async charge(caller: string, reply: FastifyReply, cost: 0 | 1 = 1): Promise<void> {
    if (!this.limiter) return;
    const { points } = this.limiter;
    const usage = await this.limiter.consume(caller, cost).catch((rejection: unknown) => {
      if (rejection instanceof RateLimiterRes) return rejection;
      throw rejection;
    });
    void reply.headers({
      'x-ratelimit-limit': points,
      'x-ratelimit-remaining': usage.remainingPoints,
      'x-ratelimit-used': points - usage.remainingPoints,
      'x-ratelimit-reset': Math.ceil((Date.now() + usage.msBeforeNext) / 1000),
      'x-ratelimit-resource': 'core',
    });
    if (usage.consumedPoints <= points || cost === 0) return;
    void reply.header('retry-after', Math.max(1, Math.ceil(usage.msBeforeNext / 1000)));
    throw new ApiError('rate-limited', `API rate limit exceeded: ${points} requests a minute (CROWSNEST_RATE_LIMIT).`);
  }
}
