import { Cleanup, eventually, uniqueName } from '@crowsnest/testing';
import { afterAll, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { TicketsFixture } from '../testing/tickets-fixture';

const cleanup = new Cleanup();
let fixture, api, owner;
beforeAll(async () => {
  fixture = await TicketsFixture.start(cleanup);
  api = fixture.api;
});
beforeEach(() => {
  owner = uniqueName('owner');
});
afterAll(() => cleanup.run());

/** A day in minutes. */
const DAY = 24 * 60;

describe('statistics', () => {
  let number = 0;
  const run = (name, status, minutesAgo, fields) => ({
    repo: `${owner}/${name}`,
    status,
    workflowName: 'CI',
    runId: String(++number),
    commit: `c${number}`,
    finishedAt: fixture.minutesAgo(minutesAgo),
    ...fields,
  });
  const getStats = async (query) => (await api.get(`/api/v1/stats?${query}`)).body;

  it('are those of the runs, for a repository, a team and the fleet', async () => {
    const before = await getStats('days=30');
    await fixture.putPolicy(`${owner}/*`, { autoResolve: true, team: owner });
    const outage = (start, minutes, fields) => [
      run('a', 'failure', start, fields),
      run('a', 'success', start - minutes, fields),
    ];
    const runs = [
      ...outage(50 * DAY, 600),
      ...outage(9 * DAY, 10),
      ...outage(5 * DAY, 20, { commit: 'flaky' }),
      ...outage(3 * DAY, 60),
      run('a', 'success', 2 * DAY),
      run('b', 'failure', 4 * DAY),
      run('c', 'failure', 2 * DAY),
    ];
    for (const batch of [runs.slice(0, 3), runs.slice(2), runs]) await fixture.recordRuns(batch);
    await fixture.recordRuns(['a', 'b', 'c'].map((name) => run(name, 'success', 500 * DAY, { workflowName: 'Last' })));
    await eventually(async () => {
      const all = await api.all('/api/v1/workflows');
      expect(all.filter(({ repo, workflowName }) => repo.startsWith(owner) && workflowName === 'Last')).toHaveLength(3);
    });

    const timeToRecovery = { count: 3, medianSeconds: 1_200, p90Seconds: 3_120 };
    const flakiest = [{ repo: `${owner}/a`, source: 'custom', workflowName: 'CI', flakes: 1 }];
    const repoStats = await getStats(`repo=${owner}/A`);
    expect(repoStats).toMatchObject({
      runs: 7,
      failures: 3,
      failureRate: 3 / 7,
      episodes: 3,
      episodesPerDay: 0.1,
      timeToRecovery,
      flakiest,
      longestRed: [],
    });
    expect(repoStats.daily.filter(({ episodes }) => episodes).map(({ date }) => date)).toEqual(
      [9, 5, 3].map((days) => fixture.minutesAgo(days * DAY).slice(0, 10)),
    );
    expect(await getStats(`team=${owner}`)).toMatchObject({
      runs: 9,
      failures: 5,
      episodes: 5,
      timeToRecovery,
      flakiest,
      longestRed: [{ repo: `${owner}/b`, seconds: 4 * DAY * 60 }, { repo: `${owner}/c` }],
    });
    expect((await getStats('days=30')).runs - before.runs).toBe(9);
    expect((await getStats(`team=${owner}&days=60`)).timeToRecovery.count).toBe(4);

    const { id } = await api.waitForTicket(`${owner}/a`);
    expect(await api.all(`/api/v1/tickets/${id}/episodes`, 3)).toMatchObject([
      { number: 4, openedAt: fixture.minutesAgo(3 * DAY), resolvedAt: fixture.minutesAgo(3 * DAY - 60), failures: 1 },
      ...[3, 2, 1].map((episode) => ({ number: episode })),
    ]);
  });

  it('stay exact for a backfill of many days, while requests race to roll them up', async () => {
    await fixture.putPolicy(`${owner}/*`, { team: owner });
    const runs = Array.from({ length: 600 }, (_, index) => run(`r${index % 3}`, 'failure', (index % 200) * DAY));
    await Promise.all([fixture.recordRuns(runs), ...[0, 1, 2].map(() => getStats('days=400'))]);
    await Promise.all(
      [0, 1, 2].flatMap((index) => [api.waitForTicket(`${owner}/r${index}`, 200), getStats('days=400')]),
    );
    expect([
      (await getStats(`team=${owner}&days=400`)).failures,
      (await getStats(`repo=${owner}/r1&days=400`)).failures,
    ]).toEqual([600, 200]);
  });

  it.each(['days=0', 'days=401', 'days=many', 'repo=a/b&team=x'])('reject the query %s', async (query) => {
    expect((await api.get(`/api/v1/stats?${query}`)).status).toBe(400);
  });
});
