import { hash, timingSafeEqual } from 'node:crypto';
import { ApiError, hasRole, type Caller, type Route } from '@crowsnest/contracts';
import type { FastifyReply, FastifyRequest } from 'fastify';
import type { Identity } from './identity';

declare module 'fastify' {
  interface FastifyRequest {
    caller: Caller | null;
    /** Only behind the gateway. */
    identity: Identity | null;
  }
  interface FastifyContextConfig {
    route?: Route;
  }
}

/** How a service learns who is calling: the gateway from a token, the others from the gateway. */
export abstract class CallerResolver {
  /** Runs before the body is read. `route` is undefined where nothing is served. */
  abstract identify(
    request: FastifyRequest,
    route: Route | undefined,
    reply: FastifyReply,
  ): Promise<Caller | null> | Caller | null;
}

export function checkAccess({ access }: Route, caller: Caller | null): void {
  if (access === 'public' || access === 'signature') return;
  if (!caller) throw new ApiError('unauthenticated', 'Send a token as `Authorization: Bearer TOKEN`.');
  if (!hasRole(caller.role, access)) {
    throw new ApiError('forbidden', `This needs the role ${access}, and the token has the role ${caller.role}.`);
  }
}

export function hasBearerToken({ headers }: FastifyRequest, token: string | undefined): boolean {
  const given = /^bearer +(\S+)$/i.exec(headers.authorization ?? '')?.[1];
  return (
    given !== undefined &&
    token !== undefined &&
    timingSafeEqual(hash('sha256', given, 'buffer'), hash('sha256', token, 'buffer'))
  );
}
