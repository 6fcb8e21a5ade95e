import { ApiError, type Caller, type Route } from '@crowsnest/contracts';
import { Injectable } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { CallerResolver } from './caller-resolver';
import { IDENTITY_HEADER, IdentitySigner, IN_PROCESS_IDENTITY, type Identity } from './identity';

/** The resolver of every service behind the gateway: it accepts only an identity that the gateway signed. */
@Injectable()
export class GatewayIdentityResolver extends CallerResolver {
  constructor(private readonly signer: IdentitySigner) {
    super();
  }

  identify(request: FastifyRequest, route: Route | undefined): Caller | null {
    if (route?.access === 'public') return null;
    const identity =
      (request.raw as { [IN_PROCESS_IDENTITY]?: Identity })[IN_PROCESS_IDENTITY] ??
      this.signer.verify(request.headers[IDENTITY_HEADER], request);
    if (!identity) {
      throw new ApiError(
        'unauthenticated',
        'This service answers only the gateway, and both must have the same CROWSNEST_INTERNAL_SECRET.',
      );
    }
    request.identity = Object.assign(identity, { traceparent: request.span.traceparent });
    return identity.caller;
  }
}
