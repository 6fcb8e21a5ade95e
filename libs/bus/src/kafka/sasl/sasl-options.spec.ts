import { once } from 'node:events';
import { createServer } from 'node:http';
import { afterEach, describe, expect, it } from 'vitest';
import { createSaslOptions } from './sasl-options';

const originalEnvironment = process.env;
afterEach(() => void (process.env = originalEnvironment));

/** Returns the fields of the message that a broker would get, as RFC 7628 defines it. */
async function getSentFields(settings) {
  const { mechanism, authenticationProvider } = createSaslOptions(settings, console);
  expect(mechanism).toBe('oauthbearer');
  let message;
  const saslAuthenticate = async ({ request }) => void (message = (await request.encode()).subarray(4).toString());
  await authenticationProvider({ logger: { debug: () => undefined }, saslAuthenticate }).authenticate();
  return message.split('\u0001');
}

describe('the SASL message', () => {
  it('carries an OAuth token and the extensions', async () => {
    process.env = { ...originalEnvironment, no_proxy: '*' };
    const server = createServer((_, response) =>
      response.setHeader('content-type', 'application/json').end('{"access_token":"abc","token_type":"Bearer"}'),
    );
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const fields = await getSentFields({
      mechanism: 'oauthbearer',
      tokenUrl: `http://127.0.0.1:${server.address().port}`,
      clientId: 'crowsnest',
      clientSecret: 'secret',
      extensions: { logicalCluster: 'lkc-1', identityPoolId: 'pool-2' },
    }).finally(() => server.close().closeAllConnections());
    expect(fields).toEqual(['n,,', 'auth=Bearer abc', 'logicalCluster=lkc-1', 'identityPoolId=pool-2', '', '']);
  });

  it('carries a presigned request to connect, for Amazon MSK', async () => {
    // Signing needs no network, and with these variables the SDK looks nowhere else for credentials.
    process.env = {
      AWS_ACCESS_KEY_ID: 'DUMMYKEY',
      AWS_SECRET_ACCESS_KEY: 'dummy-secret',
      AWS_SESSION_TOKEN: 'dummy-session',
      AWS_EC2_METADATA_DISABLED: 'true',
    };
    const [, auth] = await getSentFields({ mechanism: 'aws-msk-iam', region: 'eu-west-1' });
    expect(auth).toMatch(/^auth=Bearer [\w-]+$/);
    const url = new URL(Buffer.from(auth.replace('auth=Bearer ', ''), 'base64url').toString());
    expect(url.origin).toBe('https://kafka.eu-west-1.amazonaws.com');
    expect(Object.fromEntries(url.searchParams)).toMatchObject({
      Action: 'kafka-cluster:Connect',
      'X-Amz-Algorithm': 'AWS4-HMAC-SHA256',
      'X-Amz-Credential': expect.stringMatching(/^DUMMYKEY\/\d{8}\/eu-west-1\/kafka-cluster\/aws4_request$/),
      'X-Amz-Expires': '900',
      'X-Amz-Security-Token': 'dummy-session',
      'X-Amz-Signature': expect.stringMatching(/^[\da-f]{64}$/),
    });
    expect(url.href).not.toContain('dummy-secret');
  });
});
