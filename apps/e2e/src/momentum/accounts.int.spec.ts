import { ScanCommand } from '@aws-sdk/lib-dynamodb';
import { Cleanup, eventually, createOctokit, statusOf } from '@crowsnest/testing';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { MomentumFixture } from './observatory';

const cleanup = new Cleanup();
let world, github, admin, anyone;
beforeAll(async () => {
  world = await MomentumFixture.open(cleanup, ({ app }) => ({
    CROWSNEST_GITHUB_CLIENT_ID: app.id,
    CROWSNEST_GITHUB_CLIENT_SECRET: app.secret,
    CROWSNEST_GITHUB_ALLOW: 'Octocat, acme',
  }));
  ({ github, admin } = world);
  anyone = admin.as(undefined);
});
afterAll(() => cleanup.run());

/** Follows the redirects as a browser would. `tamper` may change the cookie or the way back. */
async function signIn(visitor, tamper = (trip) => trip) {
  github.visitor = visitor;
  const go = (url, cookie = '') => fetch(url, { redirect: 'manual', headers: { cookie } });
  const start = await go(`${admin.url}/auth/github`);
  const { url, cookie } = tamper({
    url: (await go(start.headers.get('location'))).headers.get('location'),
    cookie: start.headers.getSetCookie()[0].split(';')[0],
  });
  const end = await go(url, cookie);
  const session = end.headers.getSetCookie().find((text) => text.startsWith('crowsnest_session'));
  const headers = { cookie: session?.split(';')[0] ?? '' };
  return { status: end.status, session, headers, me: async () => (await anyone.get('/api/v1/me', headers)).body.login };
}

describe('signing in with GitHub', () => {
  it('gives an allowed login a session that reads, writes from our origin alone, and ends at sign-out', async () => {
    const { session, headers, me } = await signIn(github.addUser({ login: 'octocat', starred: [github.addRepo()] }));
    expect([session, await me()]).toEqual([expect.stringMatching(/HttpOnly; SameSite=Lax/), 'octocat']);
    const create = async (origin) =>
      (await anyone.post('/api/v1/radars', { name: 'Mine' }, { ...headers, ...origin })).status;
    expect([
      await create(),
      await create({ origin: 'https://elsewhere.example' }),
      await create({ origin: admin.url }),
    ]).toEqual([403, 403, 201]);
    await eventually(async () => expect((await anyone.get('/api/v1/starred', headers)).body.items).toHaveLength(1));

    const { dynamo } = world.host;
    expect(
      JSON.stringify(await dynamo.documentClient.send(new ScanCommand({ TableName: `${dynamo.tablePrefix}accounts` }))),
    ).not.toMatch(/gho_|cnt_/);
    await anyone.post('/auth/sign-out', undefined, { ...headers, origin: admin.url });
    expect(await me()).toBeUndefined();
  });

  it("matches by GitHub's id, never by name", async () => {
    await admin.createUser('mona');
    const visitor = github.addUser({ login: 'Mona_', organizations: ['acme'] });
    expect(await (await signIn(visitor)).me()).toBe('Mona-2');
    visitor.login = 'renamed';
    expect(await (await signIn(visitor)).me()).toBe('Mona-2');
  });

  it('refuses anyone else, a cancelled trip, and a wrong state or verifier', async () => {
    const allowed = github.addUser({ login: 'member', organizations: ['acme'] });
    const trips = [
      await signIn(github.addUser({ login: 'stranger', organizations: ['other'] })),
      await signIn(undefined),
      await signIn(allowed, (trip) => ({ ...trip, url: trip.url.replace('state=', 'state=x') })),
      await signIn(allowed, (trip) => ({ ...trip, cookie: `${trip.cookie}x` })),
    ];
    expect(trips.map(({ status, session }) => [status, session])).toEqual(
      [403, 401, 400, 401].map((status) => [status, undefined]),
    );
  });
});

describe('a deleted account', () => {
  it('loses its tokens at once, and an admin recovers it whole within 30 days', async () => {
    const { api, login, radar } = await world.watcher();
    expect([(await api.send('DELETE', '/api/v1/me')).status, (await api.get(radar)).status]).toEqual([204, 401]);
    world.pass({ days: 29 });
    await world.sweep();
    expect([(await admin.post(`/api/v1/users/${login}/recover`)).status, (await api.get(radar)).status]).toEqual([
      200, 200,
    ]);
  });

  it('is recovered by signing in, and after 30 days gives way to a new one', async () => {
    const visitor = github.addUser({ login: 'returning', organizations: ['acme'] });
    const loginAfter = async (days) => {
      const { me } = await signIn(visitor);
      await admin.send('DELETE', '/api/v1/users/returning');
      expect(await me()).toBeUndefined();
      world.pass({ days });
      return (await signIn(visitor)).me();
    };
    expect([await loginAfter(29), await loginAfter(30)]).toEqual(['returning', 'returning-2']);
  });

  it('after 30 days has no radars, shows as ghost, and keeps its name taken', async () => {
    const { api, login, radar, track } = await world.watcher();
    await track(github.addRepo().id);
    const [repo, viewer] = [{ owner: 'admin', repo: 'app' }, createOctokit(admin)];
    await viewer.repos.createForAuthenticatedUser({ name: 'app' });
    await createOctokit(api).issues.create({ ...repo, title: 'Still here' });
    await admin.send('DELETE', `/api/v1/users/${login}`);
    world.pass({ days: 30 });
    await world.sweep();

    await eventually(async () =>
      expect(await world.query('SELECT * FROM radars WHERE id = $1', radar.slice(-36))).toEqual([]),
    );
    await eventually(async () =>
      expect((await viewer.issues.listForRepo(repo)).data).toMatchObject([
        { title: 'Still here', user: { login: 'ghost' } },
      ]),
    );
    const answers = [
      admin.post(`/api/v1/users/${login}/recover`),
      admin.post('/api/v1/users', { login }),
      viewer.users.getByUsername({ username: login }),
    ];
    expect(await Promise.all(answers.map(statusOf))).toEqual([404, 409, 404]);
    expect(await admin.all(`/api/v1/tokens?login=${login}`)).toEqual([]);
  });

  it('is never the last admin', async () => {
    expect((await admin.send('DELETE', '/api/v1/me')).body).toMatchObject({ status: 409, code: 'last-admin' });
  });
});
