import { createGunzip } from 'node:zlib';
import { ApiError, getBodyLimit, type Route } from '@crowsnest/contracts';
import { bodyTooLarge } from '@crowsnest/platform';
import { errorMessage } from '@crowsnest/utils';
import type { FastifyRequest } from 'fastify';

/** Yields an upload's bytes, up to its route's limit. It leaves the connection open, so that a refusal can be sent. */
export async function* streamBody({ raw, headers }: FastifyRequest, route: Route): AsyncGenerator<Buffer> {
  const encoding = headers['content-encoding']?.toLowerCase() ?? 'identity';
  if (encoding !== 'gzip' && encoding !== 'identity') {
    throw new ApiError('unsupported-encoding', 'Send the body uncompressed, or with Content-Encoding: gzip.');
  }
  const body = encoding === 'gzip' ? raw.pipe(createGunzip()) : raw;
  if (body !== raw) raw.once('error', (error) => body.destroy(error));

  let length = 0;
  try {
    for await (const chunk of body.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
      if ((length += chunk.length) > getBodyLimit(route)) throw bodyTooLarge(route);
      yield chunk;
    }
  } catch (error) {
    throw error instanceof ApiError
      ? error
      : new ApiError('bad-input', `The body could not be read: ${errorMessage(error)}`);
  }
}
