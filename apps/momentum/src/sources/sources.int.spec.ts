import { Cleanup, uniqueName } from '@crowsnest/testing';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { MomentumFixture } from '../testing/momentum-fixture';

const cleanup = new Cleanup();
let fixture, github, me, owner;
beforeAll(async () => {
  const limits = {
    CROWSNEST_REPOS_PER_RADAR: '3',
    CROWSNEST_REPOS_PER_USER: '5',
    CROWSNEST_CANDIDATES_PER_RADAR: '120',
  };
  ({ github } = fixture = await MomentumFixture.start(cleanup, limits));
});
beforeEach(async () => {
  me = await fixture.createRadarOwner();
  owner = uniqueName('owner');
});
afterEach(async () => {
  for (const { id } of await me.api.all('/api/v1/radars')) await me.api.send('DELETE', `/api/v1/radars/${id}`);
  Object.assign(github, { outage: undefined, searchTimesOutAfter: undefined, hourlyLimit: 5_000 });
  github.repos.forEach((repo) => (repo.topics = []));
  fixture.clock.advance({ days: 1 });
  expect(github.schemaErrors).toEqual([]);
});
afterAll(() => cleanup.run());

/** It gained `usual` stars a day for five weeks, and `recent` a day in the last one. */
const add = (name, recent, { usual = 1, ...fields } = {}) =>
  github.addRepo({
    name: `${owner}/${name}`,
    topics: [owner],
    history: fixture.history(Array(35).fill(usual), Array(7).fill(recent)),
    ...fields,
  });
const addMany = (...gains) => gains.map((gain) => add(`gains-${gain}`, gain));
const names = async (radar = me.radar) => (await me.api.all(`${radar}/repos`)).map(({ name }) => name);
const status = async () => (await me.api.get(me.radar)).body.sourceStatus;
const newcomers = async ({ id }) =>
  (await fixture.listAnnounced(id)).filter(({ activity }) => activity.type === 'newcomer');

async function setSource(source) {
  const { body } = await me.api.send('PATCH', me.radar, { source });
  await fixture.fillRadars();
  return body;
}

function nextDay() {
  fixture.clock.advance({ days: 1 });
  return fixture.fillRadars();
}

describe('a source', () => {
  it("fills a new radar at once with an owner's public repositories that gain the most against their own past", async () => {
    const [, best] = addMany(5, 40, 20, 10);
    add('giant', 400, { usual: 400, stars: 100_000 });
    add('secret', 90, { isPrivate: true });
    github.calls.length = 0;
    const { status: code, body } = await me.api.post('/api/v1/radars', {
      name: 'Auto',
      source: { owner: `https://github.com/${owner}/` },
    });
    expect([code, body]).toMatchObject([
      201,
      {
        source: { owner },
        repoCount: 3,
        pinnedCount: 0,
        sourceStatus: { state: 'ok', candidateCount: 5, unreadCount: 0 },
      },
    ]);
    await fixture.sync();
    expect(await me.api.all(`/api/v1/radars/${body.id}/repos`, 1)).toMatchObject([
      {
        name: 'gains-40',
        isPinned: false,
        weeklyChange: 280,
        reason: '+280 stars (+39%) in 7 days, against +7 in a usual week.',
      },
      { name: 'gains-20', syncState: 'synced', recentStars: expect.not.arrayContaining([null]) },
      { name: 'gains-10' },
    ]);
    // One list, five histories, and one query for the entries.
    expect(github.calls).toHaveLength(7);
    expect([await me.api.all(`/api/v1/repositories?search=${owner}`), await newcomers(best)]).toMatchObject([
      { length: 3 },
      [],
    ]);
  });

  it("can be a user, someone's stars, or a search with an age", async () => {
    const [first, second] = addMany(10, 20);
    add('young', 1, { createdAt: `${fixture.date(-20)}T00:00:00Z` });
    github.addUser({ login: owner, starred: [first, second] });
    await setSource({ owner, limit: 1 });
    expect(await names()).toEqual(['gains-20']);
    await setSource({ search: `topic:${owner} age:<30d` });
    expect(await names()).toEqual(['young']);

    expect((await setSource({ starredBy: '@me' })).errors).toMatchObject([{ field: 'source.starredBy' }]);
    await me.api.post('/api/v1/starred/sync', { login: owner });
    expect((await setSource({ starredBy: '@me' })).source).toEqual({ starredBy: owner });
    expect(await names()).toEqual(['gains-20', 'gains-10']);

    await setSource(null);
    expect(await me.api.all(`${me.radar}/repos`)).toMatchObject(Array(2).fill({ isPinned: true, reason: null }));
  });

  it.each([[{}], [{ owner: 'a', search: 'b' }], [{ owner: 'a/b' }], [{ search: ' ' }], [{ search: 'age:young' }]])(
    '%j is refused',
    async (source) => {
      expect((await me.api.send('PATCH', me.radar, { source })).status).toBe(400);
    },
  );

  it('announces a newcomer once, and only to its own radar', async () => {
    const [quiet, ...others] = addMany(0, 10, 11, 12);
    const bystander = await fixture.createRadarOwner();
    await bystander.track(quiet.id);
    await setSource({ owner });
    const boost = (repos, stars) => {
      for (const repo of repos) repo.stars += stars;
      return nextDay();
    };
    await boost([quiet], 40);
    expect(await names()).toEqual(['gains-0', 'gains-12', 'gains-11']);
    await boost(others, 100);
    expect(await names()).not.toContain('gains-0');
    await boost([quiet], 900);
    expect((await names())[0]).toBe('gains-0');

    expect(await newcomers(quiet)).toMatchObject([
      { activity: { radar: { name: 'Mine' }, reason: expect.stringContaining('+40 stars') } },
    ]);
    expect(await newcomers(others[0])).toEqual([]);
    const listTypes = async ({ api }) => (await api.all('/api/v1/activity')).map(({ type }) => type);
    expect(await listTypes(me)).toContain('newcomer');
    expect(await listTypes(bystander)).not.toContain('newcomer');
    await bystander.api.send('DELETE', bystander.radar);
  });

  it('ranks by stars on a server without history, and by its own counts from the second day', async () => {
    const [small] = [100, 200, 300, 400].map((stars) => add(`has-${stars}`, 0, { stars, history: undefined }));
    await setSource({ owner });
    expect(await names()).toEqual(['has-400', 'has-300', 'has-200']);
    small.stars += 9;
    github.calls.length = 0;
    await nextDay();
    expect((await me.api.all(`${me.radar}/repos`))[0]).toMatchObject({
      name: 'has-100',
      reason: '+9 stars (+9.0%) in a day.',
    });
    expect(github.calls.filter((call) => call.endsWith('/history'))).toEqual([
      `404 /repos/${small.name}/stargazers/history`,
    ]);
  });

  it('reads histories within a share of the rate limit, and says how many are left', async () => {
    github.hourlyLimit = 20;
    addMany(...Array.from({ length: 14 }, (_, index) => index + 1));
    await setSource({ owner });
    const { unreadCount } = await status();
    expect([unreadCount > 0, (await names()).length]).toEqual([true, 3]);
    for (let hour = 0; hour < 2; hour++) {
      fixture.clock.advance({ hours: 1 });
      await fixture.fillRadars();
    }
    expect([(await status()).unreadCount, await names()]).toEqual([0, ['gains-14', 'gains-13', 'gains-12']]);
    expect(await newcomers([...github.repos.values()].at(-1))).toEqual([]);
  });

  it('gives the same gain in its reason as in its weekly change, for a repository that was tracked before', async () => {
    fixture.clock.advance({ hours: 25 - fixture.clock.now().getUTCHours() });
    const [repo] = addMany(30);
    await me.track(repo.id);
    await setSource({ owner });
    fixture.clock.advance({ hours: 11 });
    expect(await me.api.all(`${me.radar}/repos`)).toMatchObject([
      { weeklyChange: 210, reason: expect.stringMatching(/^\+210 stars/) },
    ]);
  });

  it('counts all stars of a repository that is only days old as its gain', async () => {
    addMany(10, 20, 30);
    add('today', 0, { stars: 900, createdAt: `${fixture.date()}T01:00:00Z`, history: fixture.history(900) });
    add('yesterday', 0, { stars: 505, createdAt: `${fixture.date(-1)}T01:00:00Z`, history: fixture.history(500, 5) });
    await setSource({ owner });
    expect(await me.api.all(`${me.radar}/repos`)).toMatchObject([
      { name: 'today', reason: '+900 stars in a day.' },
      { name: 'yesterday', reason: '+505 stars in 2 days.' },
      { name: 'gains-30' },
    ]);
  });

  it('announces nothing of its first filling, even if the first search is incomplete', async () => {
    const repos = addMany(10, 20, 30);
    github.searchTimesOutAfter = 1;
    await setSource({ search: `topic:${owner}` });
    github.searchTimesOutAfter = undefined;
    fixture.clock.advance({ minutes: 1 });
    await fixture.fillRadars();
    expect([(await names()).length, await Promise.all(repos.map(newcomers))]).toEqual([3, [[], [], []]]);
  });

  it('does not bring a repository back into a chart after GitHub has stopped showing it', async () => {
    const [second, best] = addMany(10, 20);
    const { url } = (await me.api.post('/api/v1/charts', { repos: [second.name] })).body;
    await setSource({ owner, limit: 1 });
    second.failure = 404;
    await me.api.post(`/api/v1/repositories/${second.id}/refresh`);
    await me.api.send('DELETE', `${me.radar}/repos/${best.id}`);
    const chart = await fetch(me.api.url + new URL(url).pathname);
    expect(await chart.text()).toContain('No public repository to show');
  });

  it('drops a repository that turns private', async () => {
    const [repo] = addMany(30, 20);
    await setSource({ owner });
    repo.isPrivate = true;
    await nextDay();
    expect(await names()).toEqual(['gains-20']);
  });
});

it('a chosen entry gets daily counts for the whole retention, even if that is longer than a candidate has them', async () => {
  const longer = await MomentumFixture.start(cleanup, { CROWSNEST_METRIC_RETENTION_DAYS: '150' });
  const { id } = longer.github.addRepo({ name: 'acme/old', history: longer.history(Array(200).fill(1)) });
  await longer.admin.post('/api/v1/radars', { name: 'Auto', source: { owner: 'acme' } });
  await longer.fillRadars();
  expect(await longer.admin.all(`/api/v1/repositories/${id}/stars`)).toHaveLength(151);
});

describe("a radar's owner", () => {
  it('pins and hides entries, and the source fills what is left', async () => {
    const [last, , , best] = addMany(1, 10, 20, 30);
    await setSource({ owner });
    const send = async (method, path, body) => {
      expect((await me.api.send(method, me.radar + path, body)).status).toBeLessThan(300);
      return names();
    };
    expect(await send('DELETE', `/repos/${best.id}`)).toEqual(['gains-20', 'gains-10', 'gains-1']);
    expect(await me.api.all(`${me.radar}/hidden`)).toMatchObject([{ githubRepoId: best.id, fullName: best.name }]);
    await nextDay();
    await send('PATCH', `/repos/${last.id}`, { isPinned: true });
    expect(await send('DELETE', `/hidden/${best.id}`)).toEqual(['gains-30', 'gains-20', 'gains-1']);
    expect(await send('PATCH', `/repos/${last.id}`, { isPinned: false })).toEqual(['gains-30', 'gains-20', 'gains-10']);

    await send('POST', '/repos', { repo: best.name });
    expect(await send('POST', '/repos', { repo: github.addRepo({ name: 'other/mine' }).name })).toEqual([
      'gains-30',
      'gains-20',
      'mine',
    ]);
    expect([(await me.api.get(me.radar)).body.pinnedCount, (await me.track(best.name)).status]).toEqual([2, 409]);
  });

  it('never has more repositories than the limit, even if sources fill at once', async () => {
    const sources = [0, 1, 2].map(() => {
      owner = uniqueName('owner');
      addMany(1, 2, 3);
      return { owner };
    });
    await Promise.all(sources.map((source) => me.api.post('/api/v1/radars', { name: source.owner, source })));
    const count = async () => (await me.api.get('/api/v1/radars/limits')).body.trackedRepos;
    expect(await count()).toBe(5);
    expect((await me.track(github.addRepo().id)).status).toBe(201);
    await nextDay();
    expect([await count(), (await names()).length]).toEqual([5, 1]);
  });

  it('cannot unpin or refresh without a source', async () => {
    const { id } = github.addRepo();
    await me.track(id);
    const answers = [
      await me.api.send('PATCH', `${me.radar}/repos/${id}`, { isPinned: false }),
      await me.api.post(`${me.radar}/refresh`),
    ];
    expect(answers.map(({ body }) => body.code)).toEqual(['no-source', 'no-source']);
    expect(await me.api.all(`${me.radar}/repos`)).toMatchObject([{ isPinned: true }]);
  });
});

describe('a radar keeps its entries, and says why', () => {
  const ENTRIES = ['gains-30', 'gains-20', 'gains-10'];
  let repos;
  beforeEach(async () => {
    repos = addMany(1, 10, 20, 30);
    await setSource({ search: `topic:${owner}` });
  });

  it('if GitHub refuses the search, or does not know the owner', async () => {
    expect((await setSource({ search: 'a OR b OR c OR d OR e OR f OR g' })).sourceStatus).toMatchObject({
      state: 'failed',
      message: expect.stringContaining('More than five AND / OR / NOT operators'),
    });
    expect((await setSource({ owner: 'nobody' })).sourceStatus.message).toContain(
      'no user or organization named nobody',
    );
    expect(await names()).toEqual(ENTRIES);
  });

  it('while GitHub is rate limiting', async () => {
    github.outage = 'secondary';
    await nextDay();
    expect([await status(), await names()]).toMatchObject([
      { state: 'failed', message: expect.stringContaining('rate limit') },
      ENTRIES,
    ]);
    github.outage = undefined;
    fixture.clock.advance({ minutes: 3 });
    await fixture.fillRadars();
    expect((await status()).state).toBe('ok');
  });

  it('while the results are incomplete', async () => {
    github.searchTimesOutAfter = 1;
    repos[0].stars += 500;
    await nextDay();
    expect([(await status()).state, await names()]).toEqual(['incomplete', ENTRIES]);
    github.searchTimesOutAfter = undefined;
    fixture.clock.advance({ minutes: 1 });
    await fixture.fillRadars();
    expect([(await status()).state, await names()]).toEqual(['ok', ['gains-1', 'gains-30', 'gains-20']]);
  });

  it('if the results are cut off before them', async () => {
    for (let index = 0; index < 120; index++) add(`large-${index}`, 0, { stars: 9_000, history: undefined });
    await nextDay();
    expect(await status()).toMatchObject({
      state: 'cutOff',
      candidateCount: 120,
      message: expect.stringContaining('Narrow the search'),
    });
    expect(await names()).toEqual(ENTRIES);
  });
});
