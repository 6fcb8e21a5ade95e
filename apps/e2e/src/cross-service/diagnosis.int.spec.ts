import { TOPICS } from '@crowsnest/contracts';
import { FetchJob } from '@crowsnest/diagnosis';
import { PollJob } from '@crowsnest/ingest';
import { DispatchJob } from '@crowsnest/notifier';
import {
  buildJunitReport,
  buildZip,
  Cleanup,
  eventually,
  FakeGitlab,
  FakeReceiver,
  recordTopic,
  sendGithubWebhook,
  serveOnLoopback,
  startMailbox,
  uniqueName,
} from '@crowsnest/testing';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { AllServicesFixture } from './all-services-fixture';
import { getProducerSettings, WEBHOOK_SECRET } from './producer-settings';

const cleanup = new Cleanup();
let fixture, api, github, gitlab, owner, repo;
beforeAll(async () => {
  gitlab = await FakeGitlab.start(cleanup);
  ({ api, github } = fixture = await AllServicesFixture.open(
    cleanup,
    ['ingest', 'tickets', 'content', 'notifier', 'diagnosis'],
    getProducerSettings(gitlab),
  ));
  await waitUntilConsumed('notifier', TOPICS.diagnosisEvents, 1);
});
beforeEach(() => {
  owner = uniqueName('org');
  repo = github.addRepo({ name: `${owner}/api` });
});
afterEach(async () => {
  for (const kind of ['channels', 'watches'])
    for (const { id } of await api.all(`/api/v1/${kind}`)) await api.send('DELETE', `/api/v1/${kind}/${id}`);
  expect(github.schemaErrors).toEqual([]);
});
afterAll(() => cleanup.run());

const ERROR = "src/cart.ts(41,7): error TS2322: Type 'string' is not assignable to type 'number'.";
const githubLog = (output) =>
  `##[group]Run npm test\n##[endgroup]\n${output}\n##[error]Process completed with exit code 1.\n`;
const failed = (name, log, fields) => ({ name, conclusion: 'failure', step: 'Test', log, ...fields });
const sendRun = (run) => sendGithubWebhook(api, WEBHOOK_SECRET, github.webhookPayload(repo, run));
const failOnGithub = (...jobs) => sendRun(github.addRun(repo, 'failure', { jobs }));
const countCalls = (route) => github.calls.filter((call) => call.includes(`/${repo.name}/`) && route.test(call)).length;
const getDiagnosis = async () => (await api.all(`/api/v1/diagnoses?repo=${repo.name}`))[0];

function waitForTicket(fields) {
  return eventually(async () => {
    const ticket = await api.waitForTicket(repo.name);
    expect(ticket).toMatchObject(fields);
    return ticket;
  });
}
/** Waits until the topic has this many records, and the service has handled them all. */
async function waitUntilConsumed(service, topic, count) {
  const records = recordTopic(fixture.host.bus, topic, cleanup);
  await eventually(async () => {
    expect(records.length).toBeGreaterThanOrEqual(count);
    expect((await fixture.host.bus.getBacklog(service, topic)).filter(({ position, end }) => position < end)).toEqual(
      [],
    );
  });
}
async function setPolicy(fields) {
  const records = recordTopic(fixture.host.bus, TOPICS.policyEvents, cleanup);
  await api.send('PUT', `/api/v1/policy?repo=${owner}/*`, fields);
  await eventually(() => expect(String(records.at(-1)?.value)).toContain(owner));
  await waitUntilConsumed('diagnosis', TOPICS.policyEvents, 1);
}
async function addChannel(kind = 'webhook') {
  const receiver = await FakeReceiver.start(cleanup, kind);
  await api.post('/api/v1/channels', { kind, url: receiver.url, repos: [`${owner}/*`] });
  return () => eventually(() => (expect(receiver.messages).toHaveLength(1), receiver.messages[0].json));
}
function advance(minutes) {
  fixture.clock.advance({ minutes });
  fixture.get('diagnosis', FetchJob).wake();
  fixture.get('notifier', DispatchJob).wake();
}

describe('a failure on GitHub', () => {
  it('has its error on the ticket, in the discussion and in every kind of message, all as text', async () => {
    const [webhook, slack, discord] = [await addChannel(), await addChannel('slack'), await addChannel('discord')];
    const { port, mails } = await startMailbox(cleanup);
    await api.post('/api/v1/channels', {
      kind: 'email',
      url: `smtp://127.0.0.1:${port}?to=ops@localhost`,
      repos: [`${owner}/*`],
    });
    const markup = '``` <!channel> @everyone \x1b[2J*bold*';
    await failOnGithub(failed('build', githubLog(`${ERROR}\n${markup}`)));

    const { discussion } = await waitForTicket({
      diagnosis: { headline: ERROR, category: 'code', causeId: null },
      discussion: expect.anything(),
    });
    expect((await webhook()).data).toMatchObject({
      text: expect.stringContaining(ERROR),
      ticket: { diagnosis: { headline: ERROR } },
    });
    expect((await slack()).blocks.slice(1, 3)).toMatchObject([
      { text: { type: 'plain_text', text: expect.stringContaining(ERROR) } },
      {
        type: 'rich_text',
        elements: [{ elements: [{ type: 'text', text: expect.stringContaining('``` <!channel> @everyone *bold*') }] }],
      },
    ]);
    const { embeds, allowed_mentions } = await discord();
    expect([embeds[0].description.match(/```/g).length, allowed_mentions]).toEqual([2, { parse: [] }]);
    await eventually(() => expect(mails[0]?.text).toMatch(/TS2322[^]*<!channel>/));
    await eventually(async () => {
      const text = (await api.get(`/api/v3/repos/${discussion.repo}/issues/${discussion.number}/comments`)).body
        .map(({ body }) => body)
        .join();
      expect([text.includes(`\`${ERROR}\``), text.includes('everyone')]).toEqual([true, false]);
    });
    expect(github.storage.requests.filter(({ authorization }) => authorization)).toEqual([]);
  });

  it('costs one log for each of three distinct jobs, and none when it is delivered again', async () => {
    const legs = [18, 20, 22].map((node) => failed(`test (${node})`, githubLog('● Cart › totals\n  expected 4')));
    const run = github.addRun(repo, 'failure', {
      jobs: [
        ...legs,
        failed('lint', githubLog(ERROR)),
        failed('docs', githubLog(ERROR)),
        failed('e2e', githubLog(ERROR)),
      ],
    });
    await sendRun(run);
    await waitForTicket({ diagnosis: { headline: 'Cart › totals: expected 4' } });
    expect(await getDiagnosis()).toMatchObject({
      failedTests: ['Cart › totals'],
      jobUrl: expect.stringContaining('/jobs/'),
      jobs: ['test (18)', 'lint', 'docs'].map((job) => ({ job })),
    });

    const listed = countCalls(/jobs$/);
    await sendRun(run);
    await eventually(() => expect(countCalls(/jobs$/)).toBeGreaterThan(listed));
    await failOnGithub(failed('lint', githubLog(ERROR)));
    await waitForTicket({ diagnosis: { headline: ERROR } });
    expect(countCalls(/logs$/)).toBe(4);
  });

  it('is diagnosed when a new watch finds it red', async () => {
    github.addRun(repo, 'failure', { jobs: [failed('build', githubLog(ERROR))] });
    await api.post('/api/v1/watches', { target: repo.name });
    fixture.get('ingest', PollJob).wake();
    expect((await waitForTicket({ diagnosis: { headline: ERROR } })).occurrenceCount).toBe(1);
  });

  it('whose log is not there yet is announced at once, and a retry only updates the ticket', async () => {
    const [message, job] = [await addChannel(), failed('build', undefined)];
    await failOnGithub(job);
    await waitForTicket({ diagnosis: null, diagnosisNote: expect.stringMatching(/404.*try again/) });
    const sent = await message();
    expect(
      (await api.all(`/api/v1/channels/${(await api.all('/api/v1/channels'))[0].id}/deliveries`)).map(
        ({ createdAt, lastAttemptAt }) => Date.parse(lastAttemptAt) - Date.parse(createdAt) < 20_000,
      ),
    ).toEqual([true]);

    job.log = githubLog(ERROR);
    await eventually(
      async () => (advance(0.2), expect((await api.waitForTicket(repo.name)).diagnosis?.headline).toBe(ERROR)),
    );
    await waitForTicket({ diagnosisNote: null, occurrenceCount: 1, status: 'open' });
    expect(await message()).toEqual(sent);
  });

  it.each([
    [410, 'GitHub no longer keeps the log (410).'],
    [403, 'GitHub refused access to the log (403). GITHUB_TOKEN needs read access to Actions.'],
    [Promise.resolve(403), "GitHub's storage refused access to the log (403). Crowsnest will try again."],
    ['', 'The log is empty.'],
  ])('whose log is %j says why it has no diagnosis', async (log, diagnosisNote) => {
    await failOnGithub(failed('build', log));
    expect(await waitForTicket({ diagnosisNote })).toMatchObject({
      diagnosis: null,
      occurrenceCount: 1,
      status: 'open',
    });
  });

  it('whose log is slow is announced without it after 20 s', async () => {
    const message = await addChannel();
    let release;
    await failOnGithub(failed('build', new Promise((resolve) => (release = resolve))));
    const [{ id }] = await api.all('/api/v1/channels');
    await eventually(async () =>
      expect(await api.all(`/api/v1/channels/${id}/deliveries`)).toMatchObject([{ status: 'pending', attempts: 0 }]),
    );
    advance(1 / 3);
    expect((await message()).data.text).not.toContain('TS2322');
    release(githubLog(ERROR));
    await waitForTicket({ diagnosis: { headline: ERROR } });
  });

  it('whose runner was lost is explained by its annotation', async () => {
    const annotation = 'The hosted runner lost communication with the server.';
    await failOnGithub(failed('build', 410, { annotation }));
    expect((await waitForTicket({ diagnosis: { headline: annotation } })).diagnosis.category).toBe('infrastructure');
  });

  it('has its tests read from the artifacts that the policy lists, and a passing re-run makes one flaky', async () => {
    await setPolicy({ testArtifacts: ['junit-*'] });
    const artifacts = [
      { name: 'junit-linux', content: await buildZip({ 'a.xml': buildJunitReport({ totals: 'timed out' }) }) },
      { name: 'other', content: buildJunitReport({ other: 'no' }) },
    ];
    const run = github.addRun(repo, 'failure', { jobs: [failed('test', githubLog('see the report'))], artifacts });
    await sendRun(run);
    await waitForTicket({ diagnosis: { headline: 'Cart.totals: timed out' } });

    // An artifact that was uploaded with `archive: false` is not a zip.
    artifacts.push({ name: 'junit-linux', content: buildJunitReport({ totals: null }) });
    github.rerun(run, 'success', [{ name: 'test', conclusion: 'success' }]);
    await sendRun(run);
    await eventually(async () =>
      expect(await api.all(`/api/v1/tests?repo=${repo.name}`)).toMatchObject([
        { name: 'Cart.totals', isFlaky: true, status: 'passing' },
      ]),
    );
  });

  it('is not read if the policy says so, and its message does not wait', async () => {
    await setPolicy({ readLogs: false });
    const message = await addChannel();
    await failOnGithub(failed('build', githubLog(ERROR)));
    await waitForTicket({ diagnosisNote: expect.stringContaining('policy') });
    expect([(await message()).type, countCalls(/logs$/)]).toEqual(['crowsnest.broke', 0]);
  });

  it('leaves the end of the rate limit to polling, and is read in the next hour', async () => {
    github.hourlyLimit = 2;
    await failOnGithub(failed('build', githubLog(ERROR)));
    advance(0);
    await waitForTicket({ diagnosisNote: expect.stringContaining('kept for polling') });
    expect(countCalls(/logs$/)).toBe(0);
    github.hourlyLimit = 5_000;
    await eventually(
      async () => (advance(10), expect((await api.waitForTicket(repo.name)).diagnosis?.headline).toBe(ERROR)),
    );
  });
});

describe('a failure on GitLab', () => {
  let nextId = 100;
  function addPipeline(jobs) {
    const pipeline = { id: ++nextId, project: { id: repo.id, path: repo.name }, sha: 'abc', jobs };
    gitlab.pipelines.push(pipeline);
    return pipeline;
  }
  const job = (name, fields) => ({ id: ++nextId, name, status: 'failed', ...fields });
  const send = (pipeline, webUrl) =>
    api.as(undefined).post('/webhooks/gitlab', gitlab.webhookPayload(pipeline, fixture.clock.now(), webUrl), {
      'x-gitlab-event': 'Pipeline Hook',
      'x-gitlab-token': WEBHOOK_SECRET,
    });
  const cart = (status) => [{ classname: 'Cart', name: 'totals', status, system_output: '3 is not 4' }];

  it('is read from the configured server, whatever address its payload gives', async () => {
    const requests = [];
    const elsewhere = await serveOnLoopback(cleanup, (request, response) =>
      response.end(void requests.push(request.url)),
    );
    await send(
      addPipeline([
        job('lint', { allow_failure: true, trace: 'a.py:1:1: E501 too long' }),
        job('build', { trace: ERROR }),
      ]),
      elsewhere,
    );
    await waitForTicket({ diagnosis: { headline: ERROR } });
    expect([(await getDiagnosis()).jobs.length, requests]).toEqual([1, []]);
  });

  it('is infrastructure if its failure_reason says so, even without a log', async () => {
    await send(addPipeline([job('build', { failure_reason: 'runner_system_failure' })]));
    const { diagnosis } = await waitForTicket({ diagnosis: { category: 'infrastructure' } });
    expect(diagnosis.headline).toBe('The runner had a system failure (runner_system_failure)');
  });

  it('follows the retries of its jobs, which keep the same pipeline', async () => {
    const pipeline = addPipeline([job('test', { trace: 'see the report', tests: cart('failed') })]);
    await send(pipeline);
    await waitForTicket({ diagnosis: { headline: 'Cart.totals: 3 is not 4' } });

    advance(1);
    pipeline.jobs = [
      job('test', { status: 'success', tests: cart('success') }),
      job('deploy', { trace: 'the bucket is locked' }),
    ];
    await send(pipeline);
    await waitForTicket({ occurrenceCount: 2, diagnosis: { headline: 'the bucket is locked' } });
    await eventually(async () =>
      expect(await api.all(`/api/v1/tests?repo=${repo.name}&flaky=true`)).toMatchObject([
        { job: 'test', name: 'Cart.totals' },
      ]),
    );
  });

  it("that a token reports cannot reach another project's log through its id", async () => {
    const { id } = addPipeline([job('build', { trace: ERROR })]);
    const own = {
      repo: `${owner}/other`,
      status: 'failure',
      source: 'gitlab-ci',
      runId: id,
      repoId: repo.id,
      repoHost: 'other.example',
    };
    await api.report([own, { repo: repo.name, status: 'failure', source: 'gitlab-ci', runId: id }]);
    await waitForTicket({ diagnosis: { headline: ERROR } });
    await eventually(async () =>
      expect(await api.waitForTicket(own.repo)).toMatchObject({
        diagnosis: null,
        diagnosisNote: expect.stringContaining('404'),
      }),
    );
  });
});

describe('an uploaded log', () => {
  const upload = () => api.post(`/api/v1/logs?repo=${repo.name.toUpperCase()}&runId=7&source=Jenkins`, ERROR);
  const report = () =>
    api.report({ repo: repo.name, status: 'failure', source: 'jenkins', workflowName: 'Build', runId: 7 });

  it("reaches the ticket and its message if it comes before the repository's first run", async () => {
    const message = await addChannel('slack');
    await upload();
    await waitUntilConsumed('tickets', TOPICS.diagnosisEvents, 1);
    await report();
    await waitForTicket({ repo: repo.name, diagnosis: { headline: ERROR } });
    expect((await message()).text).toContain('TS2322');
  });

  it('reaches the ticket if it comes after its run, and can be searched for', async () => {
    await report();
    await api.waitForTicket(repo.name);
    await upload();
    await waitForTicket({ diagnosis: { headline: ERROR } });
    await eventually(async () => expect(await api.tickets(`owner=${owner}&search=ts2322`)).toHaveLength(1));
  });
});

it('an installation without the diagnosis service says so, and works as before', async () => {
  const own = new Cleanup();
  cleanup.add(() => own.run());
  const plain = await AllServicesFixture.open(own, ['ingest', 'tickets', 'notifier'], { CROWSNEST_MAX_BACKLOG: '3' });
  const receiver = await FakeReceiver.start(own);
  await plain.api.post('/api/v1/channels', { kind: 'webhook', url: receiver.url });
  expect(await plain.api.get('/api/v1/diagnoses')).toMatchObject({
    status: 503,
    body: { code: 'service-not-configured' },
  });
  await eventually(async () => expect((await plain.api.get('/readyz')).status).toBe(200));
  await plain.api.report({ repo: 'acme/api', status: 'failure', source: 'github-actions', runId: 1 });
  await eventually(() => expect(receiver.messages).toHaveLength(1));
  const [channel] = await plain.api.all('/api/v1/channels');
  await eventually(async () => {
    const [{ createdAt, lastAttemptAt }] = await plain.api.all(`/api/v1/channels/${channel.id}/deliveries`);
    expect(Date.parse(lastAttemptAt) - Date.parse(createdAt)).toBeLessThan(20_000);
  });
  await own.run();
});
