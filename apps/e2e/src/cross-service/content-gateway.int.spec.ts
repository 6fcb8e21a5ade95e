import { Cleanup, createOctokit, createOrganization, createRepo, createTestUser, getStatus } from '@crowsnest/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { AllServicesFixture } from './all-services-fixture';

const cleanup = new Cleanup();
let admin, mona, stranger;
beforeAll(async () => {
  admin = (await AllServicesFixture.open(cleanup, ['content'])).api;
  [mona, stranger] = [await createTestUser(admin, 'Mona'), await createTestUser(admin, 'stranger')];
});
afterAll(() => cleanup.run());

const getStatuses = (...calls) => Promise.all(calls.map(getStatus));

function send(request, body, api) {
  const [method, path] = request.split(' ');
  return api.send(method, `/api/v3${path}`, body);
}

describe('the gateway', () => {
  it("serves GitHub's routes for the server's description and the rate limit", async () => {
    const data = async (call) => (await call).data;
    const mona = await createTestUser(admin);
    await createRepo(mona);
    expect(await data(mona.meta.get())).toEqual({
      installed_version: '3.18.0',
      verifiable_password_authentication: false,
    });
    const used = async () => (await data(mona.rateLimit.get())).resources.core.used;
    expect([await used(), await used()]).toEqual([2, 2]);
  });

  it("refuses a token in GitHub's words", async () => {
    const messageFor = async (token) => (await send('GET /user', undefined, admin.as(token))).body.message;
    expect([await messageFor(undefined), await messageFor('guess')]).toEqual([
      'Requires authentication',
      'Bad credentials',
    ]);
  });

  it("names the field of an organization's bad name", async () => {
    expect(
      (await send('POST /admin/organizations', { login: 'a#b', admin: 'admin' }, admin)).body.errors,
    ).toMatchObject([{ field: 'login' }]);
  });
});

describe('an organization', () => {
  it('shares one namespace with users, and is no user', async () => {
    const org = await createOrganization(admin, mona);
    const create = (login, owner = mona.login) =>
      createOctokit(admin).request('POST /admin/organizations', { login, admin: owner });
    expect(
      await getStatuses(
        create(mona.login.toLowerCase()),
        create(org.toUpperCase()),
        create('ghost'),
        create('fresh', org),
      ),
    ).toEqual([422, 422, 422, 422]);
    expect(
      await getStatuses(
        admin.post('/api/v1/users', { login: org }),
        admin.post('/api/v1/tokens', { name: 'x', login: org }),
      ),
    ).toEqual([409, 404]);
    expect((await admin.all('/api/v1/users', 1)).map(({ login }) => login)).toEqual(
      expect.arrayContaining(['admin', mona.login, stranger.login]),
    );
    expect(
      await getStatuses(mona.orgs.get({ org: mona.login }), mona.orgs.setMembershipForUser({ org, username: org })),
    ).toEqual([404, 404]);
  });
});
