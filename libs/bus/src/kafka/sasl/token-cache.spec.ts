import { setImmediate as settle } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { TokenCache } from './token-cache';

/** An issuer of numbered tokens that last 1,000 seconds. */
function setUp() {
  const state = { seconds: 0, requests: 0, isDown: false, warnings: [] };
  const now = () => 1000 * state.seconds;
  const fetchToken = async () => {
    state.requests++;
    if (state.isDown) throw new Error('It is down');
    return { value: `token ${state.requests}`, expiresAt: now() + 1_000_000 };
  };
  const cache = new TokenCache(fetchToken, { warn: ({ cause }) => state.warnings.push(cause) }, now);
  const getAt = (seconds) => {
    state.seconds = seconds;
    return cache.get().finally(settle);
  };
  return { state, cache, getAt };
}

describe('the cache of access tokens', () => {
  it('shares one token, and renews it in the background after four fifths of its life', async () => {
    const { state, getAt } = setUp();
    expect(await Promise.all([getAt(0), getAt(0)])).toEqual(['token 1', 'token 1']);
    expect([await getAt(799), state.requests]).toEqual(['token 1', 1]);
    expect([await getAt(800), await getAt(801), state.requests]).toEqual(['token 1', 'token 2', 2]);
  });

  it('never gives out a token that is about to expire', async () => {
    const { getAt } = setUp();
    await getAt(0);
    expect(await getAt(990)).toBe('token 2');
  });

  it('uses the old token during an outage for as long as it lasts, and asks at most once a second', async () => {
    const { state, getAt } = setUp();
    await getAt(0);
    state.isDown = true;
    expect([await getAt(900), await getAt(900.5), state.requests]).toEqual(['token 1', 'token 1', 2]);
    expect(state.warnings).toEqual(['It is down']);
    await expect(getAt(990)).rejects.toThrow('It is down');
    state.isDown = false;
    expect(await getAt(991)).toBe('token 4');
  });

  it('replaces a refused token, but not its successor', async () => {
    const { cache, getAt } = setUp();
    cache.discard(await getAt(0));
    expect(await getAt(5)).toBe('token 2');
    cache.discard('token 1');
    expect(await getAt(10)).toBe('token 2');
  });
});
