import { describeDigest, WEEKDAYS } from '@crowsnest/contracts';
import { DigestsJob, gatewayService } from '@crowsnest/gateway';
import { PollJob } from '@crowsnest/ingest';
import { startService } from '@crowsnest/platform';
import {
  Api,
  buildJunitReport,
  Cleanup,
  eventually,
  FakeReceiver,
  scrape,
  serveOnLoopback,
  sumMetric,
  TestClock,
} from '@crowsnest/testing';
import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import { AllServicesFixture, PUBLIC_URL } from './all-services-fixture';

const cleanup = new Cleanup();
const clock = TestClock.running();
let fixture;
let runNumber = 0;
const dateOf = (daysAgo) => clock.ago({ days: daysAgo }).slice(0, 10);
const run = (repo, status, daysAgo, time = '10:00') => ({
  ...{ repo, status, workflowName: 'CI', runId: ++runNumber, commit: `c${runNumber}` },
  finishedAt: `${dateOf(daysAgo)}T${time}:00Z`,
});
const getText = async (query) =>
  describeDigest((await fixture.api.get(`/api/v1/digest?${query}`)).body).lines.join('\n');
const runJob = () => fixture.runJob('gateway', DigestsJob);

/** A schedule in UTC that next falls due in this many minutes. */
function scheduleIn(minutes) {
  const at = new Date(clock.ago({ minutes: -minutes }));
  return { day: WEEKDAYS.at(at.getUTCDay() - 1), time: at.toISOString().slice(11, 16), timeZone: 'UTC' };
}

async function addChannel(fields) {
  const receiver = await FakeReceiver.start(cleanup, fields.kind);
  const { status, body } = await fixture.api.post('/api/v1/channels', {
    ...{ kind: 'webhook', url: receiver.url, events: ['release'] },
    ...fields,
  });
  expect(status).toBe(201);
  const path = `/api/v1/channels/${body.id}`;
  return { ...body, path, receiver, count: async () => (await fixture.api.all(`${path}/deliveries`)).length };
}

beforeAll(async () => {
  // Starting at noon keeps the first tests within one UTC day.
  clock.advance({ hours: (36 - clock.now().getUTCHours()) % 24 });
  fixture = await AllServicesFixture.open(cleanup, ['ingest', 'tickets', 'notifier', 'diagnosis'], {}, clock);
  const { api } = fixture;
  for (const team of ['pay', 'web'])
    await api.send('PUT', `/api/v1/policy?repo=acme/${team}-*`, { team, autoResolve: true });
  const broken = ['pay-api', 'web-a', 'web-b', 'web-c'].map((name) => run(`acme/${name}`, 'failure', 2));
  await api.report([
    ...[run('acme/pay-api', 'failure', 9), run('acme/pay-api', 'success', 9, '12:00')],
    ...[run('acme/pay-api', 'success', 8), run('acme/pay-api', 'success', 8, '11:00')],
    ...[run('acme/pay-api', 'failure', 3), run('acme/pay-api', 'success', 3, '10:30')],
    ...[run('acme/pay-cli', 'success', 3), ...broken],
  ]);
  for (const { repo, runId } of broken)
    await api.post(`/api/v1/logs?repo=${repo}&runId=${runId}`, 'curl: (6) Could not resolve host: mirror.example');
  for (const [repo, test] of [
    ['acme/pay-cli', 'refunds'],
    ['acme/web-a', 'renders'],
  ])
    await api.post(`/api/v1/test-reports?repo=${repo}&runId=900&commit=abc`, buildJunitReport({ [test]: 'flaky' }));
  await eventually(async () => {
    expect(await api.all('/api/v1/causes')).toMatchObject([{ repoCount: 4 }]);
    expect(await api.all('/api/v1/tests?flaky=true')).toHaveLength(2);
  });
});
afterEach(async () => {
  for (const { id } of await fixture.api.all('/api/v1/channels'))
    await fixture.api.send('DELETE', `/api/v1/channels/${id}`);
});
afterAll(() => cleanup.run());

describe("a channel's digest", () => {
  it("has its team's week, and nothing of another team's", async () => {
    const { receiver, digest } = await addChannel({ teams: ['Pay'], digest: scheduleIn(5) });
    expect(digest).toEqual(expect.objectContaining({ timeZone: 'UTC' }));
    clock.advance({ minutes: 6 });
    await runJob();
    await eventually(() => expect(receiver.messages).toHaveLength(1));
    const [{ json, body }] = receiver.messages;
    expect(json.type).toBe('crowsnest.digest');
    expect(json.data.text.split('\n')).toEqual([
      `Weekly digest for Pay: ${dateOf(7)} to ${dateOf(1)} (UTC)`,
      '',
      'Median time to recovery: 30 min, down from 2 h (1 recovery)',
      'Failure rate: 50.0%, up from 25.0% (2 of 4 runs)',
      'Still red: 1 repository',
      expect.stringMatching(/^• acme\/pay-api, for 2 d/),
      'Top causes:',
      expect.stringMatching(/^• .*mirror\.example.*: 1 repository, 1 still red$/),
      'Flakiest tests (last 30 days):',
      '• Cart.refunds in acme/pay-cli: 1 flake',
      '',
      'Open Health:',
      `${PUBLIC_URL}/health?from=${dateOf(7)}&to=${dateOf(1)}&team=Pay`,
    ]);
    expect(body).not.toContain('web-');
  });

  it('can be previewed and sent at once, within its repositories', async () => {
    const { path, receiver, count } = await addChannel({
      kind: 'slack',
      repos: ['acme/*-a', 'acme/*-cli'],
      teams: ['web'],
    });
    expect((await fixture.api.get(`${path}/digest`)).body).toMatchObject({
      ...{ from: dateOf(7), to: dateOf(1), runs: 1, redCount: 1, causes: [{ repoCount: 1 }] },
      flakyTests: [{ repo: 'acme/web-a' }],
    });
    expect(await count()).toBe(0);
    expect((await fixture.api.post(`${path}/digest`)).status).toBe(202);
    await eventually(() => expect(receiver.messages[0].body).toContain('Failure rate: 100.0%, no earlier data'));

    await fixture.api.send('PATCH', path, { isEnabled: false });
    expect((await fixture.api.post(`${path}/digest`)).body).toMatchObject({ status: 409, code: 'channel-off' });
  });

  it('says "no data", and not that all is well, for a team without runs', async () => {
    expect(await getText('teams=paymnets')).toBe(
      'Median time to recovery: no data\nFailure rate: no data\nNothing is known to be red.',
    );
  });

  it('names a failing watch, unless it is on repositories that the digest leaves out', async () => {
    expect(await getText('repos=acme/pay-cli')).toContain('Nothing is red.');
    await fixture.get('ingest', PollJob).stop();
    const ids = [];
    for (const target of ['acme', 'acme/web-a', 'other'])
      ids.push((await fixture.api.post('/api/v1/watches', { target })).body.id);
    await fixture.runJob('ingest', PollJob);
    const text = await getText('repos=acme/pay-cli');
    expect(text).toMatch(/^Data may be missing:\n• The watch on acme\/\* is failing: .*\nMedian/);
    expect(text).toContain('Nothing is known to be red.');
    expect(await getText('teams=pay')).not.toContain('web-a');
    expect(await getText('teams=web')).toContain('The watch on acme/web-a is failing');
    for (const id of ids) await fixture.api.send('DELETE', `/api/v1/watches/${id}`);
  });

  it('names the services that do not answer', async () => {
    const replicas = new Cleanup();
    const down = await serveOnLoopback(replicas, (_, response) => response.writeHead(503).end());
    const backends = { ...fixture.getBackends(), ingest: down, diagnosis: down };
    const gateway = await startService(gatewayService(backends), { ...fixture.host, cleanup: replicas });
    const { body } = await new Api(await gateway.listen(), 'admin-token').get('/api/v1/digest');
    await replicas.run();
    expect(body).toMatchObject({ redCount: 4, causes: null, flakyTests: null });
    expect(body.warnings).toEqual([expect.stringContaining('ingest service'), expect.stringContaining('causes')]);
  });

  it('is in the metrics as red repositories by team', async () => {
    const samples = await scrape(fixture.api);
    expect(['pay', 'web', ''].map((team) => sumMetric(samples, 'crowsnest_red_repositories', { team }))).toEqual([
      1, 3, 0,
    ]);
  });
});

describe('a schedule', () => {
  it('is returned as it can be set, and is removed by null', async () => {
    const { path } = await addChannel({ digest: { day: 'Fri', time: '5pm', timeZone: 'europe/berlin' } });
    const digest = { day: 'friday', time: '17:00', timeZone: 'Europe/Berlin' };
    expect((await fixture.api.send('PATCH', path, { name: 'renamed' })).body.digest).toEqual(digest);
    const refused = await fixture.api.send('PATCH', path, { digest: { ...digest, timeZone: 'Berlin' } });
    expect(refused.body.errors).toMatchObject([{ field: 'digest.timeZone' }]);
    expect((await fixture.api.send('PATCH', path, { digest: null })).body.digest).toBeNull();
  });

  it('sends nothing for a time that had passed when it was set, and then once a week', async () => {
    const { count } = await addChannel({ digest: scheduleIn(-2) });
    const counts = [];
    for (const days of [0, 6, 1, 0, 7]) {
      clock.advance({ days, minutes: 1 });
      await runJob();
      counts.push(await count());
    }
    expect(counts).toEqual([0, 0, 1, 1, 2]);
  });

  it('sends once while replicas race', async () => {
    const { count } = await addChannel({ digest: scheduleIn(5) });
    const replicas = new Cleanup();
    const second = await startService(gatewayService(fixture.getBackends()), { ...fixture.host, cleanup: replicas });
    const jobs = [fixture.get('gateway', DigestsJob), second.get(DigestsJob)];
    await Promise.all(jobs.map((job) => job.stop()));
    clock.advance({ minutes: 6 });
    await Promise.all([...jobs, ...jobs].map((job) => job.run(new AbortController().signal)));
    await replicas.run();
    expect(await count()).toBe(1);
  });

  it('sends only the latest digest after an outage, and not again after a restart', async () => {
    const { count, receiver } = await addChannel({ digest: scheduleIn(5) });
    const restart = async (outage) => {
      for (const name of ['gateway', 'notifier']) await fixture.stop(name);
      clock.advance(outage);
      await fixture.start('notifier');
      clock.advance({ minutes: 1 });
      await runJob();
    };
    await restart({ days: 16 });
    await eventually(() =>
      expect(receiver.messages[0].json.data.digest).toMatchObject({ from: dateOf(9), to: dateOf(3) }),
    );
    await restart({ minutes: 1 });
    expect(await count()).toBe(1);
  });

  it('waits for the tickets service, but not for diagnosis', async () => {
    const { count, receiver } = await addChannel({ digest: scheduleIn(5) });
    for (const name of ['tickets', 'diagnosis']) await fixture.stop(name);
    await fixture.start();
    clock.advance({ minutes: 6 });
    await runJob();
    expect(await count()).toBe(0);
    expect(sumMetric(await scrape(fixture.api), 'crowsnest_digests_total', { outcome: 'failed' })).toBe(1);

    await fixture.start('tickets');
    clock.advance({ minutes: 1 });
    await runJob();
    await eventually(() =>
      expect(receiver.messages[0].json.data.digest).toMatchObject({ redCount: 4, causes: null, warnings: [] }),
    );
  });
});
