import { ApiError, ROUTES } from '@crowsnest/contracts';
import { Serves } from '@crowsnest/platform';
import { Controller, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';

/** The two routes of GitHub's API that are about access, not content. */
@Controller()
export class GithubMetaController {
  @Serves(ROUTES['meta/get'])
  meta(): object {
    return { verifiable_password_authentication: false };
  }

  /** Returns the values of this response's own rate limit headers. */
  @Serves(ROUTES['rate-limit/get'])
  rateLimit(@Res({ passthrough: true }) reply: FastifyReply): object {
    if (!reply.hasHeader('x-ratelimit-limit')) throw new ApiError('not-found', 'Rate limiting is not enabled.');
    const readHeader = (name: string): [string, number] => [name, Number(reply.getHeader(`x-ratelimit-${name}`))];
    const rate = Object.fromEntries(['limit', 'remaining', 'used', 'reset'].map(readHeader));
    // GitHub's schema requires `search`. All requests share one limit here.
    return { resources: { core: rate, search: rate }, rate };
  }
}
