import { waitUntilCaughtUp } from '@crowsnest/bus';
import { TOPICS } from '@crowsnest/contracts';
import { SyncJob } from '@crowsnest/momentum';
import {
  Cleanup,
  createRepo,
  createTestUser,
  eventually,
  FakeReceiver,
  recordTopic,
  TEST_TIMEOUT_MS,
} from '@crowsnest/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { AllServicesFixture } from './all-services-fixture';

const cleanup = new Cleanup();
let fixture, api, github;
beforeAll(
  async () =>
    void ({ api, github } = fixture = await AllServicesFixture.open(cleanup, undefined, { CROWSNEST_PUBLIC_URL: '' })),
);
afterAll(() => cleanup.run());

async function watcher(fields) {
  const person = await createTestUser(api);
  const radar = `/api/v1/radars/${(await person.api.post('/api/v1/radars', { name: 'Mine', ...fields })).body.id}`;
  return {
    person,
    radar,
    track: (repo) => person.api.post(`${radar}/repos`, { repo }),
    entries: () => person.api.all(`${radar}/repos`),
  };
}

describe('a hosted repository on a radar', () => {
  it('has its stars and issues from events, with no call to GitHub', async () => {
    const { person, track, entries } = await watcher();
    const repo = await createRepo(person);
    await person.activity.starRepoForAuthenticatedUser(repo);
    for (const title of ['a', 'b', 'c']) await person.issues.create({ ...repo, title });
    await person.issues.update({ ...repo, issue_number: 1, state: 'closed' });
    const { id, html_url } = (await person.repos.get(repo)).data;
    github.calls.length = 0;
    await eventually(async () =>
      expect((await track(html_url)).body).toMatchObject({ githubRepoId: id, isHosted: true, syncState: 'synced' }),
    );

    await (await createTestUser(api)).activity.starRepoForAuthenticatedUser(repo);
    for (const [issue_number, state] of [
      [2, 'closed'],
      [3, 'closed'],
      [3, 'open'],
    ])
      await person.issues.update({ ...repo, issue_number, state });
    await person.repos.update({ ...repo, name: 'renamed' });
    await eventually(async () =>
      expect(await entries()).toMatchObject([{ fullName: `${repo.owner}/renamed`, currentStars: 2 }]),
    );
    fixture.clock.advance({ minutes: 24 * 60 });
    await fixture.get('momentum', SyncJob).run(new AbortController().signal);
    const series = (name) => person.api.all(`/api/v1/repositories/${id}/${name}`);
    await eventually(async () =>
      expect((await series('stars')).slice(-2)).toMatchObject([{ starCount: 2 }, { starCount: 2, dailyChange: 0 }]),
    );
    expect((await series('issues')).at(-1)).toMatchObject({ openCount: 1, closedCount: 2, velocity: 2 / 7 });
    expect((await person.api.post(`/api/v1/repositories/${id}/refresh`)).body.isStale).toBe(false);
    expect(github.calls).toEqual([]);
  });

  it.each(['name', 'imported id'])(
    'takes over history that was imported before it was tracked by its %s',
    async (by) => {
      const { person, track } = await watcher();
      const { full_name: name, id } = (await person.repos.get(await createRepo(person))).data;
      const date = new Date(fixture.clock.now() - 5 * 86_400_000).toISOString().slice(0, 10);
      const { body } = await api.post('/api/v1/star-metrics/import', `date,repo,stars\n${date},${name},7`);
      const importedId = body.firstRepositories[0].githubRepoId;
      await eventually(async () => expect((await track(by === 'name' ? name : importedId)).status).toBe(201));
      expect(await api.all(`/api/v1/repositories?repo=${name}`)).toMatchObject([{ githubRepoId: id }]);
      expect(await person.api.all(`/api/v1/repositories/${importedId}/stars`)).toMatchObject([
        { starCount: 7 },
        { starCount: 0 },
      ]);
    },
  );

  it("is never a mirror, so the name still leads to GitHub's repository and its stars", async () => {
    const { id, name } = github.addContentRepo({ name: 'mirrored/api' });
    await api.post('/api/v1/mirrors', { target: name });
    const records = recordTopic(fixture.host.bus, TOPICS.contentEvents, cleanup);
    await eventually(() => expect(records.some(({ value }) => value.includes(name))).toBe(true));
    expect(
      await waitUntilCaughtUp(fixture.host.bus, 'momentum', TOPICS.contentEvents, AbortSignal.timeout(TEST_TIMEOUT_MS)),
    ).toBe(0);
    expect((await (await watcher()).track(name)).body).toMatchObject({ githubRepoId: id, isHosted: false });
    await api.send('DELETE', `/api/v1/mirrors/${(await api.all('/api/v1/mirrors'))[0].id}`);
  });

  it.each(['turns private', 'is deleted'])('leaves it when it %s, for admins too', async (change) => {
    const { person, track, entries } = await watcher();
    const repo = await createRepo(person);
    const name = `${repo.owner}/${repo.repo}`;
    const { githubRepoId } = await eventually(async () => {
      const { status, body } = await track(name);
      expect(status).toBe(201);
      return body;
    });
    await (change === 'is deleted' ? person.repos.delete(repo) : person.repos.update({ ...repo, private: true }));
    await eventually(async () => expect(await entries()).toEqual([]));
    const answers = [
      await track(name),
      await track(githubRepoId),
      await api.get(`/api/v1/repositories/${githubRepoId}`),
    ];
    expect(answers.map(({ status }) => status)).toEqual([404, 404, 404]);
  });
});

describe("a radar's channels", () => {
  it('are notified of its releases and signals as configured, and other channels are not', async () => {
    const channel = async (name, events) => {
      const receiver = await FakeReceiver.start(cleanup);
      await api.post('/api/v1/channels', { kind: 'webhook', name, url: receiver.url, events });
      return () => receiver.messages.map(({ json }) => json.data.text.split('\n')[0]).sort();
    };
    const all = ['signals', 'releases', 'prereleases'];
    const [stable, everything, unattached] = [
      await channel('Stable', ['release']),
      await channel('All', all),
      await channel('Other', all),
    ];
    const { person, radar, track } = await watcher({ channels: ['stable'] });
    const listed = await person.api.all('/api/v1/channels');
    expect(listed.map(Object.keys)).toEqual(Array(3).fill(['id', 'name', 'kind', 'events']));
    expect(await person.api.send('PATCH', radar, { channels: ['Stabel'] })).toMatchObject({
      status: 400,
      body: { errors: [{ field: 'channels.0' }] },
    });
    expect((await person.api.send('PATCH', radar, { channels: ['stable', listed[0].id] })).body).toMatchObject({
      name: 'Mine',
      channels: [listed[2].id, listed[0].id],
    });
    const doomed = (await api.post('/api/v1/channels', { kind: 'webhook', name: 'Doomed', url: 'http://127.0.0.1:1' }))
      .body.id;
    const channels = [listed[2].id, listed[0].id, doomed];
    await person.api.send('PATCH', radar, { channels });
    await api.send('DELETE', `/api/v1/channels/${doomed}`);
    expect((await person.api.send('PATCH', radar, { channels })).body.channels).toEqual(channels.slice(0, 2));

    const repo = github.addRepo();
    await track(repo.name);
    const publishedAt = fixture.clock.now().toISOString();
    repo.releases.push({ id: 2, tag: 'v2-rc', publishedAt, isPrerelease: true }, { id: 1, tag: 'v1', publishedAt });
    repo.stars *= 2;
    fixture.clock.advance({ minutes: 24 * 60 });
    await fixture.get('momentum', SyncJob).run(new AbortController().signal);
    await eventually(() => {
      expect(everything()).toEqual(
        ['has a prerelease, v2-rc', 'is off to a fast start', 'is spiking', 'released v1'].map(
          (news) => `${repo.name} ${news}`,
        ),
      );
      expect(stable()).toEqual([`${repo.name} released v1`]);
    });
    expect(unattached()).toEqual([]);
  });

  async function addChannel(name, fields) {
    const receiver = await FakeReceiver.start(cleanup);
    const { body } = await api.post('/api/v1/channels', { kind: 'webhook', name, url: receiver.url, ...fields });
    return { id: body.id, texts: () => receiver.messages.map(({ json }) => json.data.text) };
  }

  it('get a warning that says what to change, if they would get nothing', async () => {
    await addChannel('Builds', { events: ['broke'] });
    await addChannel('Trends', { events: ['signal'], digest: { day: 'friday', time: '9:00' } });
    const { person, radar } = await watcher();
    const save = async (fields) => (await person.api.send('PATCH', radar, fields)).body.warnings;
    expect(await save({ channels: ['builds', 'trends'], digestChannels: ['builds', 'trends'] })).toEqual([
      expect.stringMatching(/^The channel Builds takes neither signals nor releases.* --events broke,signal,release$/),
      'The channel Builds has no weekly digest. Ask an admin to schedule one.',
    ]);
    expect(await save({ channels: ['trends'], digestChannels: [] })).toBeUndefined();
  });

  it("get only the radar's level of releases, and hear of its own newcomers", async () => {
    const events = ['signal', 'release'];
    const [picky, other] = [await addChannel('Picky', { events }), await addChannel('Bystander', { events })];
    const [steady, riser] = [900, 10].map((stars) => github.addRepo({ name: `scouted/has-${stars}`, stars }));
    const { person, radar, entries } = await watcher({
      channels: ['picky'],
      releaseLevel: 'minor',
      source: { owner: 'scouted', limit: 1 },
    });
    const bystander = await watcher({ channels: ['bystander'] });
    for (const { name } of [steady, riser]) await bystander.track(name);
    await eventually(async () =>
      expect(await entries()).toMatchObject([{ fullName: steady.name, syncState: 'synced' }]),
    );

    const publishedAt = fixture.clock.now().toISOString();
    steady.releases = ['v1.1.0', 'v1.0.1'].map((tag, index) => ({ id: index + 1, tag, publishedAt }));
    await person.api.post(`/api/v1/repositories/${steady.id}/refresh`);
    riser.stars = 30;
    fixture.clock.advance({ days: 1 });
    await person.api.post(`${radar}/refresh`);
    await eventually(() => {
      expect(picky.texts().sort()).toEqual([
        expect.stringContaining(`${riser.name} is new on the radar Mine\n\n+20 stars (+200%) in a day.`),
        expect.stringContaining('released v1.1.0'),
      ]);
      expect(other.texts().sort()).toEqual(
        ['v1.0.1', 'v1.1.0'].map((tag) => expect.stringContaining(`released ${tag}`)),
      );
    });
  });

  it("get the week's gains and releases of its public repositories in their digests", async () => {
    const [joined, other] = [await addChannel('Weekly'), await addChannel('Unjoined')];
    const radar = (await api.post('/api/v1/radars', { name: 'Scouting', digestChannels: ['weekly'] })).body.id;
    const daysAgo = (days) => new Date(fixture.clock.now() - days * 86_400_000).toISOString();
    const fields = {
      history: Object.fromEntries(Array.from({ length: 20 }, (_, days) => [daysAgo(days).slice(0, 10), 3])),
      releases: [
        { id: 2, tag: 'v2', publishedAt: daysAgo(3) },
        { id: 1, tag: 'v1', publishedAt: daysAgo(9) },
      ],
    };
    for (const repo of [
      github.addRepo({ ...fields, name: 'weekly/open' }),
      github.addRepo({ ...fields, isPrivate: true }),
    ])
      await api.post(`/api/v1/radars/${radar}/repos`, { repo: repo.id });

    expect((await api.get(`/api/v1/channels/${other.id}/digest`)).body.radars).toBeUndefined();
    await api.post(`/api/v1/channels/${joined.id}/digest`);
    await eventually(() =>
      expect(joined.texts()).toEqual([
        expect.stringContaining('Radar Scouting:\n• weekly/open: +21 stars, to 1,000\n• weekly/open released v2\n\n'),
      ]),
    );
  });
});
