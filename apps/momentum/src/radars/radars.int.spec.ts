import { randomUUID } from 'node:crypto';
import { radarRepoSchema } from '@crowsnest/contracts';
import { Cleanup } from '@crowsnest/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { MomentumFixture } from '../testing/momentum-fixture';

const cleanup = new Cleanup();
let fixture, github;
beforeAll(async () => void ({ github } = fixture = await MomentumFixture.start(cleanup)));
afterAll(() => cleanup.run());

const times = (count, make) => Promise.all(Array.from({ length: count }, (_, index) => make(index)));
const countStatuses = (answers) =>
  answers.reduce((counts, { status }) => ({ ...counts, [status]: (counts[status] ?? 0) + 1 }), {});

describe('a radar', () => {
  it("may have the name of another of its owner's, with a warning", async () => {
    const { api } = await fixture.createRadarOwner();
    const { body } = await api.post('/api/v1/radars', { name: 'MINE' });
    expect(body.warnings).toEqual(['You have another radar named MINE. Rename one to tell them apart.']);
    expect((await api.send('PATCH', `/api/v1/radars/${body.id}`, { name: 'Other' })).body.warnings).toBeUndefined();
  });

  it('is made, renamed and deleted by its owner, and is hidden from everyone else', async () => {
    const { api, radar, track } = await fixture.createRadarOwner();
    const { id } = github.addRepo();
    await track(id);
    expect((await api.send('PATCH', radar, { name: ` ${'😀'.repeat(50)} ` })).body).toMatchObject({
      name: '😀'.repeat(50),
      repoCount: 1,
    });
    for (const [method, path, body] of [
      ['GET', ''],
      ['PATCH', '', { name: 'x' }],
      ['DELETE', ''],
      ['GET', '/repos'],
      ['POST', '/repos', { repo: id }],
      ['DELETE', `/repos/${id}`],
    ]) {
      expect([method, path, (await fixture.admin.send(method, radar + path, body)).status]).toEqual([
        method,
        path,
        404,
      ]);
    }
    expect(await fixture.admin.all('/api/v1/radars')).toEqual([]);
    expect((await api.send('DELETE', `${radar}/repos/${id}`)).status).toBe(204);
    expect([
      (await api.send('DELETE', `${radar}/repos/${id}`)).status,
      (await api.send('DELETE', radar)).status,
    ]).toEqual([404, 204]);
    expect(await api.all('/api/v1/radars')).toEqual([]);
  });

  it('takes a repository by name, former name, URL or id, once, and has synced it at once', async () => {
    const { api, radar, track } = await fixture.createRadarOwner();
    const { id } = github.addRepo({ name: 'Acme/Rocket', formerNames: ['acme/old'], description: 'Fast\u0000 \ud83d' });
    const { status, body } = await track(' acme/rocket ');
    expect([status, radarRepoSchema.parse(body)]).toMatchObject([
      201,
      {
        githubRepoId: id,
        fullName: 'Acme/Rocket',
        currentStars: 1_000,
        description: 'Fast \ufffd',
        syncState: 'synced',
      },
    ]);
    expect(
      countStatuses(
        await Promise.all(
          ['acme/old', 'https://github.com/acme/rocket/issues/1', 'git@github.com:Acme/Rocket.git', id, `${id}`].map(
            track,
          ),
        ),
      ),
    ).toEqual({ 409: 5 });
    expect(await api.all(`${radar}/repos`)).toEqual([body]);
    expect(await api.all(`/api/v1/repositories/${id}/stars`)).toMatchObject([{ starCount: 1_000, dailyChange: null }]);
  });

  it.each([
    [{ name: ' ' }, '', 400, 'name must not be empty'],
    [{ name: 'x'.repeat(51) }, '', 400, 'name must be at most 50 characters'],
    [{ name: 'a\u0000b' }, '', 400, 'control characters'],
    [{ repo: 'rocket' }, '/repos', 400, 'repo must be owner/name'],
    [{ repo: 'https://gitlab.com/acme/rocket' }, '/repos', 400, 'is on gitlab.com'],
    [{ repo: 'acme/nothing' }, '/repos', 404, 'acme/nothing is not on GitHub'],
    [{ repo: -999 }, '/repos', 404, 'No repository with this id'],
  ])('refuses %j', async (body, path, status, detail) => {
    const { api, radar } = await fixture.createRadarOwner();
    expect((await api.send(path ? 'POST' : 'PATCH', radar + path, body)).body).toMatchObject({
      status,
      detail: expect.stringContaining(detail),
    });
  });

  it('gets nothing while GitHub is down', async () => {
    const { api, radar, track } = await fixture.createRadarOwner();
    const { id } = github.addRepo();
    github.outage = 'down';
    const { status, headers } = await track(id);
    github.outage = undefined;
    expect([
      status,
      headers.has('retry-after'),
      await api.all(`${radar}/repos`),
      (await api.get(`/api/v1/repositories/${id}`)).status,
    ]).toEqual([503, true, [], 404]);
  });
});

describe('the limits, under concurrent requests', () => {
  it('allow 5 radars, 25 repositories on each and 50 in all, counting one on two radars once', async () => {
    const { api } = await fixture.createRadarOwner();
    expect(countStatuses(await times(10, () => api.post('/api/v1/radars', { name: 'More' })))).toEqual({
      201: 4,
      422: 6,
    });
    const radars = (await api.all('/api/v1/radars', 2)).map(({ id }) => `/api/v1/radars/${id}/repos`);
    const addNew = (radar) => api.post(radar, { repo: github.addRepo().id });
    expect(countStatuses(await times(30, () => addNew(radars[0])))).toEqual({ 201: 25, 422: 5 });
    expect(countStatuses(await times(30, (index) => addNew(radars[1 + (index % 3)])))).toEqual({ 201: 25, 422: 5 });

    const refused = await addNew(radars[4]);
    expect(refused.body.detail).toContain('CROWSNEST_REPOS_PER_USER');
    expect((await api.get(`/api/v1/repositories/${github.repos.size}`)).status).toBe(404);
    expect((await api.post(radars[4], { repo: (await api.all(radars[0]))[0].githubRepoId })).status).toBe(201);
  });
});

describe('row-level security', () => {
  const asUser = async (login, text, role = 'member') => {
    const { id } = fixture.service.gateway.users.get(login);
    return fixture.database.asUser({ id, role }, (sql) => sql.query(text));
  };

  it("gives a query with no WHERE only the caller's rows, and lets it write no others", async () => {
    const [mona, hubot] = [await fixture.createRadarOwner(), await fixture.createRadarOwner()];
    await Promise.all([mona, hubot].map(({ track }) => track(github.addRepo().id)));
    expect((await asUser(mona.login, 'SELECT id FROM radars')).map(({ id }) => `/api/v1/radars/${id}`)).toEqual([
      mona.radar,
    ]);
    for (const table of ['radar_repos', 'users'])
      expect(await asUser(mona.login, `SELECT * FROM ${table}`)).toHaveLength(1);

    await expect(asUser(mona.login, `UPDATE radars SET user_id = '${randomUUID()}'`)).rejects.toThrow(
      'row-level security',
    );
    await expect(
      asUser(mona.login, `INSERT INTO radar_repos VALUES (DEFAULT, '${hubot.radar.slice(-36)}', 1, now())`),
    ).rejects.toThrow('row-level security');
    for (const text of ['DELETE FROM repo_cache', 'SELECT * FROM outbox'])
      await expect(asUser(mona.login, text)).rejects.toThrow('permission denied');
    await asUser(mona.login, 'DELETE FROM radars');
    expect((await hubot.api.get(hubot.radar)).body.repoCount).toBe(1);
  });

  it('shows a private repository to admins alone, from the moment that it is seen to be one', async () => {
    const [member, admin] = [await fixture.createRadarOwner(), await fixture.createRadarOwner('admin')];
    const repo = github.addRepo({ releases: [{ id: 1, tag: 'v1', publishedAt: '2026-01-01T00:00:00Z' }] });
    await member.track(repo.id);
    repo.isPrivate = true;
    fixture.clock.advance({ hours: 2 });

    for (const path of ['', '/stars', '/issues', '/releases'])
      expect((await member.api.get(`/api/v1/repositories/${repo.id}${path}`)).status).toBe(404);
    expect([
      await member.api.all(`${member.radar}/repos`),
      await member.api.all(`/api/v1/repositories?repo=${repo.name}`),
    ]).toEqual([[], []]);
    const cached = `SELECT * FROM repo_cache WHERE github_repo_id = ${repo.id}`;
    expect([(await asUser(member.login, cached)).length, (await asUser(admin.login, cached, 'admin')).length]).toEqual([
      0, 1,
    ]);
    expect([(await member.track(repo.id)).status, (await admin.track(repo.id)).status]).toEqual([404, 201]);
  });
});

describe('a repository that turns private', () => {
  it("is hidden once a member's attempt to add it shows it to be private, and a stale response does not reveal it again", async () => {
    const { api, track } = await fixture.createRadarOwner();
    const repo = github.addRepo();
    github.addUser({ login: 'fan', starred: [repo] });
    await Promise.all([track(repo.id), api.post('/api/v1/starred/sync', { login: 'fan' })]);
    const seen = async () => [
      (await api.get(`/api/v1/repositories/${repo.id}`)).status,
      await api.all('/api/v1/starred'),
    ];
    repo.isPrivate = true;
    await track(repo.id);
    expect(await seen()).toEqual([404, []]);

    repo.isPrivate = false;
    fixture.clock.advance({ minutes: -1 });
    await fixture.admin.post(`/api/v1/repositories/${repo.id}/refresh`);
    fixture.clock.advance({ minutes: 1 });
    expect(await seen()).toEqual([404, []]);
  });
});

describe('starred repositories', () => {
  it('sync through every page, without private ones, and are served stale for 7 days', async () => {
    const { api, track } = await fixture.createRadarOwner();
    const starred = Array.from({ length: 130 }, (_, index) => github.addRepo({ isPrivate: index === 5 }));
    github.addUser({ login: 'octocat', starred });
    await track(starred[1].id);
    expect([
      (await api.post('/api/v1/starred/sync')).status,
      (await api.post('/api/v1/starred/sync', { login: 'nobody' })).status,
    ]).toEqual([400, 404]);
    expect((await api.post('/api/v1/starred/sync', { login: '@octocat' })).body).toMatchObject({
      count: 129,
      isComplete: true,
    });
    const listed = await api.all('/api/v1/starred');
    expect(listed.map(({ githubRepoId }) => githubRepoId)).toEqual(
      starred.filter(({ isPrivate }) => !isPrivate).map(({ id }) => id),
    );
    expect(listed.slice(0, 2).map(({ isTracked }) => isTracked)).toEqual([false, true]);

    starred.splice(1);
    fixture.clock.advance({ days: 1 });
    expect(await api.all('/api/v1/starred')).toHaveLength(1);
    github.outage = 'down';
    fixture.clock.advance({ days: 7 });
    expect(await api.all('/api/v1/starred')).toMatchObject([{ isStale: true, ageSeconds: 7 * 86_400 }]);
    fixture.clock.advance({ days: 1 });
    expect((await api.get('/api/v1/starred')).status).toBe(503);
    github.outage = undefined;
    expect(github.schemaErrors).toEqual([]);
  });
});

describe('my stars', () => {
  it('can be searched, and say if there are more than were fetched', async () => {
    const own = await MomentumFixture.start(cleanup, { GITHUB_TOKEN: '' });
    const starred = Array.from({ length: 501 }, (_, index) =>
      own.github.addRepo({ description: index === 400 ? '100% Rare' : null }),
    );
    own.github.addUser({ login: 'fan', starred });
    await own.admin.post('/api/v1/starred/sync', { login: 'fan' });
    expect((await own.admin.get('/api/v1/starred?search=rare+ACME+%25')).body).toMatchObject({
      items: [{ githubRepoId: starred[400].id }],
      fetchedCount: 500,
      isComplete: false,
    });
  });
});
