import { ApiError } from '@crowsnest/contracts';
import { fetchExternal } from '@crowsnest/http';
import type { OidcSettings } from '@crowsnest/settings';
import { errorMessage } from '@crowsnest/utils';
import * as oidc from 'openid-client';
import type { Claims } from '../domain/oidc-access';
import type { SignInSecrets } from './sign-in-provider';

/** Talks to the single sign-on provider. Each client repeats the discovery, so new endpoints and keys apply at once. */
export class OidcClient {
  private constructor(
    private readonly configuration: oidc.Configuration,
    private readonly scope: string,
  ) {}

  static async discover({ issuer, clientId, clientSecret, scope }: OidcSettings): Promise<OidcClient> {
    const url = new URL(issuer);
    // The settings allow `http` only on loopback.
    const execute = [
      oidc.enableNonRepudiationChecks,
      ...(url.protocol === 'http:' ? [oidc.allowInsecureRequests] : []),
    ];
    const options = { execute, [oidc.customFetch]: fetchOrThrow };
    try {
      return new OidcClient(
        await oidc.discovery(url, clientId, undefined, authenticateWith(clientSecret), options),
        scope,
      );
    } catch (error) {
      throw findApiError(error) ?? unavailable(`${describe(error)}. Check CROWSNEST_OIDC_ISSUER`);
    }
  }

  async getAuthorizeUrl({ state, nonce, verifier }: SignInSecrets, redirectUri: string): Promise<string> {
    return oidc.buildAuthorizationUrl(this.configuration, {
      redirect_uri: redirectUri,
      scope: this.scope,
      state,
      nonce,
      code_challenge: await oidc.calculatePKCECodeChallenge(verifier),
      code_challenge_method: 'S256',
    }).href;
  }

  /** Checks the callback and the ID token. Some providers give the address and the groups only as user info. */
  async getClaims(
    query: URLSearchParams,
    { state, nonce, verifier }: SignInSecrets,
    redirectUri: string,
  ): Promise<Claims> {
    const checks = { expectedState: state, expectedNonce: nonce, pkceCodeVerifier: verifier, idTokenExpected: true };
    try {
      const tokens = await oidc.authorizationCodeGrant(
        this.configuration,
        new URL(`${redirectUri}?${query.toString()}`),
        checks,
      );
      const claims = tokens.claims() as Claims;
      if (!this.configuration.serverMetadata().userinfo_endpoint) return claims;
      const info = await oidc.fetchUserInfo(this.configuration, tokens.access_token, claims.sub);
      // An address and whether it is verified must come from one source.
      const isSameAddress = claims.email === undefined || claims.email === info.email;
      return { ...info, email_verified: isSameAddress ? info.email_verified : undefined, ...claims };
    } catch (error) {
      throw findApiError(error) ?? new ApiError('unauthenticated', `The sign-in was refused: ${describe(error)}.`);
    }
  }
}

/** Basic authentication is the standard's default, and a provider may hold a client to it. */
function authenticateWith(secret: string): oidc.ClientAuth {
  return (server, ...request) => {
    const usesBasic = server.token_endpoint_auth_methods_supported?.includes('client_secret_basic') ?? true;
    return (usesBasic ? oidc.ClientSecretBasic : oidc.ClientSecretPost)(secret)(server, ...request);
  };
}

/** Tells a provider that is down from one that refuses. */
const fetchOrThrow: oidc.CustomFetch = async (url, options) => {
  const response = await fetchExternal(url, options).catch((error: unknown) => {
    throw unavailable(describe(error));
  });
  if (response.status < 500 && response.status !== 429) return response;
  await response.body?.cancel();
  throw unavailable(`it answers ${response.status}`);
};

function unavailable(reason: string): ApiError {
  return new ApiError(
    'provider-unavailable',
    `The single sign-on provider is unavailable: ${reason}. Sessions and API tokens go on working.`,
  );
}

/** The library wraps the errors of a request. */
function findApiError(error: unknown): ApiError | undefined {
  return error instanceof ApiError ? error : error instanceof Error ? findApiError(error.cause) : undefined;
}

function describe(error: unknown): string {
  if (error instanceof oidc.AuthorizationResponseError || error instanceof oidc.ResponseBodyError)
    return `the provider says ${error.error}${error.error_description ? ` (${error.error_description})` : ''}`;
  if (error instanceof oidc.WWWAuthenticateChallengeError)
    return `the provider says ${error.cause[0]?.parameters.error ?? error.status}. Check CROWSNEST_OIDC_CLIENT_SECRET`;
  return errorMessage(error instanceof Error && error.cause instanceof Error ? error.cause : error);
}
