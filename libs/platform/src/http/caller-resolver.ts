import type { Caller, Route } from '@crowsnest/contracts';
import type { FastifyReply, FastifyRequest } from 'fastify';
import type { Identity } from './identity';

declare module 'fastify' {
  interface FastifyRequest {
    /** Set by `AuthGuard`. */
    caller: Caller | null;
    /** What the gateway signed for this request. It is null in the gateway itself. */
    identity: Identity | null;
  }
  interface FastifyContextConfig {
    /** Set by `@Serves`. It is undefined for a path that no route matches. */
    route?: Route;
  }
}

/**
 * Finds out who is calling. The gateway checks a token or a session; the other services check the gateway's signature.
 */
export abstract class CallerResolver {
  /** Runs before the body is read. Returns null for an anonymous caller, and throws for bad credentials. */
  abstract identify(
    request: FastifyRequest,
    route: Route | undefined,
    reply: FastifyReply,
  ): Promise<Caller | null> | Caller | null;
}
