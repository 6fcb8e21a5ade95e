import { ScanCommand } from '@aws-sdk/lib-dynamodb';
import { AccountDeletionService } from '@crowsnest/gateway';
import { Database } from '@crowsnest/momentum';
import {
  Cleanup,
  createOctokit,
  eventually,
  getStatus,
  signInWithGithub,
  TestClock,
  uniqueName,
} from '@crowsnest/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { AllServicesFixture } from './all-services-fixture';

const cleanup = new Cleanup();
let fixture, github, admin, anyone;
beforeAll(async () => {
  const settings = ({ app }) => ({
    CROWSNEST_PUBLIC_URL: '',
    CROWSNEST_GITHUB_CLIENT_ID: app.id,
    CROWSNEST_GITHUB_CLIENT_SECRET: app.secret,
    CROWSNEST_GITHUB_ALLOW: 'Octocat, acme',
  });
  fixture = await AllServicesFixture.open(cleanup, ['content', 'momentum'], settings, TestClock.frozen());
  ({ github, api: admin } = fixture);
  anyone = admin.as(undefined);
});
afterAll(() => cleanup.run());

const signIn = (visitor) => signInWithGithub(admin, github, visitor);

async function createRadarOwner() {
  const login = uniqueName('user');
  const api = await admin.createUser(login);
  const radar = `/api/v1/radars/${(await api.post('/api/v1/radars', { name: 'Mine' })).body.id}`;
  return { api, login, radar, track: (repo) => api.post(`${radar}/repos`, { repo }) };
}

const query = (text, ...parameters) =>
  fixture.get('momentum', Database).asService((sql) => sql.query(text, parameters));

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

    const { dynamo } = fixture.host;
    expect(
      JSON.stringify(await dynamo.documentClient.send(new ScanCommand({ TableName: `${dynamo.tablePrefix}accounts` }))),
    ).not.toMatch(/gho_|cnt_/);
    await anyone.post('/auth/sign-out', undefined, { ...headers, origin: admin.url });
    expect(await me()).toBeUndefined();
  });
});

describe('a deleted account', () => {
  it('loses its tokens at once, and an admin recovers it whole within 30 days', async () => {
    const { api, login, radar } = await createRadarOwner();
    expect([(await api.send('DELETE', '/api/v1/me')).status, (await api.get(radar)).status]).toEqual([204, 401]);
    fixture.clock.advance({ days: 29 });
    await fixture.runJob('gateway', AccountDeletionService);
    expect([(await admin.post(`/api/v1/users/${login}/recover`)).status, (await api.get(radar)).status]).toEqual([
      200, 200,
    ]);
  });

  it('after 30 days has no radars, shows as ghost, and keeps its name taken', async () => {
    const { api, login, radar, track } = await createRadarOwner();
    await track(github.addRepo().id);
    const [repo, viewer] = [{ owner: 'admin', repo: 'app' }, createOctokit(admin)];
    await viewer.repos.createForAuthenticatedUser({ name: 'app' });
    await createOctokit(api).issues.create({ ...repo, title: 'Still here' });
    await admin.send('DELETE', `/api/v1/users/${login}`);
    fixture.clock.advance({ days: 30 });
    await fixture.runJob('gateway', AccountDeletionService);

    await eventually(async () =>
      expect(await query('SELECT * FROM radars WHERE id = $1', radar.slice(-36))).toEqual([]),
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
    expect(await Promise.all(answers.map(getStatus))).toEqual([404, 409, 404]);
    expect(await admin.all(`/api/v1/tokens?login=${login}`)).toEqual([]);
  });
});
