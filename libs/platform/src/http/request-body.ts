import { ApiError, getBodyLimit, MEGABYTE, type Route } from '@crowsnest/contracts';
import type { FastifyRequest } from 'fastify';

const MAX_DISCARD_MS = 10_000;

/** The bytes that `BodyGuard` read. */
export function getBodyBytes(request: FastifyRequest): Buffer {
  return (request.body as Buffer | undefined) ?? Buffer.alloc(0);
}

export function bodyTooLarge(route: Route): ApiError {
  const limit = getBodyLimit(route);
  return new ApiError('too-large', `The body is over the limit of ${limit / MEGABYTE} MB (${limit} bytes).`);
}

/**
 * Reads and drops the rest of a body, for a limited time. If the connection were closed while the client is still
 * sending, the client would see a reset and not the response.
 */
export function discardUnreadBody({ raw }: FastifyRequest): void {
  if (raw.complete) return;
  const timer = setTimeout(() => raw.complete || raw.socket.destroy(), MAX_DISCARD_MS).unref();
  raw
    .once('end', () => clearTimeout(timer))
    .unpipe()
    .resume();
}
