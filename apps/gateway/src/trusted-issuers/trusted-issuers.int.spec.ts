import { startService } from '@crowsnest/platform';
import { Api, Cleanup, eventually, FakeIssuer } from '@crowsnest/testing';
import { afterAll, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { decodeJwt, SignJWT, UnsecuredJWT } from 'jose';
import { gatewayService } from '../app.module';
import { startGateway } from '../testing/gateway-fixture';

const AUDIENCE = 'https://crowsnest.example';
const ISSUERS = '/api/v1/trusted-issuers';

const cleanup = new Cleanup();
let admin, clock, host, issuer, trusted;
beforeAll(async () => void ({ admin, clock, host } = await startGateway(cleanup, { CROWSNEST_PUBLIC_URL: AUDIENCE })));
beforeEach(async () => {
  issuer = await FakeIssuer.start(cleanup, 'github-actions', clock.now);
  trusted = (await trust(admin)).body;
});
afterAll(() => cleanup.run());

const trust = (api, fields) =>
  api.post(ISSUERS, { issuer: issuer.url, kind: 'github-actions', repos: ['acme/*'], ...fields });
const getMe = async (token = issuer.sign(AUDIENCE), api = admin) => api.as(await token).get('/api/v1/me');
const refusal = (status, text) => ({ status, body: { detail: expect.stringContaining(text) } });
const countKeyFetches = () => issuer.requests.filter((path) => path.endsWith('jwks')).length;

describe('a trusted issuer', () => {
  it('is read, changed and deleted, and each change is audited', async () => {
    const path = `${ISSUERS}/${trusted.id}`;
    expect(trusted).toMatchObject({
      issuer: issuer.url,
      defaultBranch: null,
      protectedOnly: false,
      audience: AUDIENCE,
    });
    expect(await admin.all(ISSUERS, 1)).toContainEqual(trusted);
    await admin.send('PATCH', path, { repos: ['acme/web'], defaultBranch: 'refs/heads/trunk' });
    expect((await admin.get(path)).body).toEqual({ ...trusted, repos: ['acme/web'], defaultBranch: 'trunk' });
    expect(await getMe()).toMatchObject(refusal(403, 'not trusted for the repository acme/api'));
    expect((await admin.send('DELETE', path)).status).toBe(204);
    for (const method of ['GET', 'DELETE']) expect((await admin.send(method, path)).status).toBe(404);

    await eventually(async () =>
      expect(await admin.all(`/api/v1/audit?target=${trusted.id}`)).toMatchObject([
        { action: 'issuer.deleted', after: null },
        { action: 'issuer.updated', before: { repos: ['acme/*'] }, after: { repos: ['acme/web'] } },
        { action: 'issuer.created', actor: 'admin', target: issuer.url, before: null },
      ]),
    );
  });

  it('may be given as people paste it', async () => {
    const pasted = { issuer: ` ${issuer.url}/.well-known/openid-configuration `, kind: 'GitHub Actions' };
    expect((await trust(admin, pasted)).body).toMatchObject({ issuer: issuer.url, kind: 'github-actions' });
  });

  it.each([
    [{ issuer: 'http://git.example' }, 'issuer'],
    [{ issuer: 'https://user:secret@git.example' }, 'issuer'],
    [{ kind: 'jenkins' }, 'kind'],
    [{ repos: [] }, 'repos'],
    [{ issuer: 'gitlab.com', kind: 'gitlab-ci', repos: ['*'] }, 'name the owner in full'],
    [{ defaultBranch: 'release/*' }, 'CROWSNEST_BRANCHES'],
  ])('is rejected with %j', async (fields, cause) => {
    expect(await trust(admin, fields)).toMatchObject(refusal(400, cause));
  });

  it('stops working on another replica once it is deleted', async () => {
    const replica = new Api(await (await startService(gatewayService({}), host)).listen());
    expect((await getMe(undefined, replica)).status).toBe(200);
    await admin.send('DELETE', `${ISSUERS}/${trusted.id}`);
    await eventually(async () => expect(await getMe(undefined, replica)).toMatchObject(refusal(401, 'is not trusted')));
  });
});

describe("a job's token", () => {
  it('is a producer for its own repository, and opens no other route', async () => {
    const job = admin.as(await issuer.sign(AUDIENCE));
    expect((await job.get('/api/v1/me')).body).toEqual({
      login: 'github-actions[bot]',
      role: 'producer',
      repos: ['acme/api'],
    });
    for (const path of ['/webhooks/jenkins', '/webhooks/cdevents', '/api/v1/tokens', ISSUERS])
      expect(await job.post(path, {})).toMatchObject(refusal(403, 'may only report'));
    const signIn = await admin.as(undefined).post('/auth/session', { token: job.token });
    expect([signIn.status >= 400, signIn.headers.get('set-cookie')]).toEqual([true, null]);
  });

  it('is refused with the cause', async () => {
    const good = await issuer.sign(AUDIENCE);
    const [header, , signature] = good.split('.');
    const [, otherPayload] = (await issuer.sign(AUDIENCE, { repository: 'acme/web' })).split('.');
    const seconds = Math.floor(clock.now().getTime() / 1000);
    for (const [token, cause] of [
      [issuer.sign('https://vault.example'), 'audience is "https://vault.example"'],
      [issuer.sign(AUDIENCE, { exp: seconds - 10 }), 'expired at'],
      [issuer.sign(AUDIENCE, { exp: undefined }), '"exp"'],
      [issuer.sign(AUDIENCE, { nbf: seconds + 600 }), '"nbf"'],
      [issuer.sign(AUDIENCE, { run_id: undefined }), 'run_id'],
      [`${header}.${otherPayload}.${signature}`, 'signature is wrong'],
      [new UnsecuredJWT(decodeJwt(good)).encode(), 'algorithm'],
      [new SignJWT(decodeJwt(good)).setProtectedHeader({ alg: 'HS256' }).sign(Buffer.alloc(32)), 'algorithm'],
      ['eyJ.not.json', 'not valid'],
    ])
      expect(await getMe(token)).toMatchObject(refusal(401, cause));
  });

  it('causes no request to an issuer that no admin has named', async () => {
    const stranger = await FakeIssuer.start(cleanup);
    expect(await getMe(stranger.sign(AUDIENCE))).toMatchObject(refusal(401, `issuer "${stranger.url}" is not trusted`));
    const pointing = stranger.sign(AUDIENCE, { iss: issuer.url }, { jku: `${stranger.url}/.well-known/jwks` });
    expect(await getMe(pointing)).toMatchObject(refusal(401, 'does not publish'));
    expect(stranger.requests).toEqual([]);
  });

  it('is refused while the public URL is unknown, whatever address the job used', async () => {
    const other = (await startGateway(cleanup)).admin;
    expect((await trust(other)).body.audience).toBeNull();
    expect(await getMe(issuer.sign(other.url), other)).toMatchObject(refusal(503, 'CROWSNEST_PUBLIC_URL'));
  });

  it("shares its rate limit only with the same job's other tokens", async () => {
    const counts = [];
    for (const check_run_id of ['1', '1', '2'])
      counts.push((await getMe(issuer.sign(AUDIENCE, { check_run_id }))).headers.get('x-ratelimit-used'));
    expect(counts).toEqual(['1', '2', '1']);
  });
});

describe("an issuer's keys", () => {
  it('are fetched once, and again after a rotation', async () => {
    const old = await issuer.sign(AUDIENCE);
    expect(await Promise.all([getMe(old), getMe(), getMe()])).toMatchObject(Array(3).fill({ status: 200 }));
    expect(countKeyFetches()).toBe(1);
    issuer.rotateKey();
    expect((await getMe()).status).toBe(200);
    expect(await getMe(old)).toMatchObject(refusal(401, 'does not publish'));
  });

  it('stop working some minutes after they are withdrawn', async () => {
    const old = await issuer.sign(AUDIENCE, { exp: Math.floor(clock.now().getTime() / 1000) + 3_600 });
    expect((await getMe(old)).status).toBe(200);
    issuer.rotateKey();
    clock.advance({ minutes: 11 });
    expect(await getMe(old)).toMatchObject(refusal(401, 'does not publish'));
  });

  it('are not fetched for each unknown key id', async () => {
    await getMe();
    for (let index = 0; index < 30; index++)
      expect((await getMe(issuer.sign(AUDIENCE, {}, { kid: `key-${index}` }))).status).toBe(401);
    expect(countKeyFetches()).toBeLessThan(10);
  });

  it('give a 503 while the issuer is down, and other tokens go on', async () => {
    issuer.outage = { status: 502 };
    for (let index = 0; index < 30; index++) expect(await getMe()).toMatchObject(refusal(503, 'it answers 502'));
    expect(issuer.requests.length).toBeLessThan(10);
    expect((await admin.get('/api/v1/me')).status).toBe(200);

    issuer.outage = undefined;
    clock.advance({ seconds: 6 });
    expect((await getMe()).status).toBe(200);
    issuer.outage = { status: 502 };
    expect((await getMe(issuer.sign(AUDIENCE, {}, { kid: 'new' }))).status).toBe(503);
    expect((await getMe()).status).toBe(200);
  });

  it.each([
    ['names another issuer', (url) => ({ discovery: { issuer: url } }), 'issuer does not match'],
    ['has its keys elsewhere', (url) => ({ discovery: { jwks_uri: `${url}/.well-known/jwks` } }), 'jwks_uri'],
    ['redirects', (url) => ({ outage: { status: 302, headers: { location: url } } }), 'it answers 302'],
  ])('are not fetched if the discovery %s', async (_, getFault, cause) => {
    const other = await FakeIssuer.start(cleanup);
    Object.assign(issuer, getFault(other.url));
    expect(await getMe()).toMatchObject(refusal(503, cause));
    expect([other.requests, countKeyFetches()]).toEqual([[], 0]);
  });
});
