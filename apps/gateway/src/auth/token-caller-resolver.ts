import { ApiError, type Caller, type Route } from '@crowsnest/contracts';
import { CallerResolver, PublicUrl } from '@crowsnest/platform';
import { Inject, Injectable } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { GATEWAY_CONFIG, type GatewayConfig } from '../common/gateway.config';
import { Authenticator, type Credential } from './authenticator';
import { createClientAddressReader } from './client-address';
import { getCookie, SESSION_COOKIE } from './cookies';
import { JobAuthenticator, looksLikeJwt } from './job-tokens/job-authenticator';
import { RateLimiter } from './rate-limiter';

/** GitHub's clients use the scheme `token`. */
const AUTHORIZATION = /^(?:bearer|token) +(\S+)$/i;

@Injectable()
export class TokenCallerResolver extends CallerResolver {
  readonly getClientAddress: ReturnType<typeof createClientAddressReader>;

  constructor(
    @Inject(GATEWAY_CONFIG) config: GatewayConfig,
    private readonly publicUrl: PublicUrl,
    private readonly authenticator: Authenticator,
    private readonly jobAuthenticator: JobAuthenticator,
    private readonly rateLimiter: RateLimiter,
  ) {
    super();
    this.getClientAddress = createClientAddressReader(config.trustedProxies);
  }

  async identify(request: FastifyRequest, route: Route | undefined, reply: FastifyReply): Promise<Caller | null> {
    if (route?.access === 'public') return null;
    if (route?.access === 'signature') {
      // Webhooks, badges, charts, feeds and sign-ins have separate limits for each address, so that one cannot use up another's.
      await this.rateLimiter.charge(`/${route.path.split('/')[1]} ${this.getClientAddress(request.raw)}`, reply);
      return null;
    }

    const credential = await this.findCredential(request);
    const token = credential ? undefined : getRequestToken(request);
    if (token !== undefined && looksLikeJwt(token)) return this.identifyJob(token, route, reply);
    if (credential) await this.rateLimiter.charge(`token ${credential.tokenId}`, reply, route?.skipsRateLimit ? 0 : 1);
    else await this.rateLimiter.charge(`address ${this.getClientAddress(request.raw)}`, reply);
    if (token !== undefined) throw await this.authenticator.explainRefusal(token);
    if (!credential || route?.access === 'producer') return credential?.caller ?? null;
    return { ...credential.caller, address: this.getClientAddress(request.raw) };
  }

  findCredential(request: FastifyRequest): Promise<Credential | undefined> {
    const secret = getRequestToken(request);
    return secret === undefined
      ? this.findSessionCredential(request)
      : this.authenticator.authenticate(secret, 'token');
  }

  /** A browser sends the cookie with requests from any site, so a write must come from Crowsnest's own origin. */
  async findSessionCredential(request: FastifyRequest): Promise<Credential | undefined> {
    const secret = getCookie(request, SESSION_COOKIE);
    const credential = secret === undefined ? undefined : await this.authenticator.authenticate(secret, 'session');
    if (credential && request.method !== 'GET' && request.method !== 'HEAD') this.checkOrigin(request);
    return credential;
  }

  checkOrigin(request: FastifyRequest): void {
    const { origin } = new URL(this.publicUrl.forRequest(request));
    if (request.headers.origin === origin) return;
    throw new ApiError('forbidden', `A browser's write must come from ${origin} (CROWSNEST_PUBLIC_URL).`);
  }

  private async identifyJob(token: string, route: Route | undefined, reply: FastifyReply): Promise<Caller> {
    const caller = await this.jobAuthenticator.authenticate(token);
    if (caller instanceof ApiError) {
      await this.rateLimiter.charge(`address ${this.getClientAddress(reply.request.raw)}`, reply);
      throw caller;
    }
    // Not by token, because a job can get any number of them, and not by address, because runners share theirs.
    const { run, jobId } = caller.job ?? {};
    await this.rateLimiter.charge(`job ${caller.id} ${run?.repo} ${run?.runId} ${run?.runAttempt} ${jobId}`, reply);
    if (route && !route.allowsJobTokens)
      throw new ApiError('forbidden', "A CI job's own token may only report runs, logs and test reports.");
    return caller;
  }
}

function getRequestToken({ headers: { authorization = '' }, routeOptions }: FastifyRequest): string | undefined {
  return (
    AUTHORIZATION.exec(authorization)?.[1] ??
    (routeOptions.config.route?.takesBasicAuth ? parseBasicAuthSecret(authorization) : undefined)
  );
}

/** Returns the password, or the user name if there is no password. */
function parseBasicAuthSecret(authorization: string): string | undefined {
  const encoded = /^basic +(\S+)$/i.exec(authorization)?.[1];
  if (encoded === undefined) return undefined;
  const [user, ...password] = Buffer.from(encoded, 'base64').toString().split(':');
  return password.join(':') || user;
}
