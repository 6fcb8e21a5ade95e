import { Cleanup, eventually } from '@crowsnest/testing';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { MomentumFixture } from '../testing/momentum-fixture';

describe.each([
  ['with a token', {}],
  ['with no token', { GITHUB_TOKEN: '' }],
])('%s', (_, settings) => {
  const hasToken = !('GITHUB_TOKEN' in settings);
  const cleanup = new Cleanup();
  let fixture, github, me;
  beforeAll(async () => {
    ({ github } = fixture = await MomentumFixture.start(cleanup, settings));
  });
  beforeEach(async () => void (me = await fixture.createRadarOwner()));
  afterEach(async () => {
    Object.assign(github, { outage: undefined, maxNodes: 100, maxResolvedNodes: 100 });
    fixture.clock.advance({ hours: 24 });
    await me.api.send('DELETE', me.radar);
    expect(github.schemaErrors).toEqual([]);
  });
  afterAll(() => cleanup.run());

  const itWithToken = hasToken ? it : () => undefined;
  const hoursAgo = (hours) => new Date(fixture.clock.now().getTime() - hours * 3_600_000).toISOString();
  const series = ({ id }, name = 'stars') => me.api.all(`/api/v1/repositories/${id}/${name}`);
  const counts = async (repo) => (await series(repo)).map(({ starCount }) => starCount);
  const listed = async ({ id }) =>
    (await me.api.all(`${me.radar}/repos`)).find(({ githubRepoId }) => githubRepoId === id);
  const activity = async () =>
    (await me.api.all('/api/v1/activity', 2)).map(
      ({ type, occurredAt, release }) => `${type} ${release?.tagName ?? occurredAt.slice(0, 10)}`,
    );

  async function tracked(fields) {
    const repo = github.addRepo(fields);
    await me.track(repo.id);
    await eventually(async () => expect((await listed(repo)).syncState).not.toBe('syncing'));
    return repo;
  }

  const announced = async ({ id }) =>
    (await fixture.listAnnounced(id)).map(({ activity }) => activity.release?.tagName ?? activity.type);

  it('takes one snapshot a UTC day, and keeps history across a rename, separately from the next owner of the name', async () => {
    const repo = await tracked({ name: 'acme/first' });
    Object.assign(repo, { stars: 1_010, name: 'moved/second' });
    github.addRepo({ name: 'acme/first', stars: 5 });
    await fixture.sync();
    await fixture.syncNextDay();
    repo.stars = 1_020;
    await fixture.sync();
    expect(await series(repo)).toMatchObject([
      { starCount: 1_000 },
      { recordedAt: `${fixture.date()}T00:00:00.000Z`, starCount: 1_010, dailyChange: 10, growthRate: 1 },
    ]);
    expect(await listed(repo)).toMatchObject({ fullName: 'moved/second', currentStars: 1_010 });
    expect(await me.api.all('/api/v1/repositories?repo=acme/first')).toEqual([]);
  });

  it('counts issues without pull requests, and velocity by when they closed, through every page', async () => {
    const issues = [
      ...Array(3).fill({ createdAt: hoursAgo(50) }),
      ...Array(2).fill({ createdAt: hoursAgo(50), isPull: true }),
      ...Array(105).fill({ createdAt: hoursAgo(30), closedAt: hoursAgo(20) }),
      { createdAt: hoursAgo(900), closedAt: hoursAgo(1), isPull: true },
      { createdAt: hoursAgo(900), closedAt: hoursAgo(800), updatedAt: hoursAgo(1) },
    ];
    expect(await series(await tracked({ issues }), 'issues')).toMatchObject([
      { openCount: 3, closedCount: 106, totalCount: 109, velocity: 15, avgCloseTime: 10 },
    ]);
  });

  it('syncs a repository whose issues are turned off', async () => {
    expect((await listed(await tracked({ areIssuesOff: true }))).syncState).toBe('synced');
  });

  it('syncs a repository whose pull requests are turned off', async () => {
    const repo = await tracked({ arePullsOff: true, issues: [{ createdAt: hoursAgo(5) }] });
    expect([(await listed(repo)).syncState, await series(repo, 'issues')]).toMatchObject([
      'synced',
      [{ openCount: 1 }],
    ]);
  });

  it('notifies once of a prerelease that is edited into a release, however often it changes back', async () => {
    const release = { id: 1, tag: 'v2.0.0', publishedAt: hoursAgo(500), isPrerelease: true };
    const repo = await tracked({ releases: [release] });
    for (const isPrerelease of [false, true, false]) {
      release.isPrerelease = isPrerelease;
      await fixture.syncNextDay();
    }
    expect(await fixture.listAnnounced(repo.id)).toMatchObject([
      { activity: { occurredAt: hoursAgo(48), release: { isPrerelease: false }, releaseLevel: 'major' } },
    ]);
    expect(await activity()).toEqual(['release v2.0.0']);
  });

  it('keeps one row for a tag that is made again, and notifies once as a prerelease and once as a release', async () => {
    const repo = await tracked();
    for (const [index, isPrerelease] of [true, true, false, false, false].entries()) {
      repo.releases = [{ id: index + 1, tag: 'v1.0.0', publishedAt: hoursAgo(0), isPrerelease }];
      await fixture.syncNextDay();
    }
    expect((await fixture.listAnnounced(repo.id)).map(({ activity }) => activity.release.isPrerelease)).toEqual([
      true,
      false,
    ]);
    expect([await activity(), await series(repo, 'releases')]).toMatchObject([['release v1.0.0'], [{ githubId: 5 }]]);
  });

  it('notifies of each release once, except for drafts and the first sync', async () => {
    const draft = { id: 3, tag: 'core@2.0.0-rc.1', isPrerelease: true, body: 'Notes\u0000' };
    const repo = await tracked({
      releases: [
        draft,
        { id: 1, tag: 'nightly', publishedAt: hoursAgo(5) },
        { id: 2, tag: 'v1.0.0', publishedAt: hoursAgo(9) },
      ],
    });
    expect(await series(repo, 'releases')).toMatchObject([{ version: '1.0.0', name: null }, { version: 'nightly' }]);

    draft.publishedAt = hoursAgo(2);
    repo.releases[1] = { id: 4, tag: 'nightly-2', publishedAt: hoursAgo(1) };
    await fixture.syncNextDay();
    github.calls.length = 0;
    await fixture.syncNextDay();
    expect(github.calls.filter((call) => call.endsWith('/releases'))).toEqual(
      hasToken ? [] : [`304 /repos/${repo.name}/releases`],
    );
    expect(await activity()).toEqual(['release nightly-2', 'release core@2.0.0-rc.1']);
    expect(await announced(repo)).toEqual(['core@2.0.0-rc.1', 'nightly-2']);
    expect((await series(repo, 'releases'))[2]).toMatchObject({
      version: '2.0.0-rc.1',
      isPrerelease: true,
      body: 'Notes',
    });
  });

  it('fills in the past and missed days, whose signals count and show, but notify nobody', async () => {
    const history = { [fixture.date(-12)]: 500, [fixture.date()]: 7 };
    const repo = await tracked({ history, createdAt: `${fixture.date(-30)}T08:00:00Z` });
    const past = await series(repo);
    expect([
      past.length,
      past.filter(({ isBackfilled }) => isBackfilled).length,
      past[0].starCount,
      past.at(-2).starCount,
    ]).toEqual([31, 30, 493, 993]);
    const spikeDay = fixture.date(-12);

    history[fixture.date(1)] = 2;
    history[fixture.date(3)] = 98;
    repo.stars += 100;
    fixture.clock.advance({ days: 2 });
    await fixture.syncNextDay();
    expect((await counts(repo)).slice(-4)).toEqual([1_000, 1_000, 1_002, 1_100]);
    expect((await activity()).sort()).toEqual(
      [`breakout ${spikeDay}`, `breakout ${fixture.date()}`, `spike ${spikeDay}`].sort(),
    );
    expect(await announced(repo)).toEqual(['breakout']);
  });

  it('keeps the history of a missing or blocked repository, and syncs the others', async () => {
    const [gone, blocked, healthy] = [await tracked(), await tracked(), await tracked()];
    [gone.failure, blocked.failure] = [404, 451];
    await fixture.syncNextDay();
    expect([await counts(gone), await counts(blocked), await counts(healthy)]).toEqual([
      [1_000],
      [1_000],
      [1_000, 1_000],
    ]);
    expect([await listed(gone), await listed(blocked)]).toMatchObject([
      { syncState: 'failed', syncError: expect.stringContaining('404'), currentStars: 1_000 },
      { syncState: 'failed', syncError: expect.stringContaining('451: Repository access blocked (dmca)') },
    ]);
    expect((await me.api.get(`/api/v1/repositories/${gone.id}`)).body).toMatchObject({
      isStale: true,
      syncState: 'failed',
    });
  });

  it.each([['spent', 'RATE_LIMITED', 30], ...(hasToken ? [['spent', 'RATE_LIMIT', 30]] : []), ['secondary', '', 2]])(
    'is silent until a %s limit lifts (%s), and then carries on',
    async (outage, limitError, minutes) => {
      const repo = await tracked();
      Object.assign(github, { outage, limitError });
      await fixture.syncNextDay();
      expect(await listed(repo)).toMatchObject({
        syncState: 'failed',
        syncError: expect.stringContaining('rate limit'),
      });

      github.outage = undefined;
      github.calls.length = 0;
      fixture.clock.advance({ minutes: minutes - 1 });
      await fixture.sync();
      expect([(await me.api.post(`/api/v1/repositories/${repo.id}/refresh`)).status, github.calls]).toEqual([503, []]);
      fixture.clock.advance({ minutes: 2 });
      await fixture.sync();
      expect([await counts(repo), (await listed(repo)).syncState]).toEqual([[1_000, 1_000], 'synced']);
    },
  );

  it('caches for an hour, revalidates by ETag, refreshes on demand, and serves stale for 7 days', async () => {
    const repo = await tracked();
    const get = async (time = {}) => {
      fixture.clock.advance(time);
      github.calls.length = 0;
      return (await me.api.get(`/api/v1/repositories/${repo.id}`)).body;
    };
    repo.stars = 1_001;
    expect([await get({ minutes: 59 }), github.calls]).toMatchObject([
      { currentStars: 1_000, isStale: false, ageSeconds: 3_540 },
      [],
    ]);
    expect(await get({ minutes: 1 })).toMatchObject({ currentStars: 1_001, ageSeconds: 0 });
    expect([await get({ hours: 1 }), github.calls]).toMatchObject([
      { ageSeconds: 0 },
      [`304 /repositories/${repo.id}`],
    ]);
    repo.stars = 1_002;
    expect((await me.api.post(`/api/v1/repositories/${repo.id}/refresh`)).body.currentStars).toBe(1_002);

    github.outage = 'down';
    expect(await get({ days: 7 })).toMatchObject({ currentStars: 1_002, isStale: true, ageSeconds: 7 * 86_400 });
    expect(await get({ hours: 1 })).toMatchObject({ status: 503, code: 'github-unavailable' });
  });

  itWithToken('holds a glitch as a gap, and accepts the third', async () => {
    const repo = await tracked();
    const seen = [];
    for (const stars of [0, 1_004, 10, 10, 10]) {
      repo.stars = stars;
      await fixture.syncNextDay();
      seen.push((await listed(repo)).currentStars);
    }
    expect([seen, await counts(repo)]).toEqual([
      [1_000, 1_004, 1_004, 1_004, 10],
      [1_000, 1_004, 10],
    ]);
  });

  itWithToken(
    'takes the good slots of an answer with errors, tries a null again, and halves a query that times out',
    async () => {
      const repos = [];
      for (let count = 0; count < 5; count++) repos.push(await tracked());
      repos[0].failure = 'null';
      github.maxNodes = 2;
      await fixture.syncNextDay();
      expect(await Promise.all(repos.map(async (repo) => (await counts(repo)).length))).toEqual([1, 2, 2, 2, 2]);
      repos[0].failure = undefined;
      fixture.clock.advance({ minutes: 1 });
      await fixture.sync();
      expect(await counts(repos[0])).toEqual([1_000, 1_000]);
    },
  );

  itWithToken("halves a query that exceeds GitHub's resource limits", async () => {
    const repos = [];
    for (let count = 0; count < 4; count++) repos.push(await tracked());
    github.maxResolvedNodes = 2;
    github.calls.length = 0;
    await fixture.syncNextDay();
    expect(github.calls).toEqual(Array(3).fill('200 /graphql'));
    expect(await Promise.all(repos.map(counts))).toEqual(Array(4).fill([1_000, 1_000]));
  });

  itWithToken('shows a signal for as long as it fires, with the release before it, and notifies once', async () => {
    const repo = await tracked();
    repo.releases.push({ id: 1, tag: 'v2', publishedAt: hoursAgo(-1) });
    for (let day = 0; day < 12; day++) {
      repo.stars *= 2;
      await fixture.syncNextDay();
    }
    expect(await listed(repo)).toMatchObject({
      signals: expect.arrayContaining(['spike']),
      precedingRelease: { tagName: 'v2' },
    });
    const spikes = (await fixture.listAnnounced(repo.id)).filter(({ activity }) => activity.type === 'spike');
    expect(spikes).toMatchObject([{ activity: { precedingRelease: { tagName: 'v2' } } }]);

    for (let day = 0; day < 7; day++) await fixture.syncNextDay();
    expect(await listed(repo)).toMatchObject({ signals: [], precedingRelease: null });
  });

  itWithToken('lets no glitch into the missed days, or over the snapshot of today', async () => {
    const repo = await tracked({ history: {}, createdAt: fixture.clock.now().toISOString() });
    repo.stars = 0;
    await me.api.post(`/api/v1/repositories/${repo.id}/refresh`);
    fixture.clock.advance({ days: 2 });
    await fixture.syncNextDay();
    expect([await counts(repo), (await listed(repo)).currentStars, await announced(repo)]).toEqual([
      [1_000],
      1_000,
      [],
    ]);
  });

  itWithToken(
    'announces a signal that an import already had, and not again in the week after a refresh undid it',
    async () => {
      const repo = await tracked();
      await fixture.admin.post('/api/v1/star-metrics/import', `date,repo,stars\n${fixture.date(1)},${repo.name},1100`);
      expect([(await listed(repo)).currentStars, await announced(repo)]).toEqual([1_000, []]);
      repo.stars = 1_100;
      await fixture.syncNextDay();
      expect(await announced(repo)).toEqual(['coldStart']);
      repo.stars = 1_020;
      await me.api.post(`/api/v1/repositories/${repo.id}/refresh`);
      repo.stars = 1_200;
      await fixture.syncNextDay();
      expect(await announced(repo)).toEqual(['coldStart']);
    },
  );

  itWithToken('does not announce what was released while nobody tracked it', async () => {
    const repo = await tracked();
    await me.api.send('DELETE', `${me.radar}/repos/${repo.id}`);
    repo.releases.push({ id: 1, tag: 'v1', publishedAt: hoursAgo(-1) });
    fixture.clock.advance({ days: 9 });
    await me.track(repo.id);
    expect([(await series(repo, 'releases')).length, await announced(repo)]).toEqual([1, []]);
  });

  itWithToken('syncs the others of a batch in which some always time out', async () => {
    const repos = [];
    for (let count = 0; count < 6; count++) repos.push(await tracked());
    for (const repo of repos.slice(0, 4)) repo.isSlow = true;
    await fixture.syncNextDay();
    expect(await Promise.all(repos.map(async (repo) => (await counts(repo)).length))).toEqual([1, 1, 1, 1, 2, 2]);
  });

  itWithToken('runs once among racing jobs, and takes over what a dead replica had claimed', async () => {
    const [repo, claimed] = [await tracked(), await tracked()];
    fixture.clock.advance({ days: 1 });
    const until = new Date(fixture.clock.now().getTime() + 5 * 60_000);
    await fixture.query(
      "UPDATE repositories SET sync_state = 'syncing', next_sync_at = $2 WHERE github_id = $1",
      claimed.id,
      until,
    );
    github.calls.length = 0;
    await Promise.all([fixture.sync(), fixture.sync(), fixture.sync()]);
    expect([github.calls, await counts(repo), await counts(claimed)]).toEqual([
      ['200 /graphql'],
      [1_000, 1_000],
      [1_000],
    ]);
    fixture.clock.advance({ minutes: 5 });
    await fixture.sync();
    expect(await counts(claimed)).toEqual([1_000, 1_000]);
  });
});
