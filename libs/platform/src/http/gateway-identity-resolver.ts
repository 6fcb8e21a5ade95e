import { ApiError, type Caller, type Route } from '@crowsnest/contracts';
import type { FastifyRequest } from 'fastify';
import { CallerResolver } from './access';
import { IDENTITY_HEADER, type IdentitySigner } from './identity';

export class GatewayIdentityResolver extends CallerResolver {
  constructor(private readonly seal: IdentitySigner) {
    super();
  }

  identify(request: FastifyRequest, route: Route | undefined): Caller | null {
    if (route?.access === 'public') return null;
    const identity = this.seal.verify(request.headers[IDENTITY_HEADER], request);
    request.identity = identity ? Object.assign(identity, { traceparent: request.span.traceparent }) : null;
    if (identity) return identity.caller;
    throw new ApiError(
      'unauthenticated',
      'This service answers only the gateway, and both must have the same CROWSNEST_INTERNAL_SECRET.',
    );
  }
}
