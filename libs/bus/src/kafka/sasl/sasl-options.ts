import { createRequire } from 'node:module';
import type { SaslSettings } from '@crowsnest/settings';
import type { Mechanism, SASLOptions } from 'kafkajs';
import type { Logger } from 'pino';
import { createMskToken } from './msk-token';
import { fetchOAuthToken } from './oauth-token';
import { TokenCache } from './token-cache';

type Extensions = Readonly<Record<string, string>>;

const createOAuthBearerProvider = createRequire(import.meta.url)(
  'kafkajs/src/broker/saslAuthenticator/oauthBearer',
) as (options: {
  oauthBearerProvider: () => Promise<{ value: string; extensions?: Extensions }>;
}) => Mechanism['authenticationProvider'];

/** kafkajs passes a broker's response with its length in front. */
const LENGTH_BYTES = 4;

export function createSaslOptions(settings: SaslSettings, logger: Logger): SASLOptions | Mechanism {
  switch (settings.mechanism) {
    case 'oauthbearer':
      return oauthBearer(new TokenCache(() => fetchOAuthToken(settings), logger), settings.extensions);
    case 'aws-msk-iam':
      return oauthBearer(new TokenCache(() => createMskToken(settings.region), logger));
    default:
      return { ...settings } as SASLOptions;
  }
}

/**
 * kafkajs's own mechanism, with one addition. A broker refuses a token with a message that has no error code (RFC 7628,
 * section 3.2.2). kafkajs takes that for success, and would later report only a closed connection.
 */
function oauthBearer(tokens: TokenCache, extensions?: Extensions): Mechanism {
  return {
    mechanism: 'oauthbearer',
    authenticationProvider: (connection) => ({
      authenticate: async (): Promise<void> => {
        const value = await tokens.get();
        const response = {
          decode: (bytes: Buffer): Buffer => bytes.subarray(LENGTH_BYTES),
          parse: (refusal: Buffer): undefined => {
            if (refusal.length === 0) return;
            tokens.discard(value);
            throw new Error(`the broker refused the access token: ${refusal.toString()}`);
          },
        };
        const provider = createOAuthBearerProvider({
          oauthBearerProvider: () => Promise.resolve({ value, extensions }),
        });
        const saslAuthenticate: typeof connection.saslAuthenticate = ({ request }) =>
          connection.saslAuthenticate({ request, response });
        await provider({ ...connection, saslAuthenticate }).authenticate();
      },
    }),
  };
}
