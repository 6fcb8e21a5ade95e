import { ScanCommand } from '@aws-sdk/lib-dynamodb';
import { Cleanup, createOctokit, eventually, signInWithGithub, statusOf } from '@crowsnest/testing';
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

const signIn = (visitor, tamper) => signInWithGithub(admin, github, visitor, tamper);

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
});
