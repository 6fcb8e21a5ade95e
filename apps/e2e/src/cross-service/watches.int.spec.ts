import { TOPICS } from '@crowsnest/contracts';
import { PollJob } from '@crowsnest/ingest';
import {
  Cleanup,
  eventually,
  Installation,
  parseRecords,
  recordTopic,
  sendGithubWebhook,
  uniqueName,
} from '@crowsnest/testing';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { IngestTicketsFixture, WEBHOOK_SECRET } from './ingest-tickets-fixture';

const cleanup = new Cleanup();
let fixture, api, github, owner;
beforeAll(async () => void ({ api, github } = fixture = await IngestTicketsFixture.open(cleanup)));
beforeEach(async () => {
  owner = uniqueName('org');
  fixture.advanceMinutes(61);
  await api.send('PUT', `/api/v1/policy?repo=${owner}/*`, { autoResolve: true });
});
afterEach(async () => {
  github.hourlyLimit = 5_000;
  for (const { id } of await api.all('/api/v1/watches')) await api.send('DELETE', `/api/v1/watches/${id}`);
  expect(github.schemaErrors).toEqual([]);
});
afterAll(() => cleanup.run());

const DAY = 24 * 60;
const newRepo = (name = 'api', fields) => github.addRepo({ name: `${owner}/${name}`, ...fields });
const getState = async (repo) => {
  const ticket = await fixture.findTicket(repo.name);
  return ticket && `${ticket.status} ${ticket.occurrenceCount}`;
};
const findWatch = async (target = `${owner}/*`) =>
  (await api.all('/api/v1/watches')).find((watch) => watch.target === target);
async function watch(target = owner) {
  expect((await api.post('/api/v1/watches', { target })).status).toBe(201);
  await fixture.poll();
}
async function pollAndGetState(repo, polls = 1) {
  for (let poll = 0; poll < polls; poll++) await fixture.poll();
  return getState(repo);
}
const addPullRequestRuns = (repo, count) =>
  Array.from({ length: count }, () =>
    github.addRun(repo, 'failure', { workflowId: 9, event: 'pull_request', branch: 'fix' }),
  );
const workflowsUpTo = (count) =>
  Array.from({ length: count }, (_, index) => ({ id: index + 1, name: `W${index + 1}`, state: 'active' }));
const sendRun = (repo, run) => sendGithubWebhook(api, WEBHOOK_SECRET, github.webhookPayload(repo, run));
const sendAction = (repo, action) =>
  sendGithubWebhook(
    api,
    WEBHOOK_SECRET,
    { action, repository: github.webhookPayload(repo, repo.runs[0]).repository },
    { 'x-github-event': 'repository' },
  );
const FAILED_JOB = { jobs: [{ name: 'test', conclusion: 'failure' }] };

describe('the first poll', () => {
  it("reports each workflow's latest verdict, quietly, and skips what is not to be watched", async () => {
    const workflows = ['active', 'deleted', 'disabled_manually', 'disabled_inactivity'].map((state, index) => ({
      id: index + 1,
      name: state,
      state,
    }));
    const [red, green, fork, archived] = [
      newRepo('red', { workflows, isPrivate: true }),
      newRepo('green'),
      newRepo('fork', { isFork: true }),
      newRepo('old', { isArchived: true }),
    ];
    for (const repo of [red, red, green, fork, archived])
      github.addRun(repo, 'failure', { jobs: [{ name: 'test', conclusion: 'failure', step: 'Run jest' }] });
    github.addRun(green, 'success');
    for (const workflowId of [2, 3, 4])
      github.addRun(red, 'failure', { workflowId, createdAt: fixture.minutesAgo(90 * DAY) });
    github.addRun(red, 'cancelled');
    github.addRun(red, 'success', { branch: 'feature' });
    await watch();
    await fixture.poll();

    expect(await Promise.all([red, green, fork, archived].map(getState))).toEqual([
      'open 2',
      undefined,
      undefined,
      undefined,
    ]);
    const ticket = await fixture.findTicket(red.name);
    expect(ticket).toMatchObject({
      failedJobs: [{ name: 'test', steps: ['Run jest'] }],
      redWorkflows: [{ workflowName: 'disabled_inactivity' }, { workflowName: 'active' }],
    });
    expect(await api.all(`/api/v1/tickets/${ticket.id}/history`)).toMatchObject(
      Array(2).fill({ via: 'watch', isQuiet: true }),
    );
    expect(await findWatch()).toMatchObject({
      status: 'ok',
      repoCount: 2,
      skippedCount: 2,
      error: null,
      isStale: false,
    });
  });

  it('finds a red workflow behind hundreds of other runs', async () => {
    const repo = newRepo('api', { workflows: workflowsUpTo(2) });
    for (const days of [91, 90]) github.addRun(repo, 'failure', { createdAt: fixture.minutesAgo(days * DAY) });
    for (let run = 0; run < 100; run++)
      github.addRun(repo, 'success', { workflowId: 2, createdAt: fixture.minutesAgo(60 * DAY) });
    for (let run = 0; run < 110; run++) github.addRun(repo, 'success', { workflowId: 2 });
    addPullRequestRuns(repo, 110);
    await watch(repo.name);
    expect([await pollAndGetState(repo), await pollAndGetState(repo, 2)]).toEqual(['open 1', 'open 1']);
  });

  it('shows every busy repository before it looks for rare workflows, which it does on spare quota', async () => {
    github.hourlyLimit = 400;
    const repos = Array.from({ length: 14 }, (_, number) =>
      newRepo(`busy-${number}`, { workflows: workflowsUpTo(12) }),
    );
    const [rare, last] = repos.slice(-2);
    github.addRun(rare, 'failure', { workflowId: 9, createdAt: fixture.minutesAgo(90 * DAY) });
    for (const repo of repos)
      for (let run = 0; run < 101; run++)
        github.addRun(repo, 'success', { createdAt: fixture.minutesAgo(60 * DAY - run) });
    github.addRun(last, 'failure');
    const charged = github.charged;
    await watch();
    // The list, a page of each, and the red one's workflows and jobs.
    expect([await getState(last), github.charged - charged]).toEqual(['open 1', 1 + 14 + 2]);
    await pollAndGetState(last, 6);
    expect([await getState(rare), await findWatch()]).toMatchObject([undefined, { status: 'ok', error: null }]);
    for (let hour = 0; hour < 3; hour++) {
      fixture.advanceMinutes(60);
      await fixture.poll();
    }
    expect(await getState(rare)).toBe('open 1');
  });

  it.each([
    ['is being run again', undefined],
    ['was run again and cancelled', 'cancelled'],
  ])('reports a failure that %s', async (_, conclusion) => {
    const repo = newRepo();
    github.addRun(repo, 'success');
    const run = github.addRun(repo, 'failure');
    github.rerun(run, conclusion);
    await watch();
    expect([await getState(repo), await pollAndGetState(repo)]).toEqual(['open 1', 'open 1']);
    github.rerun(run, 'success');
    expect(await pollAndGetState(repo)).toBe('done 1');
  });

  it("lists a user's repositories, and the private ones of the token's owner", async () => {
    github.addUser({ login: owner });
    github.tokenOwner = owner;
    const repo = newRepo('secret', { isPrivate: true });
    github.addRun(repo, 'failure');
    await watch(`https://github.com/${owner}`);
    expect(await getState(repo)).toBe('open 1');
  });

  it('counts nothing again when a watch is removed and added again, months later', async () => {
    const repo = newRepo();
    github.addRun(repo, 'failure');
    await watch();
    await getState(repo);
    await api.send('DELETE', `/api/v1/watches/${(await findWatch()).id}`);
    fixture.advanceMinutes(60 * DAY);
    await watch();
    expect(await getState(repo)).toBe('open 1');
  });
});

describe('later polls', () => {
  let repo;
  beforeEach(async () => {
    repo = newRepo();
    github.addRun(repo, 'success');
    await watch();
  });

  it('tolerate stale and unordered lists', async () => {
    const [green, red] = [github.addRun(repo, 'success', { number: 3 }), github.addRun(repo, 'failure', { number: 9 })];
    repo.listedRuns = [green, red];
    expect(await pollAndGetState(repo)).toBe('open 1');
    repo.listedRuns = [green];
    expect(await pollAndGetState(repo)).toBe('open 1');
    repo.listedRuns = undefined;
    expect(await pollAndGetState(repo)).toBe('open 1');
  });

  it('miss no attempt, even one that was over between two polls', async () => {
    const run = github.addRun(repo, 'failure');
    github.rerun(run, 'failure');
    github.rerun(run);
    expect(await pollAndGetState(repo)).toBe('open 2');
    run.attempts[2] = { conclusion: 'success', finishedAt: fixture.minutesAgo(0) };
    expect(await pollAndGetState(repo)).toBe('done 2');
    expect(await api.all(`/api/v1/workflows?repo=${repo.name}`)).toContainEqual(
      expect.objectContaining({ workflowName: 'CI', isFlaky: true }),
    );
  });

  it('miss no run of a backlog, no slow run and no re-run that is pages down', async () => {
    repo.workflows = workflowsUpTo(2);
    const slow = github.addRun(repo, undefined, { workflowId: 2 });
    for (let run = 0; run < 70; run++) github.addRun(repo, 'failure');
    const last = github.addRun(repo, 'success');
    fixture.advanceMinutes(30);
    addPullRequestRuns(repo, 210);
    expect(await pollAndGetState(repo, 3)).toBe('done 70');
    slow.attempts[0] = { conclusion: 'failure', finishedAt: fixture.minutesAgo(0) };
    expect(await pollAndGetState(repo)).toBe('open 71');
    github.rerun(last, 'failure');
    expect(await pollAndGetState(repo, 8)).toBe('open 72');
  });

  it('count a run once that the webhook brought too', async () => {
    const [both] = [github.addRun(repo, 'failure'), github.addRun(repo, 'failure')];
    await sendGithubWebhook(api, WEBHOOK_SECRET, github.webhookPayload(repo, both));
    expect(await pollAndGetState(repo)).toBe('open 2');
  });

  it.each([
    [
      'the jobs of a cancelled run',
      'ID/attempts/1/jobs$',
      () => github.addRun(repo, 'cancelled', FAILED_JOB),
      'open 1',
    ],
    ['an earlier attempt', 'ID/attempts/1$', () => github.rerun(github.addRun(repo, 'failure'), 'cancelled'), 'open 1'],
    ['the list of workflows', '^workflows$', () => github.addRun(repo, 'failure'), 'open 2'],
  ])('report the other runs while GitHub fails on %s, and ask again', async (_, route, fail, meanwhile) => {
    fail();
    repo.brokenActions = { route: new RegExp(route.replace('ID', repo.runs.at(-1).id)), status: 500 };
    github.addRun(repo, 'failure');
    expect([await pollAndGetState(repo), (await findWatch()).status]).toEqual([meanwhile, 'ok']);
    repo.brokenActions = undefined;
    expect(await pollAndGetState(repo, 2)).toBe('open 2');
  });

  it('find a new repository, and report every one of its runs', async () => {
    const created = newRepo('new', { createdAt: fixture.minutesAgo(0) });
    for (const conclusion of ['failure', 'failure']) github.addRun(created, conclusion);
    expect(await pollAndGetState(created)).toBe('open 2');
    const history = await api.all(`/api/v1/tickets/${(await fixture.findTicket(created.name)).id}/history`);
    expect(history.filter(({ isQuiet }) => isQuiet)).toEqual([]);
  });

  it('resolve the ticket of an archived repository, and drop a deleted workflow', async () => {
    const other = newRepo('other');
    for (const red of [repo, other]) github.addRun(red, 'failure');
    expect([await pollAndGetState(repo), await getState(other)]).toEqual(['open 1', 'open 1']);
    repo.isArchived = true;
    other.workflows[0].state = 'deleted';
    expect([await pollAndGetState(repo), await getState(other)]).toEqual(['done 1', 'done 1']);
  });

  it('are made by one replica, whose successor goes on where it stopped', async () => {
    const second = (await fixture.addIngest()).get(PollJob);
    await fixture.poll();
    const [charged, calls] = [github.charged, github.calls.length];
    await second.run(new AbortController().signal);
    expect(github.calls).toHaveLength(calls);
    await fixture.poll(second);
    // Only the list of repositories is read afresh.
    expect(github.charged - charged).toBe(1);
    for (const conclusion of ['failure', 'failure']) github.addRun(repo, conclusion);
    expect(await pollAndGetState(repo)).toBe('open 2');
  });
});

describe('a workflow that is retired', () => {
  const RETIREMENTS = [
    ['disabled', (repo) => (repo.workflows[0].state = 'disabled_manually')],
    ['missing from the list', (repo) => repo.workflows.shift()],
  ];

  it.each(RETIREMENTS)(
    'and %s before the first poll resolves the ticket that its webhook opened',
    async (_, retire) => {
      const repo = newRepo();
      await sendRun(repo, github.addRun(repo, 'failure'));
      await sendRun(repo, github.addRun(repo, 'failure', { event: 'release', branch: 'v1' }));
      const late = github.webhookPayload(repo, github.addRun(repo, 'failure'));
      expect(await getState(repo)).toBe('open 2');
      retire(repo);
      await watch();
      expect(await getState(repo)).toBe('done 2');
      await sendGithubWebhook(api, WEBHOOK_SECRET, late);
      expect(await getState(repo)).toBe('done 3');
    },
  );

  it.each(RETIREMENTS)('and %s while it is green is no longer expected', async (_, retire) => {
    await api.send('PATCH', `/api/v1/policy?repo=${owner}/*`, { expectRuns: { CI: '2h' } });
    const repo = newRepo();
    github.addRun(repo, 'success');
    await watch();
    const workflows = structuredClone(repo.workflows);
    const afterMinutes = async (minutes) => {
      fixture.advanceMinutes(minutes);
      await fixture.fireTimers();
      return getState(repo);
    };
    retire(repo);
    await pollAndGetState(repo, 15);
    expect(await afterMinutes(180)).toBeUndefined();
    expect(await api.all(`/api/v1/workflows?repo=${repo.name}`)).toMatchObject([{ source: 'marker' }]);
    repo.workflows = workflows;
    await pollAndGetState(repo);
    expect([await afterMinutes(100), await afterMinutes(30)]).toEqual([undefined, 'open 1']);
  });

  it('is red again once it is enabled, months later, and counts nothing again', async () => {
    const repo = newRepo();
    github.addRun(repo, 'failure');
    await watch();
    repo.workflows[0].state = 'disabled_manually';
    expect(await pollAndGetState(repo)).toBe('done 1');
    fixture.advanceMinutes(60 * DAY);
    await fixture.poll();
    repo.workflows[0].state = 'active';
    expect([await pollAndGetState(repo), await pollAndGetState(repo, 2)]).toEqual(['open 1', 'open 1']);
  });

  it('has its verdict reported once it is enabled, if the first poll skipped it', async () => {
    const repo = newRepo('api', { workflows: [{ id: 1, name: 'CI', state: 'disabled_manually' }] });
    for (const conclusion of ['failure', 'failure']) github.addRun(repo, conclusion);
    await watch();
    repo.workflows[0].state = 'active';
    expect([await getState(repo), await pollAndGetState(repo, 16)]).toEqual([undefined, 'open 1']);
  });
});

describe.each(['a watch', 'a webhook'])('a repository that is reported by %s', (channel) => {
  let repo;
  const notify = (action) => (channel === 'a watch' ? fixture.poll() : sendAction(repo, action));
  const rename = (name) => Object.assign(repo, { name, formerNames: [...repo.formerNames, repo.name] });
  beforeEach(async () => {
    repo = newRepo();
    const run = github.addRun(repo, 'failure');
    await (channel === 'a watch' ? watch(repo.name) : sendRun(repo, run));
    await getState(repo);
    fixture.advanceMinutes(1);
  });

  it.each([
    ['renamed', () => `${owner}/shop`],
    ['transferred', () => `${owner}-new/api`],
  ])('takes its red ticket along when it is %s', async (action, getName) => {
    const [{ id }, formerName] = [await fixture.findTicket(repo.name), repo.name];
    const late = github.webhookPayload(repo, github.addRun(repo, 'failure'));
    repo.runs.pop();
    await api.send('PUT', `/api/v1/policy?repo=${getName()}`, { team: 'new' });
    fixture.advanceMinutes(1);
    rename(getName());
    await notify(action);
    await eventually(async () =>
      expect(await api.tickets(`repo=${repo.name}&red=true`)).toMatchObject([{ id, occurrenceCount: 1, team: 'new' }]),
    );
    await sendGithubWebhook(api, WEBHOOK_SECRET, late);
    await eventually(async () => expect(await getState(repo)).toBe('open 2'));
    expect(await api.tickets(`repo=${formerName}`)).toEqual([]);
  });

  it.each([
    ['is red again', 'open', 'open 1'],
    ['stays as a person resolved it', 'done', 'done 1'],
  ])('%s when it is unarchived', async (_, status, state) => {
    await api.send('PATCH', `/api/v1/tickets/${(await fixture.findTicket(repo.name)).id}`, { status });
    fixture.advanceMinutes(1);
    repo.isArchived = true;
    await notify('archived');
    expect(await getState(repo)).toBe('done 1');
    fixture.advanceMinutes(60 * DAY);
    repo.isArchived = false;
    await notify('unarchived');
    expect(await getState(repo)).toBe(state);
  });
});

describe('a watch', () => {
  it('shows errors from GitHub, does not hold up other watches, and emits an event after failing for 15 minutes', async () => {
    const published = recordTopic(fixture.host.bus, TOPICS.watchEvents, cleanup);
    const [forbidden, open] = [newRepo('shut', { actionsErrorStatus: 403 }), newRepo('open')];
    github.addRun(open, 'failure');
    await watch(`${owner}-typo`);
    await watch();
    expect(await getState(open)).toBe('open 1');
    expect(await findWatch()).toMatchObject({
      status: 'ok',
      refusedCount: 1,
      error: expect.stringContaining(`${forbidden.name}: GitHub answers 403`),
    });
    const failing = await findWatch(`${owner}-typo/*`);
    expect(failing).toMatchObject({ status: 'failing', error: expect.stringContaining('404') });

    await pollAndGetState(open, 17);
    expect((await findWatch(failing.target)).isStale).toBe(true);
    github.addRepo({ name: `${owner}-typo/api` });
    await fixture.poll();
    await eventually(() =>
      expect([
        ...new Set(
          parseRecords(published)
            .filter(({ subject }) => subject === failing.id)
            .map(({ type }) => type),
        ),
      ]).toEqual(['crowsnest.watch.failing.v1', 'crowsnest.watch.recovered.v1']),
    );
  });

  it('keeps within its share of the rate limit, and catches up', async () => {
    github.hourlyLimit = 200;
    const repos = Array.from({ length: 150 }, (_, number) => newRepo(`repo-${number}`));
    github.addRun(repos.at(-1), 'failure');
    const charged = github.charged;
    await watch();
    for (let minute = 0; minute < 58; minute++) await fixture.poll();
    expect(github.charged - charged).toBeLessThanOrEqual(100 + 8);
    expect(await findWatch()).toMatchObject({
      status: 'failing',
      error: expect.stringContaining('CROWSNEST_WATCH_PERCENT'),
    });
    expect(await pollAndGetState(repos.at(-1), 3)).toBe('open 1');
  });
});

describe('up --watch', () => {
  it('shows what is red, closes what passes, and gates a deploy', async () => {
    const repo = newRepo();
    const run = github.addRun(repo, 'failure', { createdAt: '2026-01-01T00:00:00Z' });
    const settings = { GITHUB_API_URL: github.url, GITHUB_TOKEN: github.token, CROWSNEST_WATCH_SECONDS: '1' };
    const installation = new Installation(cleanup, settings);
    const server = await installation.up({}, ['--watch', owner]);
    const crowsnest = (line) => installation.run(line.split(' '));
    await server.api.waitForTicket(repo.name);
    expect(server.program.stdout).toContain(`autoResolve is on for ${owner}/*`);
    expect(await crowsnest(`tickets --check --repo ${owner}/a*`)).toMatchObject({
      code: 1,
      stdout: expect.stringContaining(repo.name),
    });
    expect((await crowsnest('tickets --check --owner other')).code).toBe(0);

    run.attempts.push({ conclusion: 'success', finishedAt: new Date().toISOString() });
    await eventually(async () => expect((await server.api.waitForTicket(repo.name)).status).toBe('done'));
    expect(await crowsnest('tickets --check')).toMatchObject({ code: 0, stdout: 'Nothing is red.\n' });

    expect((await crowsnest('watch other/api --no-auto-resolve')).stdout).toBe('Watching other/api.\n');
    expect(JSON.parse((await crowsnest('policy --json')).stdout)).toMatchObject([
      { repo: `${owner}/*`, autoResolve: true },
    ]);

    await server.api.send('PUT', `/api/v1/policy?repo=${owner}/*`, { autoResolve: false });
    expect((await crowsnest(`watch ${owner}`)).stdout).toBe(
      `Watching ${owner}/*, as before. Its policy is left as it is.\n`,
    );
    expect(JSON.parse((await crowsnest('policy --json')).stdout)).toMatchObject([{ autoResolve: false }]);
    await crowsnest(`watch remove ${owner}`);
    expect(JSON.parse((await crowsnest('watch --json')).stdout)).toMatchObject([{ target: 'other/api' }]);
    expect(JSON.parse((await crowsnest('watch other/api other/web --json')).stdout)).toMatchObject([
      { target: 'other/api' },
      { target: 'other/web' },
    ]);
  });
});
