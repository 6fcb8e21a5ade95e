import { ApiError, getBodyLimit, type Route } from '@crowsnest/contracts';
import { errorMessage } from '@crowsnest/utils';
import { Injectable, type CanActivate, type ExecutionContext } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import getRawBody from 'raw-body';
import { LargeBodyReader, SMALL_BODY_BYTES } from './large-body-reader';
import { bodyTooLarge } from './request-body';

/**
 * Reads the body into `request.body` as bytes, up to the route's limit. Fastify would read it before any guard runs;
 * reading it here means that a caller who fails `AuthGuard` cannot make the server buffer anything.
 */
@Injectable()
export class BodyGuard implements CanActivate {
  constructor(private readonly largeBodies: LargeBodyReader) {}

  canActivate(context: ExecutionContext): boolean | Promise<boolean> {
    const request = context.getArgByIndex<FastifyRequest>(0);
    const { headers, routeOptions } = request;
    const { route } = routeOptions.config;
    if (!route) return true;

    if (!route.isUpload && /gzip|deflate|br|zstd/i.test(headers['content-encoding'] ?? '')) {
      throw new ApiError('unsupported-encoding', 'Send the body uncompressed.');
    }
    const length = Number(headers['content-length'] ?? 0);
    if (route.method === 'GET' || (length === 0 && !headers['transfer-encoding'])) return true;
    if (length > getBodyLimit(route)) throw bodyTooLarge(route);
    // The handler of an upload streams `request.raw` itself.
    return route.isUpload === true || this.readBody(request, route, length);
  }

  private async readBody(request: FastifyRequest, route: Route, length: number): Promise<true> {
    const limit = getBodyLimit(route);
    // A request that the gateway hands over within the process is complete, and has been counted there.
    const isSmall = request.raw.complete || (length > 0 && length <= SMALL_BODY_BYTES);
    try {
      request.body = await (isSmall
        ? getRawBody(request.raw, { limit })
        : this.largeBodies.read(request, length || limit));
      return true;
    } catch (error) {
      if (error instanceof ApiError) throw error;
      if ((error as getRawBody.RawBodyError).type === 'entity.too.large') throw bodyTooLarge(route);
      throw new ApiError('bad-input', `The body could not be read: ${errorMessage(error)}`);
    }
  }
}
