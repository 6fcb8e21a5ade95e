import { Refusal, type Caller, type Route } from '@crowsnest/contracts';
import type { FastifyRequest } from 'fastify';
import { Doorkeeper } from './access';
import { IDENTITY_HEADER, type IdentitySeal } from './identity';

export class TrustGateway extends Doorkeeper {
  constructor(private readonly seal: IdentitySeal) {
    super();
  }

  identify(request: FastifyRequest, route: Route | undefined): Caller | null {
    if (route?.access === 'public') return null;
    request.identity = this.seal.verify(request.headers[IDENTITY_HEADER], request) ?? null;
    if (request.identity) return request.identity.caller;
    throw new Refusal(
      'unauthenticated',
      'This service answers only the gateway, and both must have the same CROWSNEST_INTERNAL_SECRET.',
    );
  }
}
