import { TOPICS } from '@crowsnest/contracts';
import { diagnosisService } from '@crowsnest/diagnosis';
import { startService } from '@crowsnest/platform';
import {
  buildJunitReport,
  causeOutage,
  Cleanup,
  eventually,
  FakeGitlab,
  FakeReceiver,
  recordTopic,
  sendGithubWebhook,
  uniqueName,
} from '@crowsnest/testing';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { range } from 'es-toolkit/math';
import fc from 'fast-check';
import { AllServicesFixture } from './all-services-fixture';
import { getProducerSettings, WEBHOOK_SECRET } from './producer-settings';

const cleanup = new Cleanup();
let fixture, api, github, gitlab, owner;
beforeAll(async () => {
  gitlab = await FakeGitlab.start(cleanup);
  ({ api, github } = fixture = await AllServicesFixture.open(
    cleanup,
    ['ingest', 'tickets', 'notifier', 'diagnosis'],
    getProducerSettings(gitlab),
  ));
});
beforeEach(() => void (owner = uniqueName('org')));
afterEach(async () => {
  for (const { id } of await api.all('/api/v1/channels')) await api.send('DELETE', `/api/v1/channels/${id}`);
});
afterAll(() => cleanup.run());

const shuffle = (items) =>
  fc.sample(fc.shuffledSubarray(items, { minLength: items.length }), { seed: 17, numRuns: 1 })[0];
const listCauses = async () =>
  (await api.all('/api/v1/causes'))
    .filter(({ firstFailure }) => firstFailure.repo.startsWith(owner))
    .sort((a, b) => b.repoCount - a.repoCount);
const waitForCauses = (...expected) =>
  eventually(async () => {
    const causes = await listCauses();
    expect(causes).toMatchObject(expected);
    return causes;
  });
const report = (repo, status, fields) => api.report({ repo, status, workflowName: 'CI', runId: 1, ...fields });
const upload = (repo, log, runId = 1) => api.post(`/api/v1/logs?repo=${repo}&runId=${runId}`, log);
const patch = (path, body) => api.send('PATCH', `/api/v1/${path}`, body);

async function addChannel(kind, fields) {
  const receiver = await FakeReceiver.start(cleanup, kind);
  const { id } = (await api.post('/api/v1/channels', { kind, url: receiver.url, repos: [`${owner}/*`], ...fields }))
    .body;
  const getTexts = () => receiver.messages.map(({ json }) => json.text ?? json.data.text);
  /** Waits for a message with each of these in its text, and until nothing else is queued. */
  const waitFor = (...patterns) =>
    eventually(async () => {
      expect(getTexts()).toEqual(expect.arrayContaining(patterns.map((pattern) => expect.stringMatching(pattern))));
      expect(await api.all(`/api/v1/channels/${id}/deliveries?status=pending`)).toEqual([]);
    });
  return { receiver, getTexts, waitFor };
}

describe('an outage', () => {
  it('gives one cause and one message for each reason, and makes nothing flaky', async () => {
    const [host, image] = [`mirror.${owner}.example`, `ghcr.io/${owner}/base:7`];
    const hostErrors = [
      `npm error request to https://${host}/left-pad failed, reason: getaddrinfo ENOTFOUND ${host}`,
      `curl: (6) Could not resolve host: ${host}`,
    ];
    const logs = [
      ...range(37).map((index) => [`${owner}/host-${index}`, hostErrors[index % 2]]),
      ...range(9).map((index) => [
        `${owner}/image-${index}`,
        `Error response from daemon: manifest for ${image} not found: manifest unknown`,
      ]),
      ...range(6).map((index) => [
        `${owner}/own-${index}`,
        'src/cart.c:4:1: error: unknown type name\nProcess completed with exit code 1.',
      ]),
    ];
    await api.send('PUT', `/api/v1/policy?repo=${owner}/host-1*`, { team: 'web' });
    const [slack, ofTeam, webhook] = [
      await addChannel('slack'),
      await addChannel('slack', { teams: ['web'] }),
      await addChannel('webhook'),
    ];
    const uploadTests = (runAttempt, message) =>
      api.post(
        `/api/v1/test-reports?repo=${owner}/host-0&runId=1&runAttempt=${runAttempt}&commit=abc`,
        buildJunitReport({ totals: message }),
      );

    const steps = logs.flatMap(([repo, log]) => [
      () => upload(repo, `starting\n${log}\n`),
      () => report(repo, 'failure'),
    ]);
    await Promise.all(shuffle([...steps, () => uploadTests(1, 'no mirror')]).map((step) => step()));
    const [ofHost] = await waitForCauses(
      { status: 'open', repoCount: 37, title: `${host} cannot be reached`, teams: ['web'] },
      { status: 'open', repoCount: 9, signature: `image:${image}` },
    );
    await slack.waitFor(`^37 repositories cannot reach ${host} since`, `^9 repositories cannot pull ${image}`, /broke/);
    await ofTeam.waitFor('^11 repositories cannot reach');
    expect(slack.getTexts().length).toBeLessThanOrEqual(6);
    await eventually(() =>
      expect(webhook.receiver.messages.map(({ json }) => json.type)).toEqual(logs.map(() => 'crowsnest.broke')),
    );
    expect((await api.get(`/api/v1/tickets?cause=${ofHost.id}&team=web`)).body.total).toBe(11);
    expect((await api.get(`/api/v1/tickets?cause=@none&owner=${owner}`)).body.total).toBe(6);
    expect(await api.tickets(`category=code&owner=${owner}`)).toHaveLength(6);

    const sentCount = slack.getTexts().length;
    await uploadTests(2, null);
    await Promise.all(logs.slice(0, 46).map(([repo]) => report(repo, 'success', { runAttempt: 2 })));
    await waitForCauses({ status: 'done', recoveredCount: 37 }, { status: 'done', recoveredCount: 9 });
    await slack.waitFor('^37 repositories have recovered', '^9 repositories have recovered');
    expect(slack.getTexts()).toHaveLength(sentCount + 2);
    const workflows = (await api.all('/api/v1/workflows')).filter(({ repo }) => repo.startsWith(owner));
    expect(workflows.map(({ flakeCount }) => flakeCount)).toEqual(logs.map(() => 0));
    expect((await api.get('/api/v1/stats?team=web')).body.flakiest).toEqual([]);
    expect(await api.all(`/api/v1/tests?repo=${owner}/host-0`)).toMatchObject([{ isFlaky: false }]);
  });

  it('has a message of its own for a ticket that stays red for another reason, and for its fix', async () => {
    const slack = await addChannel('slack');
    await causeOutage(api, owner);
    await slack.waitFor('^3 repositories cannot reach');
    await report(`${owner}/repo-1`, 'failure', { runId: 2 });
    await upload(`${owner}/repo-1`, 'src/cart.c:4:1: error: unknown type name\n', 2);
    await slack.waitFor(/repo-1 is still red: CI\n.*unknown type name/);
    await report(`${owner}/repo-1`, 'success', { runId: 3 });
    await slack.waitFor('repo-1 is fixed');
    await waitForCauses({ status: 'open', redCount: 2 });
  });

  it('does not call a repository recovered that another workflow keeps red', async () => {
    const slack = await addChannel('slack');
    await causeOutage(api, owner);
    await report(`${owner}/repo-1`, 'failure', { workflowName: 'Deploy', runId: 2 });
    for (const number of [1, 2, 3]) await report(`${owner}/repo-${number}`, 'success', { runId: 3 });
    await waitForCauses({ status: 'done', recoveredCount: 2, otherCount: 1 });
    await slack.waitFor('^No repository is red for this any more', /repo-1 broke: Deploy/);
    await report(`${owner}/repo-1`, 'success', { workflowName: 'Deploy', runId: 4 });
    await waitForCauses({ recoveredCount: 3 });
    await slack.waitFor('repo-1 is fixed');
  });

  it('is the same with a second replica, and after every event is replayed', async () => {
    const replica = new Cleanup();
    cleanup.add(() => replica.run());
    await startService(diagnosisService, { ...fixture.host, cleanup: replica });
    const topics = [TOPICS.ticketEvents, TOPICS.diagnosisEvents];
    const recorded = topics.map((topic) => recordTopic(fixture.host.bus, topic, replica));
    const { id } = await causeOutage(api, owner, 40);
    await report(`${owner}/repo-2`, 'success', { runId: 2 });
    const [before] = await waitForCauses({ repoCount: 40, recoveredCount: 1 });

    for (const [index, topic] of topics.entries()) {
      const own = () => recorded[index].filter(({ value }) => value.includes(owner));
      await eventually(() => expect(own().length).toBeGreaterThan(40));
      await fixture.host.bus.publish(topic, shuffle(own()));
      for (const service of ['diagnosis', index ? 'tickets' : 'notifier']) {
        await eventually(async () =>
          expect(
            (await fixture.host.bus.getBacklog(service, topic)).filter(({ position, end }) => position < end),
          ).toEqual([]),
        );
      }
    }
    expect(await listCauses()).toEqual([before]);
    expect(await api.all(`/api/v1/causes/${id}/repos`, 7)).toHaveLength(40);
    expect(await api.tickets(`cause=${id}&red=true`)).toHaveLength(39);
    await replica.run();
  });

  it('keeps a test from being flaky, even if the cause is found after the test has passed again', async () => {
    const log = `npm error notarget No matching version found for ${owner}@2.0.0.\n`;
    const listTests = () => api.all(`/api/v1/tests?repo=${owner}/repo-0`);
    for (const [runAttempt, message] of [
      [1, 'no package'],
      [2, null],
    ]) {
      await api.post(
        `/api/v1/test-reports?repo=${owner}/repo-0&runId=1&runAttempt=${runAttempt}`,
        buildJunitReport({ totals: message }),
      );
    }
    expect(await listTests()).toMatchObject([{ isFlaky: true }]);
    for (const index of range(3))
      await Promise.all([upload(`${owner}/repo-${index}`, log), report(`${owner}/repo-${index}`, 'failure')]);
    await eventually(async () => expect(await listTests()).toMatchObject([{ isFlaky: false }]));
  });
});

describe('people', () => {
  it('rename, annotate and assign a cause', async () => {
    const { id, title } = await causeOutage(api, owner);
    const edited = await patch(`causes/${id}`, { title: ' The mirror ', note: 'Restoring\nit', assignee: '@me' });
    expect(edited.body).toMatchObject({
      title: 'The mirror',
      note: 'Restoring\nit',
      assignee: 'admin',
      keyLine: 2,
      repos: { length: 3 },
    });
    await eventually(async () =>
      expect((await api.get('/api/v1/tickets/filters')).body.cause).toContainEqual({ value: id, title: 'The mirror' }),
    );
    expect((await patch(`causes/${id}`, { title: null, assignee: null })).body).toMatchObject({
      title,
      assignee: null,
      note: 'Restoring\nit',
    });
    expect((await patch(`causes/${id}`, { assignee: 'nobody-here' })).status).toBe(400);
    for (const path of ['causes/dns', 'tickets?cause=dns']) {
      expect(await api.get(`/api/v1/${path}`)).toMatchObject({
        status: 404,
        body: { detail: expect.stringMatching(/The open ones are: .*cannot be reached/) },
      });
    }
  });

  it('take a ticket out and put one in', async () => {
    const { id, firstFailure } = await causeOutage(api, owner);
    await report(`${owner}/silent`, 'failure');
    const added = await api.waitForTicket(`${owner}/silent`);
    expect((await patch(`tickets/${added.id}`, { causeId: id })).body.redWorkflows).toMatchObject([{ causeId: id }]);
    await waitForCauses({ repoCount: 4 });
    expect((await patch(`tickets/${firstFailure.ticketId}`, { causeId: null })).body.diagnosis.causeId).toBeNull();
    await waitForCauses({ repoCount: 3, firstFailure: { repo: `${owner}/repo-2` } });
    expect((await api.all(`/api/v1/tickets/${added.id}/history`))[0]).toMatchObject({ actor: 'admin', causeId: id });
  });

  it('snooze and resolve all its tickets, but not one that has a failure of its own too', async () => {
    const { id } = await causeOutage(api, owner, 4);
    await report(`${owner}/repo-4`, 'failure', { workflowName: 'Deploy', runId: 2 });
    await api.waitForTicket(`${owner}/repo-4`, 2);
    for (const body of [{ snoozedUntil: fixture.clock.ago({ hours: -1 }) }, { status: 'done' }]) {
      expect((await patch(`causes/${id}/tickets`, body)).body).toMatchObject({
        changedCount: 3,
        skipped: [{ repo: `${owner}/repo-4` }],
      });
    }
    await waitForCauses({ status: 'open', redCount: 1, resolvedCount: 3, recoveredCount: 0 });
  });
});

describe('a re-run', () => {
  const allow = (repo, allowReruns) => api.send('PUT', `/api/v1/policy?repo=${repo}`, { allowReruns });
  const waitForResults = (path) =>
    eventually(async () => {
      const reruns = await api.all(path);
      expect(reruns.map(({ status }) => status)).not.toContain('queued');
      return reruns.map(({ repo, status, reason }) => `${repo.split('/')[1]} ${status} ${reason}`);
    });

  it('of a cause needs the policy and a confirmation, and goes on after a refusal', async () => {
    const step = `Run ${owner}/setup-toolchain@v3`;
    const repos = ['a', 'b', 'c', 'd'].map((name) =>
      github.addRepo({ name: `${owner}/${name}`, isReadOnly: name === 'b' }),
    );
    for (const repo of repos) {
      const run = github.addRun(repo, 'failure', { jobs: [{ name: 'build', conclusion: 'failure', step, log: 410 }] });
      await sendGithubWebhook(api, WEBHOOK_SECRET, github.webhookPayload(repo, run));
    }
    const [{ id }] = await waitForCauses({ repoCount: 4, title: `The action ${owner}/setup-toolchain@v3 fails` });
    const path = `/api/v1/causes/${id}/reruns`;
    const countAttempts = () => repos.map(({ runs }) => runs[0].attempts.length);
    expect(await api.post(path, { confirm: true })).toMatchObject({
      status: 403,
      body: { detail: expect.stringMatching(/--allow-reruns/) },
    });

    await allow(`${owner}/d`, false);
    await allow(`${owner}/*`, true);
    expect((await api.post(path, {})).status).toBe(400);
    await eventually(async () =>
      expect((await api.post(path, { confirm: false })).body).toMatchObject({ queuedCount: 3, refusedCount: 1 }),
    );
    expect([await api.all(path), countAttempts()]).toEqual([[], [1, 1, 1, 1]]);

    const receipts = await Promise.all([api.post(path, { confirm: true }), api.post(path, { confirm: true })]);
    expect(receipts[0].body.queuedCount + receipts[1].body.queuedCount).toBe(3);
    expect(await waitForResults(path)).toEqual([
      'a started null',
      expect.stringMatching(/^b refused GitHub answers 403: Resource not accessible.* needs write access to Actions/),
      'c started null',
      'd refused The policy does not allow re-runs for this repository.',
    ]);
    expect(countAttempts()).toEqual([2, 1, 2, 1]);
    expect((await api.post(path, { confirm: false })).body).toMatchObject({ queuedCount: 1, repeatedCount: 2 });
  });

  it.each([
    [false, 1, 'api started null'],
    [true, undefined, expect.stringMatching(/^api refused GitLab answers 403.* needs the scope api/)],
  ])('of one ticket retries its GitLab pipeline (protected: %s)', async (isProtected, retryCount, result) => {
    const id = gitlab.pipelines.length + 1;
    const pipeline = {
      id,
      project: { id, path: `${owner}/api` },
      sha: 'abc',
      isProtected,
      jobs: [{ id, name: 'test', status: 'failed', trace: 'no' }],
    };
    gitlab.pipelines.push(pipeline);
    await allow(`${owner}/*`, true);
    await api.post('/webhooks/gitlab', gitlab.webhookPayload(pipeline, fixture.clock.now()), {
      'x-gitlab-token': WEBHOOK_SECRET,
      'x-gitlab-event': 'Pipeline Hook',
    });
    await report(`${owner}/api`, 'failure', { source: 'jenkins' });
    const path = `/api/v1/tickets/${(await api.waitForTicket(`${owner}/api`, 2)).id}/reruns`;
    await eventually(async () => expect((await api.post(path, { confirm: true })).status).toBe(202));
    expect(await waitForResults(path)).toEqual(
      expect.arrayContaining([result, 'api refused Only runs of GitHub Actions and GitLab CI can be re-run.']),
    );
    expect(pipeline.retryCount).toBe(retryCount);
  });

  it("waits out the host's rate limit, and is skipped if the repository has passed by then", async () => {
    const { id } = await causeOutage(api, owner, 3, 'github-actions');
    const path = `/api/v1/causes/${id}/reruns`;
    await allow(`${owner}/*`, true);
    github.outage = 'secondary';
    await eventually(async () => expect((await api.post(path, { confirm: true })).status).toBe(202));
    await eventually(async () =>
      expect(await api.all(path)).toContainEqual(
        expect.objectContaining({ status: 'queued', reason: expect.stringMatching(/rate limit/) }),
      ),
    );
    github.outage = undefined;
    for (const number of [1, 2, 3])
      await report(`${owner}/repo-${number}`, 'success', { source: 'github-actions', runId: 2 });
    await waitForCauses({ status: 'done' });
    fixture.clock.advance({ minutes: 3 });
    expect(await waitForResults(path)).toEqual(
      [1, 2, 3].map((number) => expect.stringMatching(`^repo-${number} skipped`)),
    );
  });
});
