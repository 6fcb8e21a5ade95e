import { createHmac, randomUUID } from 'node:crypto';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { TOPICS } from '@crowsnest/contracts';
import { Cleanup, sendGithubWebhook, eventually, recordTopic } from '@crowsnest/testing';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { Webhook } from 'standardwebhooks';
import { TicketsFixture, SECRET, SIGNING_TOKEN } from './fleet';

const cleanup = new Cleanup();
let fleet, api, token, published;
beforeAll(async () => {
  fleet = await TicketsFixture.open(cleanup);
  ({ api } = fleet);
  ({ token } = (await api.post('/api/v1/tokens', { name: 'ci', role: 'producer' })).body);
  published = recordTopic(fleet.host.bus, TOPICS.workflowRuns, cleanup);
});
afterAll(() => cleanup.run());

const hmac = (secret, text) => createHmac('sha256', secret).update(text).digest('hex');
const seconds = () => Math.floor(fleet.now().getTime() / 1000);
const [EARLY, LATE] = ['2026-12-01T09:30:00Z', '2026-12-01T09:40:00Z'];
const VARIABLE = 'a-secret-variable';

const HEADERS = {
  gitlab: (_, secret) => ({ 'x-gitlab-event': 'Pipeline Hook', 'x-gitlab-token': secret }),
  gitea: (body, secret) => ({ 'x-gitea-event': 'workflow_run', 'x-gitea-signature': hmac(secret, body) }),
  forgejo: (body, secret) => ({ 'x-forgejo-event': 'action_run_failure', 'x-forgejo-signature': hmac(secret, body) }),
  buildkite: (body, secret) => ({
    'x-buildkite-event': 'build.finished',
    'x-buildkite-signature': `timestamp=${seconds()},signature=${hmac(secret, `${seconds()}.${body}`)}`,
  }),
  circleci: (body, secret) => ({ 'circleci-signature': `v2=abc,v1=${hmac(secret, body)}` }),
  jenkins: (_, secret) => ({ authorization: `Basic ${btoa(`jenkins:${secret === SECRET ? token : secret}`)}` }),
  cdevents: (_, secret) => ({ authorization: `Bearer ${secret === SECRET ? token : secret}` }),
};

function send(producer, payload, { secret = SECRET, query = '', headers } = {}) {
  const body = typeof payload === 'string' ? payload : JSON.stringify(payload);
  return api
    .as(undefined)
    .post(`/webhooks/${producer}${query}`, body, { ...HEADERS[producer](body, secret), ...headers });
}

const repository = (repo) => ({
  id: repo,
  full_name: repo,
  default_branch: 'main',
  html_url: `https://git.example/${repo}`,
});

/** Run 7 on `main`, in each producer's own words. */
const PAYLOADS = {
  gitlab: ({ repo, red, branch, at }, more) => ({
    object_kind: 'pipeline',
    object_attributes: {
      id: 70,
      iid: 7,
      ref: branch,
      tag: false,
      sha: 'abc',
      source: 'push',
      status: red ? 'failed' : 'success',
      finished_at: at,
      variables: [{ key: 'K', value: VARIABLE }],
      ...more,
    },
    project: { id: repo, path_with_namespace: repo, default_branch: 'main', web_url: `https://git.example/${repo}` },
    builds: [
      { id: 1, name: 'lint', status: 'failed', allow_failure: true },
      { id: 2, name: 'test', status: 'failed', allow_failure: false },
    ],
  }),
  gitea: ({ repo, red, branch, at }, more) => ({
    action: 'completed',
    repository: repository(repo),
    workflow: { id: 'ci.yml', name: 'CI' },
    workflow_run: {
      id: 70,
      run_number: 7,
      run_attempt: 0,
      path: `ci.yml@refs/heads/${branch}`,
      event: 'push',
      head_branch: branch,
      head_sha: 'abc',
      conclusion: red ? 'failure' : 'success',
      completed_at: at,
      ...more,
    },
  }),
  forgejo: ({ repo, red, branch, at }, more) => ({
    action: red ? 'failure' : 'success',
    run: {
      id: 70,
      index_in_repo: 7,
      repository: repository(repo),
      workflow_id: 'ci.yml',
      prettyref: branch,
      commit_sha: 'abc',
      event: 'push',
      status: red ? 'failure' : 'success',
      stopped: at,
      ...more,
    },
  }),
  buildkite: ({ repo, red, branch, at }, more) => ({
    event: 'build.finished',
    pipeline: { id: 'p-1', name: 'CI', repository: `git@git.example:${repo}.git`, default_branch: 'main' },
    build: {
      id: 'b-70',
      number: 7,
      state: red ? 'failed' : 'passed',
      branch,
      commit: 'abc',
      pull_request: null,
      finished_at: at,
      env: { K: VARIABLE },
      ...more,
    },
  }),
  circleci: ({ repo, red, branch, at }, more) => ({
    type: 'workflow-completed',
    workflow: { id: `w-${at}`, name: 'CI', status: red ? 'failed' : 'success', stopped_at: at },
    pipeline: {
      number: 7,
      trigger_parameters: {
        git: { checkout_url: `https://me:${VARIABLE}@git.example/${repo}.git`, branch, checkout_sha: 'abc' },
      },
      ...more,
    },
  }),
  jenkins: ({ repo, red, branch, at }, more) => ({
    name: 'CI',
    url: 'job/CI/',
    build: {
      number: at === EARLY ? 7 : 8,
      phase: 'COMPLETED',
      status: red ? 'FAILURE' : 'SUCCESS',
      timestamp: Date.parse(at),
      scm: { url: `https://git.example/${repo}.git`, branch: `origin/${branch}`, commit: 'abc' },
      parameters: { K: VARIABLE },
      log: VARIABLE,
      ...more,
    },
  }),
  cdevents: ({ repo, red, branch, at }, more) => ({
    context: { id: randomUUID(), source: '/ci', type: 'dev.cdevents.pipelinerun.finished.0.2.0', timestamp: at },
    subject: { id: 'run-70', content: { pipelineName: 'CI', outcome: red ? 'failure' : 'success', ...more } },
    customData: { repo, branch, commit: 'abc', K: VARIABLE },
  }),
};
const payloadOf = (producer, repo, facts, more) =>
  PAYLOADS[producer]({ repo, red: true, branch: 'main', at: EARLY, ...facts }, more);
const reasonOf = ({ status, body }) => [status, body.accepted, body.ignored?.[0]?.reason];
const lastDelivery = async () => (await api.get('/api/v1/deliveries?limit=1')).body.items[0];

describe.each(Object.keys(PAYLOADS))('%s', (producer) => {
  it('counts a failure once, and a later attempt apart, which a late one does not outrank', async () => {
    const repo = `${producer}/attempts`;
    for (const at of [EARLY, EARLY])
      expect((await send(producer, payloadOf(producer, repo, { at }))).body).toEqual({ accepted: 1, ignored: [] });
    expect(await fleet.ticketOf(repo)).toMatchObject({
      occurrenceCount: 1,
      source: expect.stringContaining(producer),
      redWorkflows: [{ redSince: '2026-12-01T09:30:00.000Z', firstRedCommit: 'abc', branch: 'main' }],
    });
    await send(producer, payloadOf(producer, repo, { at: LATE }));
    expect((await fleet.ticketOf(repo)).occurrenceCount).toBe(2);

    await api.send('PUT', `/api/v1/policy?repo=${producer}/flaky`, { autoResolve: true });
    await send(producer, payloadOf(producer, `${producer}/flaky`, { at: LATE, red: false }));
    await send(producer, payloadOf(producer, `${producer}/flaky`));
    expect((await fleet.ticketOf(`${producer}/flaky`)).status).toBe('done');
    expect(await api.all(`/api/v1/workflows?repo=${producer}/flaky`)).toContainEqual(
      expect.objectContaining({ status: 'success', isFlaky: true }),
    );
  });

  it('refuses a wrong secret, and ignores another branch', async () => {
    const repo = `${producer}/none`;
    expect((await send(producer, payloadOf(producer, repo), { secret: 'guess' })).status).toBe(401);
    expect((await api.as(undefined).post(`/webhooks/${producer}`, payloadOf(producer, repo))).status).toBe(401);
    expect(reasonOf(await send(producer, payloadOf(producer, repo, { branch: 'feature' })))).toEqual([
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
    expect(await fleet.ticketOf(repo)).toBeUndefined();
  });

  it('answers 400 to what cannot be read, and lists that without its text', async () => {
    expect((await send(producer, `{"token": ${VARIABLE}}`)).status).toBe(400);
    expect(await lastDelivery()).toMatchObject({
      via: `${producer}-webhook`,
      outcome: 'refused',
      reason: expect.stringContaining('not valid JSON'),
    });
    expect(
      JSON.stringify(await api.all('/api/v1/deliveries')) + published.map(({ value }) => value).join(),
    ).not.toContain('a-secret');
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
    await send(producer, payloadOf(producer, repo));
    await send(producer, payloadOf(producer, repo, { red: false, branch, at: LATE }, more));
    expect(await fleet.ticketOf(repo)).toMatchObject({ status: 'open', redWorkflows: [{ branch: 'main' }] });
    expect(await api.all(`/api/v1/workflows?repo=${repo}`)).toContainEqual(
      expect.objectContaining({ workflowId, status: 'success' }),
    );
  });
});

describe('a signed delivery of no use', () => {
  it.each([
    ['gitlab', { source: 'parent_pipeline' }, 'child pipeline'],
    ['gitlab', { source: 'merge_request_event' }, 'merge request'],
    ['gitlab', { tag: true }, 'tag'],
    ['gitlab', { status: 'running', finished_at: null }, 'no verdict'],
    ['gitlab', { status: 'constructor' }, 'no verdict'],
    ['gitea', { event: 'pull_request' }, 'pull request'],
    ['gitea', { head_branch: undefined }, 'no branch'],
    ['forgejo', { is_fork_pull_request: true }, 'pull request'],
    ['forgejo', { status: 'cancelled' }, 'no verdict'],
    ['buildkite', { state: 'passed', blocked: true }, 'blocked'],
    ['buildkite', { pull_request: { id: '5' } }, 'pull request'],
    [
      'circleci',
      {
        vcs: {
          origin_repository_url: 'https://git.example/x/y',
          target_repository_url: 'https://git.example/a/b',
          branch: 'main',
        },
      },
      'fork',
    ],
    ['jenkins', { phase: 'STARTED' }, 'not completed'],
    ['jenkins', { status: 'ABORTED' }, 'no verdict'],
    ['jenkins', { scm: {} }, '?repo='],
    ['cdevents', { outcome: 'cancel' }, 'no verdict'],
  ])('from %s with %j gets 202 and a reason', async (producer, more, reason) => {
    expect(reasonOf(await send(producer, payloadOf(producer, 'a/b', {}, more)))).toEqual([
      202,
      0,
      expect.stringContaining(reason),
    ]);
  });

  it.each([
    ['gitlab', { object_kind: 'push' }, {}],
    ['gitea', {}, { 'x-gitea-event': 'push' }],
    ['forgejo', {}, { 'x-forgejo-event': 'workflow_job' }],
    ['buildkite', { event: 'ping' }, { 'x-buildkite-event': 'ping' }],
    ['circleci', { type: 'job-completed' }, {}],
    ['cdevents', { context: { type: 'dev.cdevents.build.started.0.1.0' } }, {}],
  ])('from %s of another kind does too', async (producer, payload, headers) => {
    expect(reasonOf(await send(producer, payload, { headers }))).toEqual([202, 0, expect.any(String)]);
  });
});

describe('GitLab', () => {
  it('reads its three spellings of a time as one instant', async () => {
    for (const at of ['2026-07-28 22:09:25 UTC', '2026-07-28 15:09:25 -0700', '2026-07-28T22:09:25.000Z']) {
      await send('gitlab', payloadOf('gitlab', 'group/sub/times', { at }));
    }
    expect(await fleet.ticketOf('group/sub/times')).toMatchObject({
      occurrenceCount: 1,
      redSince: '2026-07-28T22:09:25.000Z',
      workflowName: 'main (push)',
      runUrl: 'https://git.example/group/sub/times/-/pipelines/70',
      failedJobs: [{ name: 'test' }],
    });
  });

  it('may sign by Standard Webhooks, within five minutes', async () => {
    const body = JSON.stringify(payloadOf('gitlab', 'standard/api'));
    const statusAt = async (time, signed = body) => {
      const signature = new Webhook(SIGNING_TOKEN).sign('msg', new Date(time * 1000), signed);
      const headers = { 'webhook-id': 'msg', 'webhook-timestamp': String(time), 'webhook-signature': signature };
      return (await api.as(undefined).post('/webhooks/gitlab', body, headers)).status;
    };
    expect([await statusAt(seconds()), await statusAt(seconds() - 400), await statusAt(seconds(), '{}')]).toEqual([
      202, 401, 401,
    ]);
  });
});

describe('Buildkite', () => {
  it('may send its token in plain', async () => {
    const statusWith = async (secret) =>
      (
        await api
          .as(undefined)
          .post('/webhooks/buildkite', payloadOf('buildkite', 'plain/api'), { 'x-buildkite-token': secret })
      ).status;
    expect([await statusWith(SECRET), await statusWith('guess')]).toEqual([202, 401]);
  });
});

describe('Jenkins', () => {
  it('counts its two last phases once, under the repository and branch of the URL', async () => {
    const query = '?repo=hinted/api&defaultBranch=trunk';
    await send('jenkins', payloadOf('jenkins', '', {}, { scm: { branch: 'origin/trunk' } }), { query });
    await send(
      'jenkins',
      payloadOf('jenkins', '', { at: LATE }, { number: 7, phase: 'FINALIZED', scm: { branch: 'origin/trunk' } }),
      { query },
    );
    await send('jenkins', payloadOf('jenkins', '', { at: LATE }, { scm: { branch: 'origin/main' } }), { query });
    expect((await fleet.ticketOf('hinted/api')).occurrenceCount).toBe(1);
  });

  describe('a job that is made anew', () => {
    const build = (number, minute, red, more) => ({ number, minute, red, more });
    const timed = (number, minute, red, minutes = 2) =>
      build(number, minute, red, { duration: minutes * 60_000, queue_id: 1_000 + minute });
    async function stateAfter(builds) {
      const repo = `anew/${randomUUID()}`;
      for (const { number, minute, red, more } of builds) {
        const timestamp = Date.parse(EARLY) + minute * 60_000;
        await send('jenkins', payloadOf('jenkins', repo, { red }, { number, timestamp, ...more }));
      }
      const { status, occurrenceCount, runId } = await fleet.ticketOf(repo);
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
      const property = fc.asyncProperty(orders, async (order) => expect(await stateAfter(order)).toBe(state));
      await fc.assert(property, { seed: 20_261_225, numRuns: 8 });
    });

    it('is known after an hour, where builds have neither a duration nor a queue id', async () => {
      const before = [build(1, 0, true), build(2, 5, true), build(500, 10, false)];
      expect(await stateAfter([...before, build(499, 40, true)])).toBe('done 3 #499');
      expect(await stateAfter([...before, build(1, 80, true), build(1, 81, true), build(2, 160, true)])).toBe(
        'open 4 #2',
      );
    });
  });

  it('takes the repository from the URL, whatever the job has checked out', async () => {
    await send('jenkins', payloadOf('jenkins', 'shared/library'), { query: '?repo=meant/api' });
    expect([await fleet.ticketOf('meant/api'), await fleet.ticketOf('shared/library')]).toMatchObject([
      { occurrenceCount: 1 },
      undefined,
    ]);
  });

  it("keeps to its token's patterns, and Basic works nowhere else", async () => {
    const narrow = (await api.post('/api/v1/tokens', { name: 'narrow', role: 'producer', repos: ['mine/*'] })).body
      .token;
    expect((await send('jenkins', payloadOf('jenkins', 'theirs/api'), { secret: narrow })).status).toBe(403);
    expect((await api.as(undefined).get('/api/v1/me', { authorization: `Basic ${btoa(`x:${token}`)}` })).status).toBe(
      401,
    );
  });
});

describe('CDEvents', () => {
  const event = (repo, minute) => payloadOf('cdevents', repo, { at: `2026-12-01T09:0${minute}:00Z` });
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
    expect((await fleet.ticketOf('modes/http')).occurrenceCount).toBe(3);
  });

  it('come over the topic in every mode', async () => {
    const record = (value, headers, key = 'one') => ({
      key,
      headers,
      value: value && Buffer.from(JSON.stringify(value)),
    });
    const ce_type = event('', 1).context.type;
    await fleet.host.bus.publish(TOPICS.workflowEvents, [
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
    expect((await fleet.ticketOf('modes/topic')).occurrenceCount).toBe(5);
    expect(await api.all('/api/v1/dead-letters')).toEqual([]);
  });
});

describe("GitHub's webhook, with a token", () => {
  it('names the failing jobs, finds the failure in a cancelled run, and resolves on archiving', async () => {
    const { github } = fleet;
    const repo = github.addRepo();
    const jobs = [
      { name: 'test', conclusion: 'timed_out', step: 'Run jest' },
      { name: 'lint', conclusion: 'cancelled' },
    ];
    for (const run of [github.addRun(repo, 'cancelled'), github.addRun(repo, 'cancelled', { jobs })])
      await sendGithubWebhook(api, SECRET, github.webhookPayload(repo, run));
    expect(await fleet.ticketOf(repo.name)).toMatchObject({
      occurrenceCount: 1,
      failedJobs: [{ name: 'test', steps: ['Run jest'] }],
      message: 'CI failed on main: Change 2\nFailed: test (Run jest)',
    });
    await sendGithubWebhook(
      api,
      SECRET,
      { action: 'archived', repository: github.webhookPayload(repo, repo.runs[0]).repository },
      { 'x-github-event': 'repository' },
    );
    expect((await fleet.ticketOf(repo.name)).status).toBe('done');
  });

  it("neither opens nor closes for a fork's branch named main", async () => {
    const { github } = fleet;
    const repo = github.addRepo();
    await api.send('PUT', `/api/v1/policy?repo=${repo.name}`, { autoResolve: true });
    const finish = (conclusion, fields) =>
      sendGithubWebhook(api, SECRET, github.webhookPayload(repo, github.addRun(repo, conclusion, fields)));
    await finish('failure', { isFromFork: true });
    expect(await fleet.ticketOf(repo.name)).toBeUndefined();
    await finish('failure');
    await finish('success', { isFromFork: true });
    expect((await fleet.ticketOf(repo.name)).status).toBe('open');
  });
});

describe('recent deliveries', () => {
  it('keep the last 500, which bad signatures cannot crowd out', async () => {
    for (let number = 0; number < 1_020; number++) await api.report({ repo: `heap/${number}`, status: 'skipped' });
    for (let sent = 0; sent < 20; sent++) await sendGithubWebhook(api, 'guess', {});
    const listed = await api.all('/api/v1/deliveries');
    expect([listed.length, listed[0].outcome, listed[1].repos, listed.at(-1).repos]).toEqual([
      500,
      'refused',
      ['heap/1019'],
      ['heap/521'],
    ]);
    expect(await api.all('/api/v1/deliveries?repo=HEAP/700')).toMatchObject([{ outcome: 'ignored', via: 'api' }]);
  });
});

// Other projects' files, which are not part of this repository.
const FOLDER = '../shared/payloads';
const files = existsSync(FOLDER)
  ? readdirSync(FOLDER, { recursive: true }).filter((name) => name.endsWith('.json'))
  : [];

(files.length > 0 ? describe : describe.skip)('real deliveries', () => {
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
    for (const [index, file] of files.entries()) {
      const [producer] = file.split(/[\\/]/);
      const text = readFileSync(`${FOLDER}/${file}`, 'utf8');
      const query = `?repo=real/${index}`;
      const { status, body } = await send(producer, text, { query });
      expect([file, status, body.accepted]).toEqual([file, 202, producer === 'cdevents' ? 1 : 0]);
      if (file.endsWith('ping.json')) continue;
      await send(producer, asFailure[producer]?.(JSON.parse(text)) ?? text, { query });
      expect([file, await fleet.ticketOf(`real/${index}`)]).toMatchObject([
        file,
        { occurrenceCount: 1, runUrl: expect.stringMatching(/^http/) },
      ]);
    }
  });
});
