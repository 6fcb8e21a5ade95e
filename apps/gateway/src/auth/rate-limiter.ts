import { ApiError } from '@crowsnest/contracts';
import { ServiceContext } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { RateLimiterMemory, RateLimiterRes } from 'rate-limiter-flexible';

/** Counts each caller's requests a minute, on this replica. */
@Injectable()
export class RateLimiter {
  private readonly limiter: RateLimiterMemory | undefined;

  constructor({ settings }: ServiceContext) {
    const points = settings.requestsPerMinute;
    this.limiter = points > 0 ? new RateLimiterMemory({ points, duration: 60 }) : undefined;
  }

  /** Tells the caller where they stand, in GitHub's headers. */
  async charge(caller: string, reply: FastifyReply, cost: 0 | 1 = 1): Promise<void> {
    if (!this.limiter) return;
    const { points } = this.limiter;
    const usage = await this.limiter.consume(caller, cost).catch((overdrawn: unknown) => {
      if (overdrawn instanceof RateLimiterRes) return overdrawn;
      throw overdrawn;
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
