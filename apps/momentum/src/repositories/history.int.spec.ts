import { Cleanup } from '@crowsnest/testing';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { RetentionJob } from '../retention/retention.job';
import { MomentumFixture } from '../testing/momentum-fixture';

const cleanup = new Cleanup();
let fixture, github, me;
beforeAll(async () => void ({ github } = fixture = await MomentumFixture.start(cleanup)));
beforeEach(async () => void (me = await fixture.createRadarOwner()));
afterEach(async () => {
  await me.api.send('DELETE', me.radar);
  github.hourlyLimit = 5_000;
  fixture.clock.advance({ days: 1 });
  expect(github.schemaErrors).toEqual([]);
});
afterAll(() => cleanup.run());

const rising = (days, gain, start = 1_000) => Array.from({ length: days }, (_, day) => start + gain * day);
const at = (days) => `${fixture.date(days)}T00:00:00.000Z`;
const get = async ({ id }) => (await me.api.get(`/api/v1/repositories/${id}`)).body;
const listWeeks = (id) => me.api.all(`/api/v1/repositories/${id}/weekly-stars`);
const listTypes = async ({ id }) => (await fixture.listAnnounced(id)).map(({ activity }) => activity.type);

async function track(fields) {
  const repo = github.addRepo(fields);
  await me.track(repo.id);
  await fixture.backfill();
  return repo;
}

describe('a weekly gain', () => {
  it("has a date, and an old one comes after all of this week's", async () => {
    const dropped = await track({ name: 'dated/dropped', stars: 9_000, history: fixture.history(Array(9).fill(400)) });
    await me.api.send('DELETE', `${me.radar}/repos/${dropped.id}`);
    fixture.clock.advance({ days: 20 });
    await fixture.importCounts('dated/old', rising(9, 500), 60);
    await fixture.importCounts('dated/slow', rising(9, 1), 1);
    await fixture.importCounts('dated/falling', rising(9, -1), 3);
    expect(await me.api.all('/api/v1/repositories?search=dated&sort=weeklyChange', 1)).toMatchObject([
      { fullName: 'dated/slow', isReadingCurrent: true },
      { fullName: 'dated/falling', isReadingCurrent: true },
      { fullName: 'dated/old', weeklyChange: 3_500, lastReadingAt: at(-60), isReadingCurrent: false },
      { fullName: 'dated/dropped', weeklyChange: 2_800 },
    ]);
    expect(await get(dropped)).toMatchObject({ ageSeconds: 0, lastReadingAt: at(-20), isReadingCurrent: false });
  });
});

describe('my own repositories', () => {
  it("are those on my radars and imported ones, and not those on other people's", async () => {
    const other = await fixture.createRadarOwner();
    await fixture.importCounts('scoped/merged', [5]);
    await fixture.importCounts('scoped/imported', [5]);
    for (const name of ['scoped/theirs', 'scoped/merged']) await other.track(github.addRepo({ name }).id);
    await track({ name: 'scoped/mine' });
    const list = async () =>
      (await me.api.all('/api/v1/repositories?search=scoped&scope=mine')).map(({ name }) => name);
    expect(await list()).toEqual(['imported', 'merged', 'mine']);
    await other.api.send('DELETE', other.radar);
    expect(await list()).toEqual(['imported', 'merged', 'mine']);
  });
});

describe('the lifetime history', () => {
  const WEEKS = 100;
  const old = () => ({
    stars: 7 * WEEKS,
    createdAt: at(1 - 7 * WEEKS),
    history: fixture.history(Array(7 * WEEKS).fill(1)),
  });
  /** With one star a day, the count at the end of a day is the age in days. */
  function expectWholeLife(weeks, { createdAt }) {
    const backfilled = weeks.filter(({ isBackfilled }) => isBackfilled);
    const ages = backfilled.map(({ recordedAt }) => 1 + (Date.parse(recordedAt) - Date.parse(createdAt)) / 86_400_000);
    expect(backfilled.map(({ starCount }) => starCount)).toEqual(ages);
    expect(ages[0]).toBeLessThanOrEqual(7);
    expect(ages.map((age) => age - ages[0])).toEqual(rising(ages.length, 7, 0));
    expect(ages.length).toBeGreaterThanOrEqual(WEEKS - 1);
  }

  it('goes back to the creation, gains a point each week, and outlives the daily metrics', async () => {
    const repo = await track(old());
    const before = await listWeeks(repo.id);
    expectWholeLife(before, repo);
    expect(before.at(-1)).toEqual({ recordedAt: at(0), starCount: 700, isBackfilled: false });

    github.calls.length = 0;
    for (let day = 0; day < 7; day++) await fixture.syncNextDay();
    await fixture.backfill();
    expect(github.calls).toEqual(Array(7).fill('200 /graphql'));
    fixture.clock.advance({ days: 100 });
    await fixture.service.runJob(RetentionJob);
    expect(await me.api.all(`/api/v1/repositories/${repo.id}/stars`)).toEqual([]);
    expect(await listWeeks(repo.id)).toHaveLength(before.length + 1);
  });

  it('is read within a share of the rate limit, and goes on where it stopped', async () => {
    github.hourlyLimit = 10;
    const repo = await track(old());
    const first = await listWeeks(repo.id);
    expect(first.length).toBeLessThan(WEEKS - 1);
    fixture.clock.advance({ hours: 1 });
    await fixture.backfill();
    expectWholeLife(await listWeeks(repo.id), repo);
  });

  it('takes imported rows that are too old for daily metrics, without glitches, and keeps them when the name is tracked', async () => {
    const counts = rising(21, 10).with(9, 0).with(10, 0);
    const { body } = await fixture.importCounts('ancient/repo', counts, 400);
    expect(body).toMatchObject({
      rows: 0,
      skipped: 21,
      repositories: 1,
      message: expect.stringContaining('kept one a week'),
    });
    const [{ githubRepoId: importedId }] = body.firstRepositories;
    expect(await get({ id: importedId })).toMatchObject({ currentStars: 1_200, lastReadingAt: at(-400) });
    const weeks = await listWeeks(importedId);
    expect(weeks.length).toBeGreaterThanOrEqual(3);
    expect(weeks.filter(({ starCount }) => starCount === 0)).toEqual([]);

    const repo = await track({ name: 'ancient/repo', stars: 5_000 });
    expect(await get({ id: importedId })).toMatchObject({ githubRepoId: repo.id });
    expect(await listWeeks(importedId)).toMatchObject([...weeks, { starCount: 5_000 }]);
  });
});

describe('a stall', () => {
  const closedOn = (days) => ({ createdAt: at(days - 1), closedAt: at(days) });
  const activeUntil = (days) => ({
    releases: [0, 1, 2].map((index) => ({
      id: 3 - index,
      tag: `v1.${3 - index}.0`,
      publishedAt: at(days - 7 * index),
    })),
    issues: [0, 2, 4].map((gap) => closedOn(days - gap)),
  });

  it('that began before the repository was tracked is shown at once, and notifies nobody', async () => {
    const [stalled, archived] = [await track(activeUntil(-200)), await track({ isArchived: true })];
    expect((await get(stalled)).stall).toEqual({
      releases: { lastAt: at(-200), usualGapDays: 7 },
      closings: { lastAt: at(-200), usualGapDays: 2 },
    });
    await fixture.syncNextDay();
    expect([(await get(archived)).isArchived, await listTypes(stalled), await listTypes(archived)]).toEqual([
      true,
      [],
      [],
    ]);
  });

  it('notifies once, ends with a closed issue, and gives way to archiving', async () => {
    const repo = await track(activeUntil(-28));
    for (let day = 0; day < 3; day++) await fixture.syncNextDay();
    expect(await listTypes(repo)).toEqual(['stalled']);
    repo.issues.push(closedOn(0));
    await fixture.syncNextDay();
    expect((await get(repo)).stall).toBeNull();
    repo.isArchived = true;
    for (let day = 0; day < 2; day++) await fixture.syncNextDay();
    expect(await listTypes(repo)).toEqual(['stalled', 'archived']);
  });

  it('is not concluded from days that nobody read', async () => {
    const repo = await track(activeUntil(-1));
    repo.issues.push(closedOn(25));
    fixture.clock.advance({ days: 40 });
    await fixture.sync();
    expect((await get(repo)).stall).toBeNull();
    await fixture.backfill();
    expect([(await get(repo)).stall, await listTypes(repo)]).toEqual([null, []]);
  });

  it('is not concluded while pull requests hide the closed issues', async () => {
    const { releases, issues } = activeUntil(-200);
    const pulls = Array(300).fill({ ...closedOn(-9), isPull: true });
    expect((await get(await track({ releases, issues: [...issues, closedOn(-10), ...pulls] }))).stall).toBeNull();
  });
});
