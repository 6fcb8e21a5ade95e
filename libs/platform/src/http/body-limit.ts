import { bodyLimitOf, LIMITS, MEGABYTE, ApiError } from '@crowsnest/contracts';
import type { FastifyReply, FastifyRequest } from 'fastify';

const MAX_DISCARDING_MS = 10_000;

export function tooLarge(request: FastifyRequest): ApiError {
  const { route } = request.routeOptions.config;
  const limit = route ? bodyLimitOf(route) : LIMITS.bodyBytes;
  return new ApiError('too-large', `The body is over the limit of ${limit / MEGABYTE} MB (${limit} bytes).`);
}

/** Closing on a client that is still sending would lose it our answer, so the rest is thrown away, for a while. */
export function discardUnreadBody(request: FastifyRequest, reply: FastifyReply): void {
  const { raw } = request;
  if (raw.complete) return;
  reply.removeHeader('connection');
  const timer = setTimeout(() => raw.complete || raw.socket.destroy(), MAX_DISCARDING_MS).unref();
  raw
    .once('end', () => clearTimeout(timer))
    .unpipe()
    .resume();
}
