import { ApiError } from '@crowsnest/contracts';
import { All, Controller, Req } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';

export const CATCH_ALL_PATH = '*';

/**
 * Nest's own 404 skips the guards. With this route, a request for an unknown path is authenticated and rate-limited.
 */
@Controller()
export class NotFoundController {
  @All(CATCH_ALL_PATH)
  notFound(@Req() { method }: FastifyRequest): never {
    throw new ApiError('not-found', `Nothing answers ${method} at this path. See /docs.`);
  }
}
