import { ApiError } from '@crowsnest/contracts';
import { fetchExternal } from '@crowsnest/http';
import type { Clock } from '@crowsnest/platform';
import { errorMessage, MINUTE_MS } from '@crowsnest/utils';
import * as jose from 'jose';
import * as oidc from 'openid-client';

/** A key that the issuer has withdrawn works for at most this long. */
const MAX_AGE_MS = 10 * MINUTE_MS;
/** The least time between fetches after a failure, or for an unknown key id, which anyone can send. */
const COOLDOWN_MS = 5_000;
const TIMEOUT_SECONDS = 5;

/** The signing keys of one trusted issuer. `jose` has a cache too, but it retries a failed fetch at every request. */
export class IssuerKeys {
  private keys: jose.JWTVerifyGetKey | undefined;
  private loadedAt = -Infinity;
  private latestLoad: Promise<jose.JWTVerifyGetKey> | undefined;
  private nextLoadAt = -Infinity;

  constructor(
    private readonly issuer: string,
    private readonly clock: Clock,
  ) {}

  readonly getKey: jose.JWTVerifyGetKey = async (header, token) => {
    if (!this.keys || this.now() - this.loadedAt >= MAX_AGE_MS) return (await this.load(0))(header, token);
    try {
      return await this.keys(header, token);
    } catch (error) {
      if (!(error instanceof jose.errors.JWKSNoMatchingKey)) throw error;
      return (await this.load(COOLDOWN_MS))(header, token);
    }
  };

  /** Until the latest load and its cooldown are over, it returns the outcome of that load. */
  private load(cooldownMs: number): Promise<jose.JWTVerifyGetKey> {
    if (this.latestLoad && this.now() < this.nextLoadAt) return this.latestLoad;
    this.nextLoadAt = Infinity;
    return (this.latestLoad = fetchKeys(this.issuer).then(
      (keys) => {
        this.keys = keys;
        this.loadedAt = this.now();
        this.nextLoadAt = this.now() + cooldownMs;
        return keys;
      },
      (error: unknown) => {
        this.nextLoadAt = this.now() + COOLDOWN_MS;
        throw new ApiError(
          'provider-unavailable',
          `The keys of the issuer ${this.issuer} cannot be fetched: ${describe(error)}.`,
        );
      },
    ));
  }

  private now(): number {
    return this.clock.now().getTime();
  }
}

/** Neither library follows a redirect, and the discovery fails if the document names another issuer. */
async function fetchKeys(issuer: string): Promise<jose.JWTVerifyGetKey> {
  const url = new URL(issuer);
  const configuration = await oidc.discovery(url, 'crowsnest', undefined, undefined, {
    // An issuer may use `http` only on loopback.
    execute: url.protocol === 'http:' ? [oidc.allowInsecureRequests] : [],
    timeout: TIMEOUT_SECONDS,
    [oidc.customFetch]: fetchExternal as unknown as oidc.CustomFetch,
  });
  const { jwks_uri = '' } = configuration.serverMetadata();
  if (!URL.canParse(jwks_uri) || new URL(jwks_uri).origin !== url.origin)
    throw new Error(`the jwks_uri in its discovery document is not at ${url.origin}`);

  const keys = jose.createRemoteJWKSet(new URL(jwks_uri), {
    cacheMaxAge: Infinity,
    cooldownDuration: Infinity,
    timeoutDuration: TIMEOUT_SECONDS * 1000,
    [jose.customFetch]: fetchExternal as unknown as jose.FetchImplementation,
  });
  await keys.reload();
  return keys;
}

function describe(error: unknown): string {
  const cause = error instanceof Error ? error.cause : undefined;
  if (cause instanceof Error) return describe(cause);
  const status = (cause as { status?: unknown } | undefined)?.status;
  return typeof status === 'number' && status !== 200 ? `it answers ${status}` : errorMessage(error);
}
