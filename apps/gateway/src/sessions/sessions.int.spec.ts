import { Cleanup, eventually } from '@crowsnest/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { startGateway } from '../testing/gateway-fixture';

const cleanup = new Cleanup();
const PUBLIC_URL = 'https://crowsnest.example';
let admin, anyone, clock;
beforeAll(
  async () => void ({ admin, anyone, clock } = await startGateway(cleanup, { CROWSNEST_PUBLIC_URL: PUBLIC_URL })),
);
afterAll(() => cleanup.run());

async function signIn(body, given = { origin: PUBLIC_URL }) {
  const { status, headers } = await anyone.post('/auth/session', body, given);
  const [setCookie = ''] = headers.getSetCookie();
  const cookie = setCookie.split(';')[0];
  return { status, setCookie, cookie, me: async () => (await anyone.get('/auth/session', { cookie })).body.me };
}

const newCode = async (api) => new URL((await api.post('/api/v1/sign-in-links')).body.url).hash.slice(1);

describe('a session', () => {
  it('has the rights of its token, and ends with it', async () => {
    const { id, token } = (await admin.post('/api/v1/tokens', { name: 'lesser', role: 'member' })).body;
    const { setCookie, me } = await signIn({ token });
    expect(setCookie.split('; ')).toEqual(expect.arrayContaining(['HttpOnly', 'Secure', 'SameSite=Lax']));
    expect([await me(), setCookie.includes(token)]).toEqual([{ login: 'admin', role: 'member' }, false]);
    await admin.send('DELETE', `/api/v1/tokens/${id}`);
    await eventually(async () => expect(await me()).toBeNull());
  });

  it('cannot create a sign-in link, and says that a token is needed', async () => {
    const { cookie } = await signIn({ token: admin.token });
    const { status, body } = await anyone.post('/api/v1/sign-in-links', undefined, { cookie, origin: PUBLIC_URL });
    expect([status, body.detail]).toEqual([403, expect.stringContaining('requires an API token')]);
  });

  it("is refused to a producer, to a wrong token and to another site's page", async () => {
    const { token } = (await admin.post('/api/v1/tokens', { name: 'ci', role: 'producer' })).body;
    const tries = [
      await signIn({ token }),
      await signIn({ token: 'guess' }),
      await signIn({ token: admin.token }, { origin: 'https://elsewhere.example' }),
    ];
    expect(tries.map(({ status, cookie }) => [status, cookie])).toEqual([
      [403, ''],
      [401, ''],
      [403, ''],
    ]);
  });

  it('cannot be used as a token', async () => {
    const { cookie } = await signIn({ token: admin.token });
    expect((await admin.as(cookie.split('=')[1]).get('/api/v1/me')).status).toBe(401);
  });
});

describe('a sign-in link', () => {
  it('works once, even in a race', async () => {
    const code = await newCode(await admin.createUser('mona'));
    const tries = await Promise.all([1, 2, 3, 4].map(() => signIn({ code })));
    expect((await Promise.all(tries.map(({ me }) => me()))).filter(Boolean)).toEqual([
      { login: 'mona', role: 'member' },
    ]);
  });

  it('lasts an hour', async () => {
    const code = await newCode(admin);
    clock.advance({ minutes: 61 });
    expect((await signIn({ code })).status).toBe(401);
  });
});
