import { randomUUID } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { TOPICS } from '@crowsnest/contracts';
import {
  buildWebhookHeaders,
  buildWebhookPayload,
  Cleanup,
  DEFAULT_FINISH_TIME,
  eventually,
  getTestDataPath,
  OTHER_PRODUCERS,
  sendGithubWebhook,
} from '@crowsnest/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import fc from 'fast-check';
import { IngestTicketsFixture, WEBHOOK_SECRET } from './ingest-tickets-fixture';

const cleanup = new Cleanup();
let fixture, api, token;
beforeAll(async () => {
  fixture = await IngestTicketsFixture.open(cleanup);
  ({ api } = fixture);
  ({ token } = (await api.post('/api/v1/tokens', { name: 'ci', role: 'producer' })).body);
});
afterAll(() => cleanup.run());

const [EARLY, LATE] = [DEFAULT_FINISH_TIME, '2026-12-01T09:40:00Z'];

function send(
  producer,
  payload,
  { secret = ['jenkins', 'cdevents'].includes(producer) ? token : WEBHOOK_SECRET, query = '', headers } = {},
) {
  const body = typeof payload === 'string' ? payload : JSON.stringify(payload);
  return api.as(undefined).post(`/webhooks/${producer}${query}`, body, {
    ...buildWebhookHeaders(producer, body, secret, fixture.now()),
    ...headers,
  });
}

const summarizeReceipt = ({ status, body }) => [status, body.accepted, body.ignored?.[0]?.reason];
const lastDelivery = async () => (await api.get('/api/v1/deliveries?limit=1')).body.items[0];

describe.each(OTHER_PRODUCERS)('%s', (producer) => {
  it('counts each attempt once, and ranks a later attempt above one that arrives late', async () => {
    const repo = `${producer}/attempts`;
    for (const at of [EARLY, EARLY])
      expect((await send(producer, buildWebhookPayload(producer, repo, { at }))).body).toEqual({
        accepted: 1,
        ignored: [],
      });
    expect(await fixture.findTicket(repo)).toMatchObject({
      occurrenceCount: 1,
      source: expect.stringContaining(producer),
      redWorkflows: [{ redSince: '2026-12-01T09:30:00.000Z', firstRedCommit: 'abc', branch: 'main' }],
    });
    await send(producer, buildWebhookPayload(producer, repo, { at: LATE }));
    expect((await fixture.findTicket(repo)).occurrenceCount).toBe(2);

    await api.send('PUT', `/api/v1/policy?repo=${producer}/flaky`, { autoResolve: true });
    await send(producer, buildWebhookPayload(producer, `${producer}/flaky`, { at: LATE, isFailure: false }));
    await send(producer, buildWebhookPayload(producer, `${producer}/flaky`));
    expect((await fixture.findTicket(`${producer}/flaky`)).status).toBe('done');
    expect(await api.all(`/api/v1/workflows?repo=${producer}/flaky`)).toContainEqual(
      expect.objectContaining({ status: 'success', isFlaky: true }),
    );
  });

  it('refuses a wrong secret, and ignores another branch', async () => {
    const repo = `${producer}/none`;
    expect((await send(producer, buildWebhookPayload(producer, repo), { secret: 'guess' })).status).toBe(401);
    expect((await api.as(undefined).post(`/webhooks/${producer}`, buildWebhookPayload(producer, repo))).status).toBe(
      401,
    );
    expect(summarizeReceipt(await send(producer, buildWebhookPayload(producer, repo, { branch: 'feature' })))).toEqual([
      202,
      0,
      expect.stringContaining('feature'),
    ]);
    expect(await lastDelivery()).toMatchObject({
      via: `${producer}-webhook`,
      outcome: 'ignored',
      repos: [repo],
      reason: expect.stringContaining('feature'),
    });
    expect(await fixture.findTicket(repo)).toBeUndefined();
  });
});

describe('a pass that is not on the default branch', () => {
  it.each([
    ['buildkite', 'develop', { source: 'schedule' }, 'p-1@develop'],
    ['circleci', 'develop', { trigger: { type: 'scheduled_pipeline' } }, 'CI@develop'],
    ['gitlab', 'develop', { source: 'schedule' }, 'develop (schedule)'],
    ['forgejo', 'v1', { event: 'release' }, 'ci.yml@release'],
    ['gitea', 'v1', { event: 'release', head_branch: undefined }, 'ci.yml@release'],
  ])('from %s on %s with %j leaves the ticket open', async (producer, branch, more, workflowId) => {
    const repo = `${producer}/elsewhere`;
    await api.send('PUT', `/api/v1/policy?repo=${repo}`, { autoResolve: true });
    await send(producer, buildWebhookPayload(producer, repo));
    await send(producer, buildWebhookPayload(producer, repo, { isFailure: false, branch, at: LATE }, more));
    expect(await fixture.findTicket(repo)).toMatchObject({ status: 'open', redWorkflows: [{ branch: 'main' }] });
    expect(await api.all(`/api/v1/workflows?repo=${repo}`)).toContainEqual(
      expect.objectContaining({ workflowId, status: 'success' }),
    );
  });
});

describe('GitLab', () => {
  it('reads its three spellings of a time as one instant', async () => {
    for (const at of ['2026-07-28 22:09:25 UTC', '2026-07-28 15:09:25 -0700', '2026-07-28T22:09:25.000Z']) {
      await send('gitlab', buildWebhookPayload('gitlab', 'group/sub/times', { at }));
    }
    expect(await fixture.findTicket('group/sub/times')).toMatchObject({
      occurrenceCount: 1,
      redSince: '2026-07-28T22:09:25.000Z',
      workflowName: 'main (push)',
      runUrl: 'https://git.example/group/sub/times/-/pipelines/70',
      failedJobs: [{ name: 'test' }],
    });
  });
});

describe('Jenkins', () => {
  it('counts its two last phases once, under the repository and branch of the URL', async () => {
    const query = '?repo=hinted/api&defaultBranch=trunk';
    await send('jenkins', buildWebhookPayload('jenkins', '', {}, { scm: { branch: 'origin/trunk' } }), { query });
    await send(
      'jenkins',
      buildWebhookPayload(
        'jenkins',
        '',
        { at: LATE },
        { number: 7, phase: 'FINALIZED', scm: { branch: 'origin/trunk' } },
      ),
      { query },
    );
    await send('jenkins', buildWebhookPayload('jenkins', '', { at: LATE }, { scm: { branch: 'origin/main' } }), {
      query,
    });
    expect((await fixture.findTicket('hinted/api')).occurrenceCount).toBe(1);
  });

  describe('a job that is deleted and created again', () => {
    const build = (number, minute, isFailure, more) => ({ number, minute, isFailure, more });
    const timed = (number, minute, isFailure, minutes = 2) =>
      build(number, minute, isFailure, { duration: minutes * 60_000, queue_id: 1_000 + minute });
    async function stateAfter(builds) {
      const repo = `anew/${randomUUID()}`;
      for (const { number, minute, isFailure, more } of builds) {
        const timestamp = Date.parse(EARLY) + minute * 60_000;
        await send('jenkins', buildWebhookPayload('jenkins', repo, { isFailure }, { number, timestamp, ...more }));
      }
      const { status, occurrenceCount, runId } = await fixture.findTicket(repo);
      return `${status} ${occurrenceCount} #${runId}`;
    }
    beforeAll(() => api.send('PUT', '/api/v1/policy?repo=anew/*', { autoResolve: true }));

    it.each([
      ['open 2 #1', [timed(1, 0, true), timed(500, 10, false), timed(1, 20, true)]],
      ['done 2 #1', [timed(500, 0, true), timed(1, 10, true), timed(2, 20, false)]],
      // Not a new numbering: build 7 was slow.
      ['done 1 #7', [timed(7, 200, true, 200), timed(8, 10, false)]],
    ])('ends as %s in any order', async (state, builds) => {
      const orders = fc.shuffledSubarray([...builds, ...builds], { minLength: 2 * builds.length });
      const property = fc.asyncProperty(orders, async (order) => {
        expect(await stateAfter(order)).toBe(state);
      });
      await fc.assert(property, { seed: 20_261_225, numRuns: 8 });
    });

    it('is recognized after an hour, if builds have neither a duration nor a queue id', async () => {
      const before = [build(1, 0, true), build(2, 5, true), build(500, 10, false)];
      expect(await stateAfter([...before, build(499, 40, true)])).toBe('done 3 #499');
      expect(await stateAfter([...before, build(1, 80, true), build(1, 81, true), build(2, 160, true)])).toBe(
        'open 4 #2',
      );
    });
  });

  it('takes the repository from the URL, whatever the job has checked out', async () => {
    await send('jenkins', buildWebhookPayload('jenkins', 'shared/library'), { query: '?repo=meant/api' });
    expect([await fixture.findTicket('meant/api'), await fixture.findTicket('shared/library')]).toMatchObject([
      { occurrenceCount: 1 },
      undefined,
    ]);
  });

  it("is limited to its token's patterns, and Basic authentication works on no other route", async () => {
    const narrow = (await api.post('/api/v1/tokens', { name: 'narrow', role: 'producer', repos: ['mine/*'] })).body
      .token;
    expect((await send('jenkins', buildWebhookPayload('jenkins', 'theirs/api'), { secret: narrow })).status).toBe(403);
    expect((await api.as(undefined).get('/api/v1/me', { authorization: `Basic ${btoa(`x:${token}`)}` })).status).toBe(
      401,
    );
  });
});

describe('CDEvents', () => {
  const event = (repo, minute) => buildWebhookPayload('cdevents', repo, { at: `2026-12-01T09:0${minute}:00Z` });
  const wrap = (data) => ({ specversion: '1.0', id: data.context.id, source: '/ci', type: data.context.type, data });
  const packed = (data) => ({
    ...wrap(data),
    data: undefined,
    data_base64: btoa(JSON.stringify({ ...data, customData: btoa(JSON.stringify(data.customData)) })),
  });

  it('come over HTTP in every mode', async () => {
    const binary = event('modes/http', 1);
    await send('cdevents', binary, {
      headers: { 'ce-type': binary.context.type, 'ce-id': '1', 'ce-specversion': '1.0' },
    });
    await send('cdevents', wrap(event('modes/http', 2)), {
      headers: { 'content-type': 'Application/CloudEvents+JSON; charset=utf-8' },
    });
    const batch = [wrap(binary), packed(event('modes/http', 3)), { ...wrap(binary), type: 'com.example.other' }];
    const headers = { 'content-type': 'application/cloudevents-batch+json' };
    expect((await send('cdevents', batch, { headers })).body).toMatchObject({ accepted: 2, ignored: [{ entry: 3 }] });
    const broken = await send(
      'cdevents',
      [wrap(event('modes/http', 4)), { ...wrap(binary), data: { context: binary.context } }],
      { headers },
    );
    expect([broken.status, broken.body.detail]).toEqual([400, 'Entry 2: subject is required']);
    expect((await fixture.findTicket('modes/http')).occurrenceCount).toBe(3);
  });

  it('come over the topic in every mode', async () => {
    const record = (value, headers, key = 'one') => ({
      key,
      headers,
      value: value && Buffer.from(JSON.stringify(value)),
    });
    const ce_type = event('', 1).context.type;
    await fixture.host.bus.publish(TOPICS.workflowEvents, [
      record(event('modes/topic', 1), { ce_type }),
      record(null, { ce_type }),
      record(wrap(event('modes/topic', 2)), { 'content-type': 'application/cloudevents+json' }),
      record([packed(event('modes/topic', 3)), wrap(event('modes/topic', 2))], {
        'content-type': 'application/cloudevents-batch+json',
      }),
      record(event(undefined, 4), { ce_type }, 'modes/topic'),
      record({ repo: 'modes/topic', status: 'failure', context: 'dev.cdevents.x' }),
    ]);
    await eventually(async () =>
      expect((await api.all('/api/v1/deliveries')).filter(({ via }) => via === 'kafka')).toHaveLength(6),
    );
    expect((await fixture.findTicket('modes/topic')).occurrenceCount).toBe(5);
    expect(await api.all('/api/v1/dead-letters')).toEqual([]);
  });
});

describe("GitHub's webhook, with a token", () => {
  it('names the failing jobs, finds the failure in a cancelled run, and resolves on archiving', async () => {
    const { github } = fixture;
    const repo = github.addRepo();
    const jobs = [
      { name: 'test', conclusion: 'timed_out', step: 'Run jest' },
      { name: 'lint', conclusion: 'cancelled' },
    ];
    for (const run of [github.addRun(repo, 'cancelled'), github.addRun(repo, 'cancelled', { jobs })])
      await sendGithubWebhook(api, WEBHOOK_SECRET, github.webhookPayload(repo, run));
    expect(await fixture.findTicket(repo.name)).toMatchObject({
      occurrenceCount: 1,
      failedJobs: [{ name: 'test', steps: ['Run jest'] }],
      message: 'CI failed on main: Change 2\nFailed: test (Run jest)',
    });
    await sendGithubWebhook(
      api,
      WEBHOOK_SECRET,
      { action: 'archived', repository: github.webhookPayload(repo, repo.runs[0]).repository },
      { 'x-github-event': 'repository' },
    );
    expect((await fixture.findTicket(repo.name)).status).toBe('done');
  });

  it("neither opens nor closes for a fork's branch named main", async () => {
    const { github } = fixture;
    const repo = github.addRepo();
    await api.send('PUT', `/api/v1/policy?repo=${repo.name}`, { autoResolve: true });
    const finish = (conclusion, fields) =>
      sendGithubWebhook(api, WEBHOOK_SECRET, github.webhookPayload(repo, github.addRun(repo, conclusion, fields)));
    await finish('failure', { isFromFork: true });
    expect(await fixture.findTicket(repo.name)).toBeUndefined();
    await finish('failure');
    await finish('success', { isFromFork: true });
    expect((await fixture.findTicket(repo.name)).status).toBe('open');
  });
});

// Other projects' files, which are not part of this repository.
const folder = getTestDataPath('payloads');
const files = folder ? readdirSync(folder, { recursive: true }).filter((name) => name.endsWith('.json')) : [];

(folder ? describe : describe.skip)('real deliveries (needs TEST_DATA_DIR)', () => {
  const asFailure = {
    gitlab: (payload) => ({
      ...payload,
      project: { ...payload.project, id: randomUUID(), path_with_namespace: undefined },
      object_attributes: { ...payload.object_attributes, source: 'push', status: 'failed' },
    }),
    circleci: (payload) => ({
      ...payload,
      workflow: { ...payload.workflow, status: 'failed' },
      pipeline: {
        ...payload.pipeline,
        vcs: { ...payload.pipeline.vcs, branch: 'main', target_repository_url: undefined },
      },
    }),
  };

  it('are all answered, and open a ticket where they fail on the default branch', async () => {
    expect(files).not.toEqual([]);
    for (const [index, file] of files.entries()) {
      const [producer] = file.split(/[\\/]/);
      const text = readFileSync(`${folder}/${file}`, 'utf8');
      const query = `?repo=real/${index}`;
      const { status, body } = await send(producer, text, { query });
      expect([file, status, body.accepted]).toEqual([file, 202, producer === 'cdevents' ? 1 : 0]);
      if (file.endsWith('ping.json')) continue;
      await send(producer, asFailure[producer]?.(JSON.parse(text)) ?? text, { query });
      expect([file, await fixture.findTicket(`real/${index}`)]).toMatchObject([
        file,
        { occurrenceCount: 1, runUrl: expect.stringMatching(/^http/) },
      ]);
    }
  });
});
