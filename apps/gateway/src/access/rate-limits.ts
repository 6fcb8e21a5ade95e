import { Refusal } from '@crowsnest/contracts';
import { ServiceContext } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { RateLimiterMemory, RateLimiterRes } from 'rate-limiter-flexible';

/** Counts each caller's requests a minute, on this replica. */
@Injectable()
export class RateLimits {
  private readonly limiter: RateLimiterMemory | undefined;

  constructor({ settings }: ServiceContext) {
    const points = settings.requestsPerMinute;
    this.limiter = points > 0 ? new RateLimiterMemory({ points, duration: 60 }) : undefined;
  }

  async charge(caller: string, reply: FastifyReply): Promise<void> {
    if (!this.limiter) return;
    const { points } = this.limiter;
    const usage = await this.limiter.consume(caller).catch((overdrawn: unknown) => {
      if (overdrawn instanceof RateLimiterRes) return overdrawn;
      throw overdrawn;
    });
    void reply.headers({
      'x-ratelimit-limit': points,
      'x-ratelimit-remaining': usage.remainingPoints,
      'x-ratelimit-reset': Math.ceil((Date.now() + usage.msBeforeNext) / 1000),
    });
    if (usage.consumedPoints <= points) return;

    void reply.header('retry-after', Math.max(1, Math.ceil(usage.msBeforeNext / 1000)));
    throw new Refusal('rate-limited', `This is over the limit of ${points} requests a minute (CROWSNEST_RATE_LIMIT).`);
  }
}
