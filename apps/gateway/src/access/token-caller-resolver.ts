import { ApiError, type Caller, type Route } from '@crowsnest/contracts';
import { CallerResolver, publicUrlOf, ServiceContext } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { cookieOf, SESSION_COOKIE } from '../sign-in/cookies';
import { Authenticator, type Credential } from './authenticator';
import { clientAddressBehind } from './client-address';
import { RateLimits } from './rate-limits';

/** GitHub's clients say `token`. */
const AUTHORIZATION = /^(?:bearer|token) +(\S+)$/i;

@Injectable()
export class TokenCallerResolver extends CallerResolver {
  private readonly addressOf: ReturnType<typeof clientAddressBehind>;

  constructor(
    private readonly context: ServiceContext,
    private readonly authenticator: Authenticator,
    private readonly rateLimits: RateLimits,
  ) {
    super();
    this.addressOf = clientAddressBehind(context.settings.trustedProxies);
  }

  async identify(request: FastifyRequest, route: Route | undefined, reply: FastifyReply): Promise<Caller | null> {
    if (route?.access === 'public') return null;
    if (route?.access === 'signature') {
      // Webhooks, badges and signing in are each counted apart, so that none can use up another's share of an address.
      await this.rateLimits.charge(`/${route.path.split('/')[1]} ${this.addressOf(request.raw)}`, reply);
      return null;
    }

    const credential = await this.credentialOf(request);
    if (credential) await this.rateLimits.charge(`token ${credential.tokenId}`, reply, route?.skipsRateLimit ? 0 : 1);
    else await this.rateLimits.charge(`address ${this.addressOf(request.raw)}`, reply);
    if (!credential && tokenOf(request) !== undefined)
      throw new ApiError('unauthenticated', 'The token is wrong, or has been revoked.');
    return credential?.caller ?? null;
  }

  credentialOf(request: FastifyRequest): Promise<Credential | undefined> {
    const secret = tokenOf(request);
    return secret === undefined ? this.bySession(request) : this.authenticator.authenticate(secret, 'token');
  }

  /** A browser sends the cookie for any site's request, so a write must come from our own pages. */
  async bySession(request: FastifyRequest): Promise<Credential | undefined> {
    const secret = cookieOf(request, SESSION_COOKIE);
    const credential = secret === undefined ? undefined : await this.authenticator.authenticate(secret, 'session');
    if (credential && request.method !== 'GET' && request.method !== 'HEAD') this.checkOrigin(request);
    return credential;
  }

  checkOrigin(request: FastifyRequest): void {
    const { origin } = new URL(publicUrlOf(request, this.context.settings.publicUrl));
    if (request.headers.origin === origin) return;
    throw new ApiError('forbidden', `A browser's write must come from ${origin} (CROWSNEST_PUBLIC_URL).`);
  }
}

function tokenOf({ headers: { authorization = '' }, routeOptions }: FastifyRequest): string | undefined {
  return (
    AUTHORIZATION.exec(authorization)?.[1] ??
    (routeOptions.config.route?.takesBasicAuth ? basicSecretIn(authorization) : undefined)
  );
}

/** The password, or the user's name where that stands alone. */
function basicSecretIn(authorization: string): string | undefined {
  const encoded = /^basic +(\S+)$/i.exec(authorization)?.[1];
  if (encoded === undefined) return undefined;
  const [user, ...password] = Buffer.from(encoded, 'base64').toString().split(':');
  return password.join(':') || user;
}
