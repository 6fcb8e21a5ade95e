import { Refusal, type Caller, type Route } from '@crowsnest/contracts';
import { Doorkeeper } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { Authenticator } from './authenticator';
import { RateLimits } from './rate-limits';

/** GitHub's clients say `token`. */
const AUTHORIZATION = /^(?:bearer|token) +(\S+)$/i;

@Injectable()
export class TokenDoorkeeper extends Doorkeeper {
  constructor(
    private readonly authenticator: Authenticator,
    private readonly rateLimits: RateLimits,
  ) {
    super();
  }

  async identify(request: FastifyRequest, route: Route | undefined, reply: FastifyReply): Promise<Caller | null> {
    if (route?.access === 'public') return null;
    if (route?.access === 'signature') {
      // Counted apart, so that a client with a bad token cannot use up the webhooks of the same address.
      await this.rateLimits.charge(`webhooks ${request.ip}`, reply);
      return null;
    }

    const secret = AUTHORIZATION.exec(request.headers.authorization ?? '')?.[1];
    const credential = secret === undefined ? undefined : await this.authenticator.authenticate(secret);
    if (credential) await this.rateLimits.charge(`token ${credential.tokenId}`, reply, route?.isFree ? 0 : 1);
    else await this.rateLimits.charge(`address ${request.ip}`, reply);
    if (secret !== undefined && !credential)
      throw new Refusal('unauthenticated', 'The token is wrong, or has been revoked.');
    return credential?.caller ?? null;
  }
}
