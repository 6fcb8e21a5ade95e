import { buildWebhookHeaders, buildWebhookPayload, Cleanup, uniqueName } from '@crowsnest/testing';
import { afterAll, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { IngestTicketsFixture, WEBHOOK_SECRET } from './ingest-tickets-fixture';

const cleanup = new Cleanup();
let fixture, api, token, repo, minute;
beforeAll(async () => {
  ({ api } = fixture = await IngestTicketsFixture.open(cleanup, { CROWSNEST_BRANCHES: 'release/*' }));
  ({ token } = (await api.post('/api/v1/tokens', { name: 'ci', role: 'producer' })).body);
  await api.send('PUT', '/api/v1/policy', { autoResolve: true });
});
beforeEach(() => void ([repo, minute] = [`acme/${uniqueName('api')}`, 0]));
afterAll(() => cleanup.run());

const getTicket = () => fixture.findTicket(repo);
const nextTime = () => fixture.minutesAgo(1_000 - ++minute);
const build = (producer, isFailure, more) => buildWebhookPayload(producer, repo, { isFailure, at: nextTime() }, more);

/** Sends the payloads in turn, and returns the ticket's status and count. */
async function send(producer, payloads, query = '') {
  for (const payload of [payloads].flat()) {
    const body = JSON.stringify(payload);
    const secret = ['jenkins', 'cdevents'].includes(producer) ? token : WEBHOOK_SECRET;
    const headers = buildWebhookHeaders(producer, body, secret, fixture.now());
    expect((await api.as(undefined).post(`/webhooks/${producer}${query}`, body, headers)).status).toBe(202);
  }
  const ticket = await getTicket();
  return ticket && `${ticket.status} ${ticket.occurrenceCount}`;
}

describe('GitLab', () => {
  function pipeline(id, status, jobs, { parent, ...more } = {}) {
    const builds = Object.entries(jobs).map(([name, jobStatus], index) => ({
      id: 100 * id + index,
      name,
      status: jobStatus,
    }));
    const child = parent && { source: 'parent_pipeline' };
    const payload = build('gitlab', false, { id, iid: id, status, ...child, ...more });
    return { ...payload, builds, source_pipeline: parent && { pipeline_id: parent } };
  }

  it('keeps two schedules with different jobs apart', async () => {
    const scheduled = (id, status, job) => pipeline(id, status, { [job]: status }, { source: 'schedule' });
    expect(await send('gitlab', [scheduled(1, 'failed', 'audit'), scheduled(2, 'success', 'backup')])).toBe('open 1');
    expect((await getTicket()).redWorkflows).toMatchObject([
      { note: 'audit has not run since it failed', isFlaky: false },
    ]);
    expect(await send('gitlab', scheduled(3, 'success', 'audit'))).toBe('done 1');
  });

  it.each([
    ['a job in common', { setup: 'failed', audit: 'skipped' }, { setup: 'success', backup: 'success' }],
    ['a failed trigger job, which is not listed', { build: 'success' }, { backup: 'success' }],
    ['only trigger jobs in the other', { audit: 'failed' }, {}],
  ])('keeps two schedules, or two kinds of child, apart that have %s', async (_, failed, other) => {
    const fixed = Object.fromEntries(Object.keys(failed).map((name) => [name, 'success']));
    for (const [count, getFields] of [() => ({ source: 'schedule' }), (id) => ({ parent: 100 + id })].entries()) {
      const run = (id, status, jobs) => pipeline(10 * count + id, status, jobs, getFields(id));
      expect(await send('gitlab', [run(1, 'failed', failed), run(2, 'success', other)])).toBe(`open ${count + 1}`);
      expect(await send('gitlab', run(3, 'success', fixed))).toBe(`done ${count + 1}`);
    }
  });

  it("counts a grandchild's failure once, though its job reports it and each ancestor mirrors it", async () => {
    await api.report({
      repo,
      status: 'failure',
      source: 'gitlab-ci',
      runId: 3,
      job: 'test',
      workflowId: 'main (parent_pipeline)',
    });
    const chain = [
      pipeline(3, 'failed', { test: 'failed' }, { parent: 2 }),
      pipeline(2, 'failed', {}, { parent: 1 }),
      pipeline(1, 'failed', {}),
    ];
    expect(await send('gitlab', chain)).toBe('open 1');
  });

  it('is red if a child fails under a parent that passes, until that job passes', async () => {
    const child = (id, parent, status) => pipeline(id, status, { test: status }, { parent });
    const first = [child(2, 1, 'failed'), child(3, 1, 'success'), pipeline(1, 'success', { build: 'success' })];
    expect(await send('gitlab', first)).toBe('open 1');
    expect(await send('gitlab', child(5, 4, 'success'))).toBe('done 1');
  });

  it.each(['the child', 'the parent'])('counts a mirrored failure once if %s comes first', async (first) => {
    const both = (id, status) => [
      pipeline(id + 1, status, { test: status }, { parent: id }),
      pipeline(id, status, { build: 'success' }),
    ];
    const failed = both(1, 'failed');
    expect(await send('gitlab', [...(first === 'the child' ? failed : failed.toReversed()), ...failed])).toBe('open 1');
    expect(await send('gitlab', both(3, 'success'))).toBe('done 1');
  });

  it("ignores the child of a merge request's pipeline", async () => {
    const child = { ...pipeline(2, 'failed', { test: 'failed' }, { parent: 1 }), merge_request: { id: 5 } };
    expect(await send('gitlab', child)).toBeUndefined();
  });

  it('judges a pipeline that waits at a manual job by the jobs that ran', async () => {
    const waiting = (id) => pipeline(id, 'manual', { test: 'success', deploy: 'manual' }, { finished_at: null });
    expect(await send('gitlab', [pipeline(1, 'failed', { test: 'failed', deploy: 'skipped' }), waiting(2)])).toBe(
      'done 1',
    );
    expect(await send('gitlab', [pipeline(3, 'failed', { test: 'success', deploy: 'failed' }), waiting(4)])).toBe(
      'open 2',
    );
    expect(await send('gitlab', pipeline(4, 'success', { test: 'success', deploy: 'success' }))).toBe('done 2');
  });

  it('lets go of a branch that is deleted', async () => {
    const failed = pipeline(1, 'failed', { test: 'failed' }, { ref: 'release/1' });
    const push = (after) => ({ object_kind: 'push', project: failed.project, ref: 'refs/heads/release/1', after });
    expect(await send('gitlab', [failed, push('abc')])).toBe('open 1');
    expect(await send('gitlab', push('0'.repeat(40)))).toBe('done 1');
  });

  it('lets go of a former default branch once the new one passes', async () => {
    const onMaster = pipeline(1, 'failed', { test: 'failed' }, { ref: 'master' });
    onMaster.project.default_branch = 'master';
    expect(await send('gitlab', [onMaster, pipeline(2, 'success', { test: 'success' })])).toBe('done 1');
  });
});

describe('the same names and numbers in two places', () => {
  const onHost = (payload, host) => JSON.parse(JSON.stringify(payload).replaceAll('git.example', host));
  const RUNS = {
    gitlab: (where, number, isFailure) => onHost(build('gitlab', isFailure, { id: number, iid: number }), where),
    gitea: (where, number, isFailure) =>
      onHost(build('gitea', isFailure, { id: number, run_number: number, run_attempt: 1 }), where),
    forgejo: (where, number, isFailure) =>
      onHost(build('forgejo', isFailure, { id: number, index_in_repo: number }), where),
    jenkins: (where, number, isFailure) =>
      build('jenkins', isFailure, { number, full_url: `https://ci.example/${where}/job/CI/${number}/` }),
    circleci: (where, number, isFailure) => ({ ...build('circleci', isFailure, { number }), project: { id: where } }),
    cdevents: (where, number, isFailure) => {
      const { context, subject, customData } = build('cdevents', isFailure);
      const id = `run-${number}`;
      return {
        context: { ...context, source: `/${where}/pipelineruns/${id}` },
        subject: { ...subject, id },
        customData,
      };
    },
  };

  it.each(Object.entries(RUNS))('stay apart for %s, on one ticket', async (producer, run) => {
    expect(
      await send(producer, [run('a.example', 12, true), run('b.example', 900, false), run('a.example', 13, true)]),
    ).toBe('open 2');
    expect(await send(producer, run('a.example', 14, false))).toBe('done 2');
    expect(await send(producer, [run('a.example', 901, true), run('b.example', 901, true)])).toBe('open 4');
    expect((await getTicket()).redWorkflowCount).toBe(2);
  });
});

describe.each([
  ['forgejo', { id: 70, index_in_repo: 7 }, { id: 80, index_in_repo: 8 }],
  ['gitea', { id: 70, run_number: 7 }, { id: 80, run_number: 8 }],
])("%s's webhook and a report from inside its job", (producer, first, second) => {
  const report = (status, number) =>
    api.report({
      repo,
      status,
      source: `${producer}-actions`,
      repoHost: 'git.example',
      workflowName: 'CI',
      job: 'test',
      runId: 10 * number,
      runNumber: number,
    });

  it.each(['the report', 'the webhook'])('are one run of one workflow if %s comes first', async (order) => {
    const steps = [() => report('failure', 7), () => send(producer, build(producer, true, first))];
    for (const step of order === 'the report' ? steps : steps.toReversed()) await step();
    expect(await getTicket()).toMatchObject({ occurrenceCount: 1, redWorkflowCount: 1 });
    expect(await send(producer, build(producer, false, second))).toBe('done 1');
  });
});

describe('Buildkite', () => {
  const numbered = (number, isFailure, more) => build('buildkite', isFailure, { id: `b-${number}`, number, ...more });
  const waiting = (number) => numbered(number, false, { blocked: true, blocked_state: 'passed' });

  it('is green once a build passes up to its block step', async () => {
    expect(await send('buildkite', [numbered(1, true), waiting(2)])).toBe('done 1');
  });

  it('stays red if it was the part after the block step that failed', async () => {
    expect(await send('buildkite', [waiting(1), numbered(1, true), waiting(2), waiting(3), waiting(4)])).toBe('open 1');
    expect(await send('buildkite', numbered(4, false))).toBe('done 1');
  });

  it('has no verdict for a build that only shows as failed while it waits', async () => {
    const blocked = { blocked: true, blocked_state: 'failed' };
    expect(await send('buildkite', numbered(1, true, blocked))).toBeUndefined();
    expect(await send('buildkite', numbered(2, true, { ...blocked, jobs: [{ state: 'failed' }] }))).toBe('open 1');
    expect(await send('buildkite', numbered(3, true, { blocked: true, blocked_state: 'passed' }))).toBe('open 2');
  });
});

describe('CircleCI', () => {
  it('is red for a workflow that is unauthorized', async () => {
    const payload = build('circleci', true);
    expect(await send('circleci', { ...payload, workflow: { ...payload.workflow, status: 'unauthorized' } })).toBe(
      'open 1',
    );
  });
});

describe('Jenkins', () => {
  const job = (url, branch, isFailure = true) => ({
    ...build('jenkins', isFailure, { number: minute, scm: { branch } }),
    url,
  });

  it.each([
    ['job/api/job/feature%252Flogin/', undefined, '', false],
    ['job/api/job/release%252F2/', undefined, '', true],
    ['job/api/job/main/', undefined, '', true],
    ['job/team/job/nightly/', undefined, '', true],
    ['job/api/job/typo/', undefined, '&runBranch=typo', false],
    ['job/api/job/typo/', undefined, '&defaultBranch=main&branch=typo', false],
    ['job/api/', 'origin/trunk', '&branch=trunk', true],
    ['job/api/', 'upstream/main', '', true],
    ['job/api/', 'refs/remotes/gitlab/release/2', '', true],
    ['job/api/', 'upstream/release/2', '', true],
    ['job/api/', 'origin/feature/main', '', false],
    ['job/api/job/feature%252Fmain/', 'feature/main', '', false],
  ])('for %s on %s with "%s", opens a ticket: %s', async (url, branch, query, counts) => {
    expect(await send('jenkins', job(url, branch), `?repo=${repo}${query}`)).toBe(counts ? 'open 1' : undefined);
  });

  it("has one state for a branch's job, whether or not a build names its branch", async () => {
    const url = 'job/api/job/release%252F2/';
    await api.report({ repo, status: 'failure', source: 'jenkins', workflowId: `${url}@release/2` });
    expect(await send('jenkins', [job(url, undefined), job(url, 'release/2', false)], `?repo=${repo}`)).toBe('done 2');
  });

  it('lets a pass clear a feature branch whose failure had counted', async () => {
    const url = 'job/api/job/feature%252Flogin/';
    await api.report({ repo, status: 'failure', source: 'jenkins', workflowId: url });
    expect(await send('jenkins', job(url, undefined, false), `?repo=${repo}`)).toBe('done 1');
  });
});
