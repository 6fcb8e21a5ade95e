import { Cleanup, eventually, sendGithubWebhook, shuffled, uniqueName } from '@crowsnest/testing';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { IngestTicketsFixture, WEBHOOK_SECRET } from './ingest-tickets-fixture';

const cleanup = new Cleanup();
let fixture, api, github, owner, repo;
beforeAll(async () => void ({ api, github } = fixture = await IngestTicketsFixture.open(cleanup)));
beforeEach(async () => {
  owner = uniqueName('org');
  fixture.advanceMinutes(61);
  await api.send('PUT', `/api/v1/policy?repo=${owner}/*`, { autoResolve: true });
  repo = github.addRepo({ name: `${owner}/api` });
});
afterEach(async () => {
  for (const { id } of await api.all('/api/v1/watches')) await api.send('DELETE', `/api/v1/watches/${id}`);
  expect(github.schemaErrors).toEqual([]);
});
afterAll(() => cleanup.run());

const DAY = 24 * 60;
const job = (name, conclusion, fields) => ({ name, conclusion, ...fields });
const BACKEND_FAILS = { jobs: [job('backend', 'failure'), job('docs', 'success')] };
const DOCS_ONLY = { jobs: [job('backend', 'skipped'), job('docs', 'success')] };
const ALL_PASS = { jobs: [job('backend', 'success'), job('docs', 'success')] };
const TIMED_OUT = 'The job has exceeded the maximum execution time of 10m0s';
const SUPERSEDED = 'Canceling since a higher priority waiting request for ci-main exists';

const getTicket = () => fixture.findTicket(repo.name);
const getState = async () => {
  const ticket = await getTicket();
  return ticket && `${ticket.status} ${ticket.occurrenceCount}`;
};
const getTurns = async () =>
  (await api.all(`/api/v1/tickets/${(await getTicket()).id}/history`)).reverse().flatMap(({ turn }) => turn ?? []);
const getStats = async (query = `repo=${repo.name}`) => (await api.get(`/api/v1/stats?${query}`)).body;
const getGate = async (scope = repo.name) => (await api.get(`/api/v1/gate?repo=${scope}`)).body;
const sendRun = (run) => sendGithubWebhook(api, WEBHOOK_SECRET, github.webhookPayload(repo, run));
const addPastRun = (days, conclusion, fields) =>
  github.addRun(repo, conclusion, { createdAt: fixture.minutesAgo(days * DAY), ...fields });
const countCalls = (route) => github.calls.filter((call) => call.includes(`/${repo.name}/`) && route.test(call)).length;
async function watch() {
  await api.post('/api/v1/watches', { target: owner });
  await fixture.poll();
}

describe.each(['webhook', 'watch'])('by %s', (channel) => {
  const deliver = (run) => (channel === 'webhook' ? sendRun(run) : fixture.poll());
  async function finish(conclusion, fields) {
    fixture.advanceMinutes(1);
    await deliver(github.addRun(repo, conclusion, fields));
    return getState();
  }
  beforeEach(() => (channel === 'watch' ? watch() : undefined));

  it('a failed job stays red while it is skipped, and only then are the jobs of a pass read', async () => {
    await finish('success', ALL_PASS);
    expect(countCalls(/jobs$/)).toBe(0);
    expect([await finish('failure', BACKEND_FAILS), await finish('success', DOCS_ONLY)]).toEqual(['open 1', 'open 1']);
    expect((await getTicket()).redWorkflows).toMatchObject([{ note: 'backend has not run since it failed' }]);
    expect([await finish('success', ALL_PASS), await finish('success', DOCS_ONLY)]).toEqual(['done 1', 'done 1']);
    expect([await getTurns(), countCalls(/jobs$/)]).toEqual([['broke', 'fixed'], 3]);
  });

  it.each([
    ['skipped it', [DOCS_ONLY, DOCS_ONLY, DOCS_ONLY, DOCS_ONLY], 'open 1', ['broke']],
    ['ran it once', [DOCS_ONLY, ALL_PASS, DOCS_ONLY, DOCS_ONLY, DOCS_ONLY], 'done 1', []],
  ])('a failure arrives after newer passes that %s', async (_, passes, state, turns) => {
    const slow = github.addRun(repo, undefined);
    for (const jobs of passes) await finish('success', jobs);
    slow.attempts[0] = { conclusion: 'failure', finishedAt: fixture.minutesAgo(0), ...BACKEND_FAILS };
    await deliver(slow);
    // `findTicket` reports a run of its own each time that it waits.
    const markers = passes.length + 2;
    expect([await getState(), await getTurns(), (await getStats()).runs]).toEqual([
      state,
      turns,
      passes.length + 1 + markers,
    ]);
  });

  it('a cancelled run clears nothing, even if it counts as a failure', async () => {
    await finish('failure', BACKEND_FAILS);
    await finish('cancelled', { jobs: [job('backend', 'success'), job('docs', 'cancelled')] });
    await finish('cancelled', { jobs: [job('backend', 'success'), job('docs', 'failure')] });
    expect(await finish('success', DOCS_ONLY)).toBe('open 2');
  });

  it('a job that hits its time limit is red', async () => {
    await finish('cancelled', {
      jobs: [job('lint', 'success'), job('test', 'cancelled', { step: 'Run jest', annotation: TIMED_OUT })],
    });
    expect(await getTicket()).toMatchObject({
      status: 'open',
      message: 'CI timed out on main: Change 1\nFailed: test (Run jest)',
    });
  });

  it('without access to checks, only a job that ran for the default limit is known to have timed out', async () => {
    repo.hidesChecks = true;
    expect(await finish('cancelled', { jobs: [job('test', 'cancelled')] })).toBeUndefined();
    expect(await finish('cancelled', { jobs: [job('test', 'cancelled', { seconds: [0, 6 * 3_600] })] })).toBe('open 1');
  });

  it.each(['cancelled', 'failure'])(
    'a superseded run whose summary job fails, and which ends as %s, is nothing',
    async (conclusion) => {
      const jobs = [
        job('test', 'cancelled', { annotation: SUPERSEDED }),
        job('summary', 'failure', { seconds: [62, 65] }),
      ];
      expect(await finish(conclusion, { jobs })).toBeUndefined();
    },
  );

  it.each([
    [
      'another job',
      [
        job('test', 'failure', { seconds: [0, 30] }),
        job('e2e', 'cancelled'),
        job('summary', 'failure', { seconds: [62, 65] }),
      ],
    ],
    ['the same job', [job('test', 'cancelled', { step: 'Run jest', stepConclusion: 'failure' })]],
  ])('a run that %s cancels after a real failure is red', async (_, jobs) => {
    await finish('cancelled', { jobs });
    expect(await getTicket()).toMatchObject({ status: 'open', failedJobs: [{ name: 'test' }] });
  });

  it('a real failure counts although a newer run has cancelled one other job', async () => {
    const preview = job('preview', 'cancelled', { seconds: [0, 10], annotation: SUPERSEDED });
    const jobs = [
      preview,
      job('build', 'success', { seconds: [0, 100] }),
      job('e2e', 'failure', { seconds: [105, 120] }),
    ];
    expect(await finish('failure', { jobs })).toBe('open 1');
  });

  it('a skipped matrix job with a very long name keeps its legs red', async () => {
    const name = (os) => `Integration tests on ${os} ${'with many more words '.repeat(5)}(release build)`;
    await finish('failure', { jobs: [job(name('linux'), 'failure')] });
    expect(await finish('success', { jobs: [job(name('${{ matrix.os }}'), 'skipped')] })).toBe('open 1');
    expect(await finish('success', { jobs: [job(name('linux'), 'success')] })).toBe('done 1');
  });

  it("runs under GitHub's placeholder workflow are red until a real run passes", async () => {
    repo.workflows.push({ id: 2, name: '', state: 'deleted', path: 'BuildFailed' });
    await finish('success');
    expect([
      await finish('startup_failure', { workflowId: 2 }),
      await finish('startup_failure', { workflowId: 2 }),
    ]).toEqual(['open 1', 'open 2']);
    expect([await finish('success'), await getTurns()]).toEqual(['done 2', ['broke', 'fixed']]);
  });

  it("a Pages build counts on its own branch, and Dependabot's run does not", async () => {
    repo.workflows.push(
      { id: 2, name: 'pages-build-deployment', state: 'active', path: 'dynamic/pages/pages-build-deployment' },
      { id: 3, name: 'Dependabot Updates', state: 'active', path: 'dynamic/dependabot/dependabot-updates' },
    );
    const pages = { workflowId: 2, event: 'dynamic', branch: 'gh-pages' };
    expect(await finish('failure', { workflowId: 3, event: 'dynamic' })).toBeUndefined();
    expect([await finish('failure', pages), await finish('success', pages)]).toEqual(['open 1', 'done 1']);
  });

  it('a second red workflow is announced too', async () => {
    repo.workflows.push({ id: 2, name: 'Deploy', state: 'active' });
    for (const workflowId of [1, 2, 2]) await finish('failure', { workflowId });
    expect(await getTurns()).toEqual(['broke', 'broke']);
  });

  it("a red workflow's file is renamed, and the new one passes", async () => {
    await finish('failure', BACKEND_FAILS);
    repo.workflows.push({ id: 2, name: 'CI', state: 'active' });
    expect(await finish('success', { workflowId: 2 })).toBe('open 1');
    repo.workflows[0].state = 'deleted';
    expect(await finish('success', { workflowId: 2 })).toBe('done 1');
  });

  it('the branch of a red workflow is deleted', async () => {
    await finish('failure', { event: 'schedule', branch: 'next/2' });
    expect(await finish('success')).toBe('open 1');
    repo.deletedBranches = ['next/2'];
    expect(await finish('success')).toBe('done 1');
  });

  it("a job's own report and the host's count once, and the host's jobs decide", async () => {
    const run = github.addRun(repo, 'failure', BACKEND_FAILS);
    const report = (status, { id, number }, name) =>
      api.report({
        repo: repo.name,
        status,
        source: 'github-actions',
        workflowName: 'CI',
        runId: id,
        runNumber: number,
        job: name,
      });
    await report('failure', run, 'backend-job');
    await deliver(run);
    const next = github.addRun(repo, 'success', ALL_PASS);
    await report('success', next, 'docs-job');
    expect(await getState()).toBe('open 1');
    await deliver(next);
    expect([await getState(), await getTurns()]).toEqual(['done 1', ['broke', 'fixed']]);
  });
});

describe('by webhook', () => {
  it.each([1, 2, 3, 4])(
    'runs with skipped, added and removed jobs end the same in the order of seed %i',
    async (seed) => {
      const REMOVED = { jobs: [job('docs', 'success'), job('backend', 'skipped')] };
      const runs = [
        ['failure', { jobs: [job('old', 'failure'), job('backend', 'success')] }],
        ['failure', { jobs: [job('old', 'skipped'), job('backend', 'failure')] }],
        ['success', { jobs: [job('old', 'skipped'), job('backend', 'skipped'), job('docs', 'success')] }],
        ['failure', { jobs: [job('old', 'skipped'), job('backend', 'skipped'), job('docs', 'failure')] }],
        ...Array(5).fill(['success', REMOVED]),
      ].map(([conclusion, jobs], index) => addPastRun(1 - index / 10, conclusion, jobs));
      for (const run of shuffled([...runs, ...runs], seed)) await sendRun(run);
      expect(await getTicket()).toMatchObject({
        status: 'open',
        occurrenceCount: 3,
        redWorkflows: [{ redJobs: ['backend'], redSince: runs[0].createdAt }],
      });
    },
  );

  it('a pass whose jobs cannot be read stands until the next run, which reads them', async () => {
    await sendRun(github.addRun(repo, 'failure', BACKEND_FAILS));
    repo.brokenActions = { route: /jobs$/, status: 200 };
    await sendRun(github.addRun(repo, 'success', DOCS_ONLY));
    expect(await getState()).toBe('done 1');
    repo.brokenActions = undefined;
    await sendRun(github.addRun(repo, 'success', DOCS_ONLY));
    expect(await getTicket()).toMatchObject({ status: 'open', episode: { number: 1 } });
  });

  it.each([
    ['failure', BACKEND_FAILS],
    ['cancelled', { jobs: [job('backend', 'cancelled', { annotation: TIMED_OUT })] }],
  ])(
    'the jobs of a run that ends as %s are read at the next run, if they cannot be at once',
    async (conclusion, jobs) => {
      repo.brokenActions = { route: /jobs$/, status: 200 };
      await sendRun(github.addRun(repo, conclusion, jobs));
      repo.brokenActions = undefined;
      await sendRun(github.addRun(repo, 'success', DOCS_ONLY));
      expect([await getState(), await getTurns()]).toEqual(['open 1', ['broke']]);
    },
  );

  it('a pass that arrives between two failures of a job that it skipped does not split the streak', async () => {
    const runs = [
      addPastRun(3, 'failure', BACKEND_FAILS),
      addPastRun(2, 'success', DOCS_ONLY),
      addPastRun(1, 'failure', BACKEND_FAILS),
    ];
    for (const index of [0, 2, 1]) await sendRun(runs[index]);
    expect((await getTicket()).redSince).toBe(runs[0].createdAt);
  });

  it('the event for a deleted branch clears its workflows', async () => {
    const run = github.addRun(repo, 'failure', { event: 'schedule', branch: 'next' });
    await sendRun(run);
    const payload = { ref: 'next', ref_type: 'branch', repository: github.webhookPayload(repo, run).repository };
    await sendGithubWebhook(api, WEBHOOK_SECRET, payload, { 'x-github-event': 'delete' });
    expect(await getState()).toBe('done 1');
  });
});

describe('a watch', () => {
  it('waits with a pass while GitHub fails to list its jobs', async () => {
    await watch();
    github.addRun(repo, 'failure', BACKEND_FAILS);
    await fixture.poll();
    repo.brokenActions = { route: /jobs$/, status: 200 };
    github.addRun(repo, 'success', DOCS_ONLY);
    await fixture.poll();
    repo.brokenActions = undefined;
    await fixture.poll();
    expect([await getState(), await getTurns()]).toEqual(['open 1', ['broke']]);
  });

  it("restores GitHub's verdict after a token has reported a pass", async () => {
    github.addRun(repo, 'failure', BACKEND_FAILS);
    await watch();
    await api.report({
      repo: repo.name,
      status: 'success',
      source: 'github-actions',
      workflowName: 'CI',
      runNumber: 999,
    });
    expect(await getState()).toBe('done 1');
    await fixture.poll();
    expect([await getState(), (await getStats()).timeToRecovery.count]).toEqual(['open 1', 0]);
    github.addRun(repo, 'success', ALL_PASS);
    await fixture.poll();
    expect(await getState()).toBe('done 1');
  });

  it("is failing, and names the token's access, if GitHub lists no repository", async () => {
    repo.isUnlisted = true;
    await watch();
    expect(await api.all('/api/v1/watches')).toMatchObject([
      { status: 'failing', error: expect.stringMatching(/token's access.*SSO/) },
    ]);
    repo.isUnlisted = false;
    await fixture.poll();
    expect(await api.all('/api/v1/watches')).toMatchObject([{ status: 'ok', error: null }]);
  });
});

describe('the first poll', () => {
  it('finds when the streak began and its suspects, and counts one failure', async () => {
    const [, first] = [
      addPastRun(11, 'success'),
      addPastRun(10, 'failure'),
      addPastRun(5, 'failure'),
      addPastRun(0, 'failure'),
    ];
    await watch();
    const ticket = await getTicket();
    expect(ticket).toMatchObject({
      occurrenceCount: 1,
      episode: { openedAt: first.createdAt },
      redWorkflows: [{ redSince: first.createdAt, lastGreenCommit: 'commit-1', firstRedCommit: 'commit-2' }],
    });
    expect(ticket.redWorkflows[0]).not.toHaveProperty('isStartUnknown');
  });

  it('finds that start behind other runs', async () => {
    const [, first] = [addPastRun(11, 'success'), addPastRun(10, 'failure')];
    for (let run = 0; run < 100; run++) addPastRun(5, 'success', { event: 'pull_request', branch: 'fix' });
    addPastRun(0, 'failure');
    await watch();
    expect((await getTicket()).redSince).toBe(first.createdAt);
  });

  it('says "at least", and blames no commit, if the start is out of reach', async () => {
    for (let run = 110; run > 0; run--) addPastRun(run / 10, 'failure');
    await watch();
    expect((await getTicket()).redWorkflows).toMatchObject([{ isStartUnknown: true, firstRedCommit: null }]);
    expect((await getGate()).reasons[0].message).toContain('red for at least 10 d');
  });

  it('finds a job that has been skipped since it failed', async () => {
    const [, failed] = [addPastRun(4, 'success', ALL_PASS), addPastRun(3, 'failure', BACKEND_FAILS)];
    for (const days of [2, 1]) addPastRun(days, 'success', DOCS_ONLY);
    await watch();
    expect(await getTicket()).toMatchObject({
      status: 'open',
      runId: String(failed.id),
      redWorkflows: [{ redSince: failed.createdAt, note: 'backend has not run since it failed' }],
    });
  });

  const timedOut = ['cancelled', { jobs: [job('backend', 'cancelled', { annotation: TIMED_OUT })] }];
  it.each([
    ['timed out, and was then skipped', [timedOut, ['success', DOCS_ONLY]]],
    ['timed out three times', [timedOut, timedOut, timedOut]],
    [
      'failed, was skipped and failed again',
      [
        ['failure', BACKEND_FAILS],
        ['success', DOCS_ONLY],
        ['failure', BACKEND_FAILS],
      ],
    ],
  ])('blames the first failure of a job that %s', async (_, runs) => {
    addPastRun(11, 'success', ALL_PASS);
    for (const [index, run] of runs.entries()) addPastRun(10 - index, ...run);
    await watch();
    expect((await getTicket()).redWorkflows).toMatchObject([
      { lastGreenCommit: 'commit-1', firstRedCommit: 'commit-2' },
    ]);
  });

  it('opens no ticket for a placeholder failure that a real run has followed', async () => {
    repo.workflows.push({ id: 2, name: '', state: 'deleted', path: 'BuildFailed' });
    addPastRun(2, 'startup_failure', { workflowId: 2 });
    addPastRun(1, 'success');
    await watch();
    expect(await getState()).toBeUndefined();
  });

  it('fills the statistics once, and the first team gets them', async () => {
    const [team, days] = [uniqueName('team'), 'days=90'];
    const getCounts = async (query) => {
      const { runs, failures } = await getStats(`${query}&${days}`);
      return [runs, failures];
    };
    const [fleetRuns] = await getCounts('');
    for (let day = 50; day > 0; day--) addPastRun(day, day % 5 === 2 ? 'failure' : 'success');
    await watch();
    await eventually(async () => expect(await getCounts(`repo=${repo.name}`)).toEqual([50, 10]));
    expect(await api.tickets(`repo=${repo.name}`)).toEqual([]);

    await api.send('PATCH', `/api/v1/policy?repo=${owner}/*`, { team });
    expect([await getCounts(`team=${team}`), (await getCounts(''))[0]]).toEqual([[50, 10], fleetRuns + 50]);
    await api.send('PATCH', `/api/v1/policy?repo=${owner}/*`, { team: `${team}-2` });
    expect(await getCounts(`team=${team}-2`)).toEqual([0, 0]);

    await api.send('DELETE', `/api/v1/watches/${(await api.all('/api/v1/watches'))[0].id}`);
    fixture.advanceMinutes(38 * DAY);
    await watch();
    await getTicket();
    // One more run is the marker by which `findTicket` waits.
    expect(await getCounts(`repo=${repo.name}`)).toEqual([51, 10]);
  });
});

describe('the gate', () => {
  it('goes by the latest runs, and fails closed', async () => {
    const getKinds = async (scope) => (await getGate(scope)).reasons.map(({ kind }) => kind);
    expect(await getKinds()).toEqual(['unknown']);
    github.addRun(repo, 'failure', BACKEND_FAILS);
    await watch();
    await api.send('PATCH', `/api/v1/tickets/${(await getTicket()).id}`, { status: 'done' });
    expect([await getKinds(), await getKinds(`${owner}/*`), await getKinds(`${owner}/typo`)]).toEqual([
      ['red'],
      ['red'],
      ['unknown'],
    ]);

    github.addRun(repo, 'success', ALL_PASS);
    await fixture.poll();
    await getTicket();
    expect(await getGate(`${owner}/*`)).toMatchObject({ isOpen: true, repoCount: 1 });
    fixture.advanceMinutes(20);
    expect(await getKinds()).toEqual(['watch']);
  });
});
