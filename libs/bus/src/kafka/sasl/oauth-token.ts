import { fetchExternal } from '@crowsnest/http';
import type { OAuthSettings } from '@crowsnest/settings';
import { SetupError, timeoutSignal, UnavailableError } from '@crowsnest/utils';
import * as oauth from 'oauth4webapi';
import { rootCause } from '../kafka-errors';
import type { AccessToken } from './token-cache';

const TIMEOUT_MS = 5_000;
/** For a response without `expires_in`, which is optional. */
const DEFAULT_LIFETIME_SECONDS = 60;

/**
 * Gets a token with OAuth's client credentials grant. Throws an `UnavailableError` for an outage, and a `SetupError`
 * for any other failure. An error quotes only the response's status and error code, because the rest may hold a secret.
 */
export async function fetchOAuthToken({
  tokenUrl,
  clientId,
  clientSecret,
  scope,
}: OAuthSettings): Promise<AccessToken> {
  const { origin, pathname } = new URL(tokenUrl);
  const endpoint = `the token endpoint ${origin}${pathname}`;
  const server = { issuer: origin, token_endpoint: tokenUrl };
  const client = { client_id: clientId };
  const requestedAt = Date.now();

  let response: Response;
  try {
    response = await oauth.clientCredentialsGrantRequest(
      server,
      client,
      oauth.ClientSecretBasic(clientSecret),
      scope ? { scope } : {},
      {
        signal: timeoutSignal(TIMEOUT_MS),
        [oauth.allowInsecureRequests]: true,
        [oauth.customFetch]: async (url, options) => {
          const received = await fetchExternal(url, options);
          // The body is read here, so that a connection that breaks halfway also counts as an outage.
          return new Response((await received.text()) || null, {
            status: received.status,
            headers: [...received.headers],
          });
        },
      },
    );
  } catch (error) {
    throw new UnavailableError(`${endpoint} cannot be reached: ${rootCause(error)}`);
  }

  const { status } = response;
  if (status >= 500 || status === 408 || status === 429) throw new UnavailableError(`${endpoint} answered ${status}`);
  if (status !== 200) {
    const code = /"error"\s*:\s*"([a-z_]{1,40})"/.exec(await response.text())?.[1];
    throw new SetupError(
      `${endpoint} answered ${status}${code ? ` (${code})` : ''}; check the KAFKA_SASL_OAUTH_* settings`,
    );
  }
  try {
    const token = await oauth.processClientCredentialsResponse(server, client, response);
    return {
      value: token.access_token,
      expiresAt: requestedAt + 1000 * (token.expires_in ?? DEFAULT_LIFETIME_SECONDS),
    };
  } catch {
    throw new SetupError(`${endpoint} did not answer with a bearer token; check KAFKA_SASL_OAUTH_TOKEN_URL`);
  }
}
