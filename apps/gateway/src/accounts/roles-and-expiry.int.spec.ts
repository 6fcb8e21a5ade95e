import { startService } from '@crowsnest/platform';
import { Api, Cleanup, eventually } from '@crowsnest/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { gatewayService } from '../app.module';
import { startGateway } from '../testing/gateway-fixture';

const cleanup = new Cleanup();
let admin, clock, host;
beforeAll(async () => void ({ admin, clock, host } = await startGateway(cleanup)));
afterAll(() => cleanup.run());

const issue = (as, request) => as.post('/api/v1/tokens', { name: 'test', ...request });
const tokenOf = async (as, request) => as.as((await issue(as, request)).body.token);
const setRole = (login, role) => admin.send('PATCH', `/api/v1/users/${login}`, { role });
const getRole = async (api, headers) => {
  const { status, body } = await api.get('/api/v1/me', headers);
  return body.role ?? status;
};
const startReplica = async (settings) => {
  const service = await startService(gatewayService({}), { ...host, settings: { ...host.settings, ...settings } });
  return service.listen();
};

describe("a change of a user's role", () => {
  it('reaches their tokens and sessions, but raises no token that has a role of its own', async () => {
    const plain = await admin.createUser('mona');
    const [fixed, producer] = [await tokenOf(plain, { role: 'member' }), await tokenOf(plain, { role: 'producer' })];
    const child = await tokenOf(fixed, {});
    const cookie = (await admin.as(undefined).post('/auth/session', { token: plain.token })).headers
      .getSetCookie()[0]
      .split(';')[0];
    const getRoles = () =>
      Promise.all([
        getRole(plain),
        getRole(admin.as(undefined), { cookie }),
        ...[fixed, child, producer].map((api) => getRole(api)),
      ]);

    await setRole('mona', 'admin');
    expect(await getRoles()).toEqual(['admin', 'admin', 'member', 'member', 'producer']);
    expect((await fixed.all('/api/v1/tokens')).map(({ role }) => role)).toEqual(['member', 'producer', 'member']);
    await setRole('MONA', 'viewer');
    expect(await getRoles()).toEqual(['viewer', 'viewer', 'viewer', 'viewer', 403]);
    await setRole('mona', 'producer');
    expect(await getRoles()).toEqual(['producer', 401, 'producer', 'producer', 'producer']);
  });

  it('reaches another replica', async () => {
    const there = new Api(await startReplica(), (await admin.createUser('hubot', 'admin')).token);
    expect(await getRole(there)).toBe('admin');
    await setRole('hubot', 'viewer');
    await eventually(async () => expect(await getRole(there)).toBe('viewer'));
  });

  it('always leaves an admin', async () => {
    expect((await setRole('admin', 'member')).body).toMatchObject({ status: 409, code: 'last-admin' });
  });
});

it('a user sets their own address, but not their role', async () => {
  const user = await admin.createUser('writer');
  const patch = (body) => user.send('PATCH', '/api/v1/me', body);
  expect((await patch({ email: ' w@acme.example ' })).body.email).toBe('w@acme.example');
  expect([(await patch({ role: 'admin' })).status, (await patch({ email: 'a@b\r\nBcc: c@d' })).status]).toEqual([
    400, 400,
  ]);
  expect((await patch({ email: null })).body.email).toBeUndefined();
});

describe('a token', () => {
  it('expires, with its sessions, and cannot make one that outlasts it', async () => {
    const user = await admin.createUser('brief');
    const { body } = await issue(user, { expiresAt: '2 hours' });
    const short = user.as(body.token);
    const cookie = (await admin.as(undefined).post('/auth/session', { token: body.token })).headers
      .getSetCookie()[0]
      .split(';')[0];
    expect((await issue(short, {})).body.expiresAt).toBe(body.expiresAt);
    for (const expiresAt of ['3h', '2020-01-01', 'soon', '999999999w'])
      expect((await issue(short, { expiresAt })).body.errors).toMatchObject([{ field: 'expiresAt' }]);

    clock.advance({ hours: 2 });
    expect((await short.get('/api/v1/me')).body).toMatchObject({
      status: 401,
      detail: `The token expired at ${body.expiresAt}.`,
    });
    expect(await getRole(admin.as(undefined), { cookie })).toBe(401);
  });

  it('shows its last use, which is written once in 10 minutes', async () => {
    const user = await admin.createUser('busy');
    const getLastUse = async () => (await admin.all('/api/v1/tokens?login=busy'))[0].lastUsedAt;
    const useAfter = async (minutes) => {
      clock.advance({ minutes });
      await user.get('/api/v1/me');
      return getLastUse();
    };
    expect(await getLastUse()).toBeNull();
    const first = await useAfter(0);
    expect(await useAfter(5)).toBe(first);
    expect(Date.parse(await useAfter(5)) - Date.parse(first)).toBeGreaterThanOrEqual(600_000);
  });

  it('lasts no longer than the setting allows, even if it is older than the setting', async () => {
    const url = await startReplica({ maxTokenDays: 30 });
    const [old, capped] = [new Api(url, (await admin.createUser('old')).token), new Api(url, admin.token)];
    const { createdAt, expiresAt } = (await issue(capped, {})).body;
    expect(Date.parse(expiresAt) - Date.parse(createdAt)).toBe(30 * 86_400_000);
    expect((await issue(capped, { expiresAt: '31d' })).body.detail).toContain('CROWSNEST_TOKEN_MAX_DAYS');
    expect(await getRole(old)).toBe('member');
    clock.advance({ days: 30 });
    expect([await getRole(old), await getRole(capped)]).toEqual([401, 'admin']);
  });
});
