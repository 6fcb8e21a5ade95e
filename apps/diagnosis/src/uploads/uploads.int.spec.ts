import { gzipSync } from 'node:zlib';
import { cloudEvent, POLICY_UPDATED, TOPICS } from '@crowsnest/contracts';
import { buildJunitReport, buildZip, Cleanup, eventually, ServiceFixture, uniqueName } from '@crowsnest/testing';
import { afterAll, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { diagnosisService } from '../app.module';
import { InputReader } from '../reading/input-reader';

const cleanup = new Cleanup();
let fixture, api, repo;
beforeAll(async () => {
  ({ api } = fixture = await ServiceFixture.start(cleanup, diagnosisService));
  // Only the built product has the worker's file. The CLI's tests cover that.
  fixture.get(InputReader).maxInlineBytes = Infinity;
});
beforeEach(() => void (repo = `${uniqueName('org')}/api`));
afterAll(() => cleanup.run());

const ERROR = 'src/cart.c:4:1: error: unknown type name';
const uploadLog = (query, body, headers) => api.post(`/api/v1/logs?repo=${repo}&${query}`, body, headers);
const uploadReport = (query, tests) =>
  api.post(
    `/api/v1/test-reports?repo=${repo}&${query}`,
    typeof tests === 'string' || Buffer.isBuffer(tests) ? tests : buildJunitReport(tests),
  );
const listDiagnoses = (limit) => api.all(`/api/v1/diagnoses?repo=${repo}`, limit);
const listTests = (query = '', limit = 100) => api.all(`/api/v1/tests?repo=${repo}&${query}`, limit);

/** Returns every item that was written while `act` ran. */
async function recordWrites(act) {
  const { dynamo } = fixture.host;
  const [transport, items] = [dynamo.transport, []];
  dynamo.transport = (command) => {
    items.push(...(command.input.TransactItems ?? []));
    return transport(command);
  };
  await act().finally(() => (dynamo.transport = transport));
  return items;
}

describe('a log', () => {
  it('is stored as an excerpt without its secrets, and only once however often it is sent', async () => {
    const log = `${'an early line\n'.repeat(100)}${'compiling\n'.repeat(100)}cloning https://bot:hunter2@git.example/a.git\n${ERROR}\n`;
    const written = await recordWrites(async () =>
      expect((await uploadLog('runId=1&job=build', log)).status).toBe(202),
    );
    expect(JSON.stringify(written)).not.toMatch(/hunter2|an early line/);
    const [diagnosis] = await listDiagnoses();
    expect(diagnosis).toMatchObject({
      status: 'done',
      headline: ERROR,
      category: 'code',
      job: 'build',
      keyLine: 202,
      source: 'custom',
    });

    await uploadLog('runId=1&job=build', gzipSync(log), { 'content-encoding': 'gzip' });
    expect(await listDiagnoses()).toEqual([diagnosis]);
    expect((await api.get(`/api/v1/diagnoses/${diagnosis.id}`)).body).toEqual(diagnosis);
  });

  it("joins the other jobs' logs and reports of its run, when they all arrive at once", async () => {
    await Promise.all([
      uploadLog('runId=1&job=all-green', 'a needed job did not pass'),
      uploadLog('runId=1&job=build', ERROR),
      uploadReport('runId=1&job=test', { totals: '3 is not 4', adds: null }),
      uploadReport('runId=1&job=test', { taxes: 'no rate' }),
    ]);
    const [{ headline, jobs, failedTests }] = await listDiagnoses();
    expect([headline, jobs.map(({ job }) => job), failedTests.toSorted()]).toEqual([
      ERROR,
      ['build', 'test', 'all-green'],
      ['Cart.taxes', 'Cart.totals'],
    ]);
  });

  it('is listed newest first', async () => {
    for (const query of ['runId=1', 'runId=1&runAttempt=2', 'runId=2']) {
      fixture.clock.advance({ minutes: 1 });
      await uploadLog(query, ERROR);
    }
    expect((await listDiagnoses(2)).map(({ runId, runAttempt }) => `${runId}.${runAttempt}`)).toEqual([
      '2.1',
      '1.2',
      '1.1',
    ]);
  });

  it('that is empty says so, and does not replace one that was read', async () => {
    await uploadLog('runId=1', '');
    expect(await listDiagnoses()).toMatchObject([{ status: 'unavailable', headline: null, note: 'The log is empty.' }]);
    await uploadLog('runId=1', ERROR);
    await uploadLog('runId=1', '');
    expect(await listDiagnoses()).toMatchObject([{ status: 'done', headline: ERROR, note: null }]);
  });

  it('of a passing run makes its usual errors count for less', async () => {
    await uploadLog('runId=1&job=deploy&status=success', 'ERROR: the metrics agent is not running\ndeployed');
    await uploadLog('runId=2&job=deploy', 'ERROR: the bucket is locked\nERROR: the metrics agent is not running');
    expect(await listDiagnoses()).toMatchObject([{ runId: '2', headline: 'ERROR: the bucket is locked' }]);
  });

  it("is read with the admins' rules, for as long as they exist", async () => {
    const rule = { pattern: 'no free seat', title: 'License server', category: 'infrastructure' };
    const { id } = (await api.post('/api/v1/log-rules', rule)).body;
    expect([
      (await api.post('/api/v1/log-rules', rule)).status,
      (await api.post('/api/v1/log-rules', { ...rule, pattern: '(a' })).status,
    ]).toEqual([409, 400]);
    await api.send('PATCH', `/api/v1/log-rules/${id}`, { title: 'Licenses' });
    expect((await uploadLog('runId=1', `no free seat\n${ERROR}`)).body.headline).toBe('Licenses: no free seat');
    await api.send('DELETE', `/api/v1/log-rules/${id}`);
    expect((await uploadLog('runId=2', `no free seat\n${ERROR}`)).body.headline).toBe(ERROR);
  });
});

describe('a test report', () => {
  it('of 50,000 tests writes a handful of items, and one if nothing has changed', async () => {
    const passing = Object.fromEntries(Array.from({ length: 50_000 }, (_, index) => [`test${index}`, null]));
    expect(await recordWrites(() => uploadReport('runId=1&commit=a', passing))).toHaveLength(2);
    expect(await recordWrites(() => uploadReport('runId=2&commit=b', passing))).toHaveLength(1);
    await uploadReport('runId=3&commit=b', { test49999: 'timed out' });
    expect(await listTests()).toMatchObject([
      { name: 'Cart.test49999', isFlaky: true, status: 'failing', firstFailedCommit: 'b' },
    ]);
  });

  it('counts once, and makes a test flaky only within its own job', async () => {
    await uploadReport('runId=1&commit=a&job=linux', { totals: 'no' });
    await uploadReport('runId=1&commit=a&job=linux', { totals: 'no' });
    await uploadReport('runId=1&commit=a&job=windows', { totals: null });
    expect(await listTests()).toMatchObject([{ job: 'linux', isFlaky: false, results: [{ status: 'failed' }] }]);
    await uploadReport('runId=2&commit=a&job=linux', { totals: null });
    expect([await listTests('flaky=true'), await listTests('flaky=false')]).toMatchObject([
      [{ status: 'passing', flakeCount: 1 }],
      [],
    ]);
  });

  it("is listed page by page, and the fleet's flakiest tests come first", async () => {
    for (const commit of ['a', 'b', 'c', 'd', 'e'])
      await uploadReport(`runId=${commit}&commit=${commit}&job=one`, { often: 'flaky', broken: 'no' });
    for (const commit of ['a', 'b', 'c', 'd'])
      await uploadReport(`runId=${commit}&commit=${commit}&job=two`, { sometimes: 'flaky' });
    expect((await listTests('', 1)).map(({ name }) => name).sort()).toEqual([
      'Cart.broken',
      'Cart.often',
      'Cart.sometimes',
    ]);
    const flakiest = await api.all('/api/v1/tests?flaky=true', 1);
    expect(flakiest.slice(0, 2).map(({ name, flakeCount }) => [name, flakeCount])).toEqual([
      ['Cart.often', 5],
      ['Cart.sometimes', 4],
    ]);
  });

  it('is kept with a warning if it is cut off, and refused if it is none', async () => {
    const cut = await uploadReport(
      'runId=1',
      await buildZip({ 'a.xml': buildJunitReport({ totals: 'no' }).slice(0, -5) }),
    );
    expect(cut).toMatchObject({
      status: 202,
      body: { tests: { failed: 1 }, warnings: [expect.stringContaining('cut off')] },
    });
    expect(await uploadReport('runId=1', 'BUILD FAILED')).toMatchObject({
      status: 400,
      body: { detail: expect.stringContaining('not a test report') },
    });
  });
});

describe('an upload is not read', () => {
  it("outside its token's patterns", async () => {
    const producer = api.as(
      fixture.gateway.createToken(await fixture.gateway.createUser(uniqueName('ci')), {
        role: 'producer',
        repos: ['other/*'],
      }),
    );
    for (const path of ['logs', 'test-reports'])
      expect((await producer.post(`/api/v1/${path}?repo=${repo}&runId=1`, ERROR)).status).toBe(403);
  });

  it('if it is not the gzip that it claims to be', async () => {
    expect((await uploadLog('runId=1', ERROR, { 'content-encoding': 'gzip' })).status).toBe(400);
  });

  it('if the policy turns reading off, and an older policy that arrives late changes nothing', async () => {
    const publish = (version, rules) =>
      fixture.publish(
        TOPICS.policyEvents,
        cloudEvent('tickets', `${version}`, {
          type: POLICY_UPDATED,
          time: new Date().toISOString(),
          subject: 'policy',
          data: { version, rules },
        }),
      );
    await publish(2, [{ repo: repo.toUpperCase(), readLogs: false }]);
    await publish(1, []);
    await fixture.waitUntilConsumed(TOPICS.policyEvents);
    const warnings = [expect.stringContaining('policy')];
    expect([await uploadLog('runId=1', ERROR), await uploadReport('runId=1', { totals: 'no' })]).toMatchObject([
      { body: { warnings } },
      { body: { warnings } },
    ]);
    expect([await listDiagnoses(), await listTests()]).toEqual([[], []]);
  });
});

describe('an upload', () => {
  it('is refused while too many others wait for a worker', async () => {
    const { workers } = fixture.get(InputReader);
    let release;
    const released = new Promise((resolve) => (release = resolve));
    const others = Array.from({ length: 204 }, () => workers.schedule(() => released));
    await eventually(async () => expect((await uploadLog('runId=1', ERROR)).body.code).toBe('overloaded')).finally(
      release,
    );
    await Promise.all(others);
    expect((await uploadLog('runId=1', ERROR)).status).toBe(202);
  });
});
