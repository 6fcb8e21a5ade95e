import { Cleanup, eventually, OidcProvider } from '@crowsnest/testing';
import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import { decodeJwt, generateKeyPair, SignJWT, UnsecuredJWT } from 'jose';
import { startGateway } from '../testing/gateway-fixture';

const cleanup = new Cleanup();
let admin, anyone, clock, provider;
beforeAll(async () => {
  provider = await OidcProvider.start(cleanup);
  ({ admin, anyone, clock } = await startGateway(cleanup, {
    ...provider.settings,
    CROWSNEST_OIDC_ALLOW_GROUPS: 'staff',
    CROWSNEST_OIDC_ROLES: 'platform=admin, Pay Devs = member',
    CROWSNEST_OIDC_TEAMS: 'Pay Devs=payments',
  }));
  await provider.register(admin.url);
});
afterEach(() => Object.assign(provider, { replaceIdToken: undefined, isDown: false }));
afterAll(() => cleanup.run());

const open = (url, cookie = '', accept = '*/*') => fetch(url, { redirect: 'manual', headers: { cookie, accept } });
const getCookies = ({ headers }) =>
  headers
    .getSetCookie()
    .map((cookie) => cookie.split(';')[0])
    .join('; ');

async function start(query = '') {
  const response = await open(`${admin.url}/auth/oidc${query}`);
  return { authorizeUrl: response.headers.get('location'), cookie: getCookies(response) };
}

async function finish(url, cookie) {
  const response = await open(url, cookie);
  const headers = { cookie: getCookies(response) };
  const me = async () => (await anyone.get('/auth/session', headers)).body.me;
  const detail = response.status === 302 ? undefined : (await response.json()).detail;
  return { status: response.status, location: response.headers.get('location'), detail, me };
}

async function signIn(subject, claims = {}, query) {
  provider.accounts.set(subject, { preferred_username: subject, groups: ['staff'], ...claims });
  const { authorizeUrl, cookie } = await start(query);
  return finish(await provider.authorize(authorizeUrl, subject), cookie);
}

describe('single sign-on', () => {
  it('matches by subject, never by name or address', async () => {
    await admin.post('/api/v1/users', { login: 'jose-silva', role: 'admin', email: 'jose@acme.example' });
    const claims = { preferred_username: 'José.Silva@acme.example', email: 'jose@acme.example', email_verified: true };
    expect(await (await signIn('u1', claims)).me()).toEqual({
      login: 'Jose-Silva-2',
      role: 'viewer',
      email: 'jose@acme.example',
    });
    expect((await (await signIn('u1', { preferred_username: 'renamed' })).me()).login).toBe('Jose-Silva-2');
    expect((await (await signIn('u2', claims)).me()).login).toBe('Jose-Silva-3');
  });

  it("maps groups at each sign-in, for the user's earlier sessions too", async () => {
    const first = await signIn('mover', { groups: ['staff', 'platform', 'Pay Devs'] });
    expect(await first.me()).toEqual({ login: 'mover', role: 'admin', teams: ['payments'] });
    await signIn('mover');
    expect(await first.me()).toEqual({ login: 'mover', role: 'viewer' });
  });

  it('refuses and records someone who is in no allowed group', async () => {
    expect(await signIn('outsider', { groups: ['guests'] })).toMatchObject({
      status: 403,
      detail: expect.stringContaining('ALLOW_GROUPS'),
    });
    expect((await admin.get('/api/v1/users/outsider')).status).toBe(404);
    await eventually(async () =>
      expect(await admin.all('/api/v1/audit?target=outsider')).toMatchObject([
        { action: 'session.refused', actor: null, address: '127.0.0.1' },
      ]),
    );
  });

  it('suspends a user whom it refuses, until it lets them in again', async () => {
    const { me } = await signIn('leaver', { groups: ['staff', 'platform'] });
    const token = admin.as((await admin.post('/api/v1/tokens', { name: 'old', login: 'leaver' })).body.token);
    await signIn('leaver', { groups: ['platform'] });
    expect([await me(), (await token.get('/api/v1/me')).status]).toEqual([null, 401]);
    await signIn('leaver');
    expect((await token.get('/api/v1/me')).body.role).toBe('viewer');
  });

  it('keeps out an account that an admin has deleted', async () => {
    await signIn('gone');
    await admin.send('DELETE', '/api/v1/users/gone');
    expect((await signIn('gone')).status).toBe(403);
  });

  it.each(['//evil.example/', 'https://evil.example', '/\\evil.example'])(
    'ignores the return address %s',
    async (next) => {
      expect((await signIn('walker', {}, `?${new URLSearchParams({ next })}`)).location).toBe(`${admin.url}/`);
    },
  );

  const sign = (claims, { key, kid } = provider.signingKey, alg = 'RS256') =>
    new SignJWT(claims).setProtectedHeader({ alg, kid }).sign(key);
  it.each([
    ['"iss"', (claims) => sign({ ...claims, iss: 'https://other.example' })],
    ['"aud"', (claims) => sign({ ...claims, aud: 'another-client' })],
    ['"exp"', (claims) => sign({ ...claims, exp: claims.iat - 600 })],
    ['"nonce"', (claims) => sign({ ...claims, nonce: 'another' })],
    [
      'signature',
      async (claims) => sign(claims, { ...provider.signingKey, key: (await generateKeyPair('RS256')).privateKey }),
    ],
    ['"alg"', (claims) => sign(claims, { key: Buffer.from(provider.settings.CROWSNEST_OIDC_CLIENT_SECRET) }, 'HS256')],
    ['"alg"', (claims) => new UnsecuredJWT(claims).encode()],
  ])('refuses an ID token with a wrong %s', async (cause, forge) => {
    provider.replaceIdToken = (token) => forge(decodeJwt(token));
    const { status, detail, me } = await signIn('forged');
    expect([status, detail, await me()]).toEqual([401, expect.stringContaining(cause), null]);
  });

  it('refuses a code or a state that has been used, or is of another browser', async () => {
    await signIn('twice');
    const { authorizeUrl, cookie } = await start();
    const [callback, second] = [
      await provider.authorize(authorizeUrl, 'twice'),
      await provider.authorize(authorizeUrl, 'twice'),
    ];
    expect((await finish(callback, (await start()).cookie)).status).toBe(401);
    expect((await finish(callback, cookie)).status).toBe(302);
    expect(await finish(second, cookie)).toMatchObject({ status: 401, detail: expect.stringContaining('state') });
    expect(await finish(callback, cookie)).toMatchObject({
      status: 401,
      detail: expect.stringContaining('invalid_grant'),
    });
    expect((await open(callback, cookie, 'text/html')).headers.get('location')).toContain('/sign-in?');
  });

  it('answers 503 while the provider is down, keeps sessions, and picks up new keys', async () => {
    const { me } = await signIn('steady');
    const { authorizeUrl, cookie } = await start();
    const callback = await provider.authorize(authorizeUrl, 'steady');
    provider.isDown = true;
    expect((await anyone.get('/auth/oidc')).body).toMatchObject({ status: 503, code: 'provider-unavailable' });
    expect([(await finish(callback, cookie)).status, (await me()).login]).toEqual([503, 'steady']);
    provider.isDown = false;
    await provider.register(admin.url);
    expect((await signIn('steady')).status).toBe(302);
  });

  it('ends a session after 12 hours', async () => {
    const { me } = await signIn('brief');
    clock.advance({ hours: 13 });
    await eventually(async () => expect(await me()).toBeNull());
  });
});
