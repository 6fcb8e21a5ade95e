import { Cleanup } from '@crowsnest/testing';
import { afterEach, describe, expect, it } from 'vitest';
import { startGateway } from '../testing/gateway-fixture';

const cleanup = new Cleanup();
afterEach(() => cleanup.run());

/**
 * Returns a function that gives how many requests the gateway has counted against the client, for each
 * `X-Forwarded-For` in turn.
 */
async function gatewayTrusting(CROWSNEST_TRUSTED_PROXIES) {
  const api = (await startGateway(cleanup, { CROWSNEST_TRUSTED_PROXIES })).anyone;
  return async (method, path, forwardedFors) => {
    const counts = [];
    for (const forwardedFor of forwardedFors) {
      const { headers } = await api.send(method, path, undefined, { 'x-forwarded-for': forwardedFor });
      counts.push(Number(headers.get('x-ratelimit-used')));
    }
    return counts;
  };
}

describe('rate limits by address', () => {
  it('count each client behind a trusted proxy separately', async () => {
    const count = await gatewayTrusting('Loopback, 10.0.0.0/8');
    const clients = [
      ['192.0.2.1', 1],
      ['192.0.2.2', 1],
      ['192.0.2.1, 10.1.2.3', 2],
      // The client wrote the first one itself.
      ['192.0.2.9, 192.0.2.1', 3],
      ['192.0.2.1:50001, 10.1.2.3:443', 4],
      ['2001:db8::1', 1],
      ['[2001:db8::1]:50002', 2],
      ['unknown', 1],
    ];
    const [headers, counts] = [0, 1].map((column) => clients.map((client) => client[column]));
    expect(await count('GET', '/api/v1/me', headers)).toEqual(counts);
    expect(await count('POST', '/auth/session', headers)).toEqual(counts);
    expect(await count('GET', '/badges/none', headers)).toEqual(counts);
    expect(await count('POST', '/webhooks/github', headers)).toEqual(counts);
  });

  it.each(['', '10.0.0.0/8'])('ignore the header of anyone else, trusting "%s"', async (proxies) => {
    const count = await gatewayTrusting(proxies);
    expect(await count('GET', '/api/v1/me', ['192.0.2.1', '192.0.2.2'])).toEqual([1, 2]);
  });
});

describe('the rate limit', () => {
  it('applies to each caller separately', async () => {
    const { admin } = await startGateway(cleanup, { CROWSNEST_RATE_LIMIT: '10' });
    const greedy = await admin.createUser('greedy');
    const responses = await Promise.all(Array.from({ length: 12 }, () => greedy.get('/api/v1/me')));
    const refused = responses.filter(({ status }) => status === 429);
    expect(refused.map(({ headers }) => Number(headers.get('retry-after')) > 0)).toEqual([true, true]);
    expect((await admin.get('/api/v1/me')).status).toBe(200);
  });
});
