import { Metrics } from '@crowsnest/platform';
import { Cleanup, eventually } from '@crowsnest/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { parse } from 'csv-parse/sync';
import { range } from 'es-toolkit/math';
import { TicketsFixture } from '../testing/tickets-fixture';

const cleanup = new Cleanup();
const FORMULA = '=SUM(1,2)';
let fixture, api, week;
let runNumber = 0;
const dateOf = (daysAgo) => fixture.clock.ago({ days: daysAgo }).slice(0, 10);
const run = (repo, status, daysAgo, time = '10:00') => ({
  repo,
  status,
  workflowName: 'CI',
  runId: String(++runNumber),
  commit: `c${runNumber}`,
  finishedAt: `${dateOf(daysAgo)}T${time}:00.000Z`,
});
const outage = (repo, daysAgo, end) => [run(repo, 'failure', daysAgo), run(repo, 'success', daysAgo, end)];
const get = async (path) => (await api.get(`/api/v1/${path}`)).body;
const getCsv = async (path) => parse(await get(`${path}&format=csv`), { columns: true, bom: true });

beforeAll(async () => {
  fixture = await TicketsFixture.start(cleanup);
  api = fixture.api;
  week = `from=${dateOf(7)}&to=${dateOf(1)}`;
  await fixture.putPolicy('*', { autoResolve: true });
  for (const [owner, team] of Object.entries({ pay: 'Payments', web: 'Web', idle: FORMULA }))
    await fixture.putPolicy(`${owner}/*`, { team });
  await fixture.recordRuns([
    ...outage('pay/api', 15, '18:00'),
    ...outage('pay/api', 8, '12:00'),
    ...outage('pay/api', 7, '10:10'),
    run('pay/api', 'success', 1),
    run('pay/cli', 'success', 1),
    run('pay/cli', 'success', 0, '00:00'),
    ...outage('web/site', 3, '10:30'),
    ...range(12).map((index) => run(`web/red-${index}`, 'failure', 2)),
    ...outage('stray/tool', 4, '11:00'),
    run('stray/tool', 'failure', 3),
  ]);
});
afterAll(() => cleanup.run());

describe('the statistics of a date range', () => {
  it('include both ends, and are compared with the period before', async () => {
    expect(await get(`stats?${week}&team=payments`)).toMatchObject({
      ...{ from: dateOf(7), to: dateOf(1), days: 7, runs: 4, failureRate: 0.25, redCount: 0 },
      timeToRecovery: { medianSeconds: 600 },
      previous: { from: dateOf(14), to: dateOf(8), runs: 2, failureRate: 0.5, timeToRecovery: { medianSeconds: 7200 } },
    });
  });

  it.each([
    ['teams=payments&teams=WEB&teams=web', 18, 12, 1200],
    ['repos=pay/*&repos=pay/api&repos=stray/tool', 7, 1, 2100],
    ['repos=*/api&repos=web/*&teams=web', 14, 12, 1800],
    ['repos=pay/*&teams=web', 0, 0, null],
  ])('cover what passes the filters %s', async (filters, runs, redCount, medianSeconds) => {
    expect(await get(`stats?${week}&${filters}`)).toMatchObject({ runs, redCount, timeToRecovery: { medianSeconds } });
  });

  it('are exported by day, with empty cells where there is no data', async () => {
    const rows = await getCsv(`stats?from=${dateOf(7).replaceAll('-', '/')}&days=2&team=payments`);
    expect(rows).toMatchObject([
      { date: dateOf(7), runs: '2', failure_rate: '0.5', median_recovery_seconds: '600' },
      { date: dateOf(6), runs: '0', failure_rate: '', median_recovery_seconds: '' },
    ]);
  });

  it.each([
    ['from=03/04/2026', 'year first'],
    ['to=2026-02-30', 'must be a date'],
    ['team=a&teams=b', 'cannot be given with'],
  ])('refuse %s', async (query, message) => {
    expect((await get(`stats?${query}`)).detail).toContain(message);
  });
});

describe('the breakdown by team', () => {
  const readGauge = async () => {
    const { values } = (await fixture.service.get(Metrics).asJson()).find(
      ({ name }) => name === 'crowsnest_red_repositories',
    );
    return Object.fromEntries(values.map(({ labels, value }) => [labels.team, value]));
  };

  it('has a row for each team and one for the rest', async () => {
    expect((await get(`stats/teams?${week}`)).items).toMatchObject([
      { team: FORMULA, runs: 0, failureRate: null, redCount: 0 },
      { team: 'Payments', runs: 4, failures: 1, redCount: 0, previous: { runs: 2 } },
      { team: 'Web', runs: 14, failures: 13, redCount: 12, previous: { failureRate: null } },
      { team: null, runs: 3, failures: 2, redCount: 1, timeToRecovery: { count: 1, medianSeconds: 3600 } },
    ]);
  });

  it('is exported so that a spreadsheet does not run a name', async () => {
    expect(await getCsv(`stats/teams?${week}`)).toMatchObject([
      { team: `'${FORMULA}`, failure_rate: '' },
      { team: 'Payments', failure_rate: '0.25', previous_failure_rate: '0.5' },
      { team: 'Web', red_now: '12' },
      { team: '', runs: '3' },
    ]);
  });

  it('keeps the past of a team that is gone, while the gauge drops it', async () => {
    expect(await readGauge()).toEqual({ payments: 0, web: 12, '': 1 });
    await fixture.putPolicy('web/*', { team: 'Payments' });
    await eventually(async () => expect(await readGauge()).toEqual({ payments: 12, '': 1 }));
    expect((await get(`stats/teams?${week}`)).items.slice(1)).toMatchObject([
      { team: 'Payments', runs: 4, redCount: 12 },
      { team: 'Web', runs: 14, redCount: 0 },
      { team: null, runs: 3 },
    ]);
  });
});
