import { GitlabPollJob } from '@crowsnest/ingest';
import { Cleanup, eventually, FakeGitlab, FakeIssuer, Installation, uniqueName } from '@crowsnest/testing';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it, vi } from 'vitest';
import { IngestTicketsFixture, WEBHOOK_SECRET } from './ingest-tickets-fixture';

const DAY = 24 * 60;
const PUBLIC_URL = 'https://crowsnest.example';

const cleanup = new Cleanup();
let fixture, api, gitlab, group;
beforeAll(async () => {
  const settings = { CROWSNEST_BRANCHES: 'release/*' };
  ({ api, gitlab } = fixture = await IngestTicketsFixture.open(cleanup, settings));
  await api.send('PUT', '/api/v1/policy', { autoResolve: true });
});
beforeEach(() => {
  group = uniqueName('group');
  fixture.advanceMinutes(20);
});
afterEach(async () => {
  gitlab.intercept = undefined;
  gitlab.rateLimits.limit = { calls: 2_000, periodMinutes: 1 };
  for (const { id } of await api.all('/api/v1/watches')) await api.send('DELETE', `/api/v1/watches/${id}`);
});
afterAll(() => cleanup.run());

const addProject = (name = 'api', fields) => gitlab.addProject(`${group}/${name}`, fields);
const poll = () => fixture.poll(fixture.gitlabPollJob);
const getWatch = async () => (await api.all('/api/v1/watches')).find(({ target }) => target.startsWith('gitlab:'));
const getGate = async (repo) => (await api.get(`/api/v1/gate?repo=${repo}`)).body;
const jobs = (results) => ({ jobs: Object.entries(results).map(([name, status]) => ({ name, status })) });

async function watch(target = `gitlab:${group}`) {
  expect((await api.post('/api/v1/watches', { target })).status).toBe(201);
  await poll();
}

async function getState({ path }) {
  const ticket = await fixture.findTicket(path);
  return ticket && `${ticket.status} ${ticket.occurrenceCount}`;
}

async function pollAndGetState(project) {
  await poll();
  return getState(project);
}

async function sendWebhook(pipeline, finishedAt) {
  const payload = gitlab.webhookPayload(pipeline, finishedAt);
  const { body } = await api.as(undefined).post('/webhooks/gitlab', payload, { 'x-gitlab-token': WEBHOOK_SECRET });
  expect(body.accepted).toBe(1);
}

it("wakes GitLab's job, and not GitHub's, when a watch is added or edited", async () => {
  const wakes = [fixture.gitlabPollJob, fixture.pollJob].map((job) => vi.spyOn(job, 'wake'));
  const { body } = await api.post('/api/v1/watches', { target: `gitlab:${group}` });
  await api.send('PATCH', `/api/v1/watches/${body.id}`, { teamFrom: ['group'] });
  expect(wakes.map(({ mock }) => mock.calls.length)).toEqual([2, 0]);
  for (const wake of wakes) wake.mockRestore();
});

describe('the first poll', () => {
  it('finds what is red in a group and its subgroups, and skips what is not to be watched', async () => {
    const red = addProject('platform/core/api');
    const green = addProject('web');
    const skipped = [{ isFork: true }, { isArchived: true }, { isCiDisabled: true }].map((fields, index) =>
      addProject(`skipped${index}`, fields),
    );
    const shared = gitlab.addProject(`${uniqueName('other')}/lib`, { sharedWith: group });
    for (const project of [red, red, green, shared, ...skipped]) gitlab.addPipeline(project, 'failed');
    gitlab.addPipeline(green, 'success');
    gitlab.addPipeline(green, 'failed', { ref: 'feature' });
    gitlab.addPipeline(green, 'failed', { ref: 'release/1', isTag: true });
    gitlab.addPipeline(red, 'canceled');
    gitlab.addPipeline(red, 'success', { ref: 'refs/merge-requests/1/head', source: 'merge_request_event' });
    await watch();
    await poll();

    expect(await fixture.findTicket(red.path)).toMatchObject({
      status: 'open',
      occurrenceCount: 1,
      redWorkflows: [{ source: 'gitlab-ci', workflowName: 'main (push)', redJobs: ['test'] }],
    });
    for (const project of [green, shared, ...skipped]) expect(await getState(project)).toBeUndefined();
    expect(await getWatch()).toMatchObject({
      target: `gitlab:${group}/*`,
      status: 'ok',
      repoCount: 2,
      skippedCount: 3,
    });
  });

  it('is not quiet about a failure that an overlapping watch was about to report', async () => {
    const project = addProject('billing/api');
    gitlab.addPipeline(project, 'success');
    await watch();
    gitlab.addPipeline(project, 'failed');
    await api.post('/api/v1/watches', { target: `gitlab:${group}/billing` });
    // The new watch is due at once, and the other one is not.
    await fixture.gitlabPollJob.run(new AbortController().signal);
    const { id } = await api.waitForTicket(project.path);
    const history = await api.all(`/api/v1/tickets/${id}/history`);
    expect(history.map(({ turn, isQuiet = false }) => [turn, isQuiet])).toEqual([['broke', false]]);
  });

  it('keeps a job red that later pipelines left out', async () => {
    const project = addProject();
    gitlab.addPipeline(project, 'failed', jobs({ backend: 'failed', web: 'success' }));
    gitlab.addPipeline(project, 'success', jobs({ web: 'success' }));
    await watch();
    expect(await getState(project)).toBe('open 1');
    gitlab.addPipeline(project, 'success', jobs({ backend: 'success' }));
    expect(await pollAndGetState(project)).toBe('done 1');
  });

  it('does not clear a job that a webhook reported with passes whose jobs it has not read', async () => {
    const project = addProject();
    await sendWebhook(gitlab.addPipeline(project, 'failed', jobs({ backend: 'failed' })), fixture.now());
    for (let count = 0; count < 12; count++) gitlab.addPipeline(project, 'success', jobs({ web: 'success' }));
    await watch();
    expect(await getState(project)).toBe('open 1');
  });

  it("finds verdicts behind a page of merge requests' pipelines", async () => {
    const project = addProject();
    const createdAt = fixture.minutesAgo(90 * DAY);
    for (const fields of [{}, { ref: 'nightly', source: 'schedule' }, { ref: 'release/1' }])
      gitlab.addPipeline(project, 'failed', { ...fields, createdAt });
    for (let count = 0; count < 100; count++) gitlab.addPipeline(project, 'success', { source: 'merge_request_event' });
    await watch();
    const names = (await fixture.findTicket(project.path)).redWorkflows.map(({ workflowName }) => workflowName);
    expect(names.sort()).toEqual(['main (push)', 'nightly (schedule)', 'release/1 (push)']);
  });

  it.each([
    ['a project', () => `gitlab:${group}/platform/api`, 1],
    ['a subgroup', () => `gitlab:${group}/platform/*`, 2],
    ["a subgroup's URL", () => `https://gitlab.example.com/${group}/platform`, 2],
  ])('watches %s', async (_, getTarget, repoCount) => {
    const projects = ['platform/api', 'platform/db', 'web'].map((name) => addProject(name));
    for (const project of projects) gitlab.addPipeline(project, 'failed');
    await watch(getTarget());
    expect(await getWatch()).toMatchObject({ status: 'ok', repoCount });
    expect([await getState(projects[0]), await getState(projects[2])]).toEqual(['open 1', undefined]);
  });

  it("watches a user's projects, past the first page", async () => {
    gitlab.users.push(group);
    const last = Array.from({ length: 101 }, (_, index) => addProject(`app${index}`)).at(-1);
    gitlab.addPipeline(last, 'failed');
    await watch();
    expect([(await getWatch()).repoCount, await getState(last)]).toEqual([101, 'open 1']);
  });
});

describe('later polls', () => {
  let project;
  beforeEach(async () => {
    project = addProject();
    gitlab.addPipeline(project, 'success');
    await watch();
  });

  it('cost one call for a quiet project, and one for the list', async () => {
    const before = gitlab.calls.length;
    await poll();
    expect(gitlab.calls.slice(before)).toEqual([
      `/api/v4/groups/${group}/projects`,
      `/api/v4/projects/${project.id}/pipelines`,
    ]);
  });

  it("report a scheduled pipeline, which does not move the project's last activity", async () => {
    const pipeline = gitlab.addPipeline(project, 'running', { source: 'schedule' });
    expect(await pollAndGetState(project)).toBeUndefined();
    gitlab.updatePipeline(pipeline, 'failed');
    expect(await pollAndGetState(project)).toBe('open 1');
  });

  it('follow the retries of an old pipeline', async () => {
    const pipeline = gitlab.addPipeline(project, 'failed');
    await poll();
    fixture.advanceMinutes(3 * DAY);
    for (let count = 0; count < 120; count++) gitlab.addPipeline(project, 'success', { ref: 'feature' });
    await poll();
    for (const [status, state] of [
      ['running', 'open 1'],
      ['failed', 'open 2'],
      ['success', 'done 2'],
    ]) {
      gitlab.updatePipeline(pipeline, status);
      expect(await pollAndGetState(project)).toBe(state);
    }
  });

  it('do not take the retry of an older pipeline for a fix', async () => {
    const [older] = [gitlab.addPipeline(project, 'failed'), gitlab.addPipeline(project, 'failed')];
    await poll();
    gitlab.updatePipeline(older, 'success');
    expect(await pollAndGetState(project)).toBe('open 2');
  });

  it('do not mix the jobs of one attempt with the verdict of another', async () => {
    const pipeline = gitlab.addPipeline(project, 'failed');
    await poll();
    gitlab.updatePipeline(pipeline, 'success');
    gitlab.intercept = ({ pathname }) => {
      if (pathname.endsWith(`/pipelines/${pipeline.id}`))
        gitlab.updatePipeline(pipeline, 'manual', [{ name: 'test', status: 'failed' }]);
    };
    expect(await pollAndGetState(project)).toBe('open 1');
    gitlab.intercept = undefined;
    expect(await pollAndGetState(project)).toBe('open 2');
  });

  it('judge a pipeline that waits at a manual job by the jobs that ran', async () => {
    gitlab.addPipeline(project, 'failed');
    await poll();
    gitlab.addPipeline(project, 'manual', jobs({ test: 'success', deploy: 'manual' }));
    expect(await pollAndGetState(project)).toBe('done 1');
  });

  it('report a child pipeline that finishes after its parent, once', async () => {
    const child = gitlab.addPipeline(project, 'running', { parent: gitlab.addPipeline(project, 'success') });
    await poll();
    gitlab.updatePipeline(child, 'failed');
    expect(await pollAndGetState(project)).toBe('open 1');
    await sendWebhook(child, child.finishedAt);
    expect(await getState(project)).toBe('open 1');
    gitlab.updatePipeline(child, 'success');
    expect(await pollAndGetState(project)).toBe('done 1');
  });

  it.each([
    ['in whole seconds', (time) => `${time.slice(0, 19).replace('T', ' ')} UTC`],
    ['in milliseconds', (time) => time],
  ])("count a pipeline once with its webhook's time %s, in either order", async (_, format) => {
    const addFailure = () =>
      gitlab.addPipeline(project, 'failed', { createdAt: fixture.minutesAgo(0).replace(/\d{3}Z/, '175Z') });
    const first = addFailure();
    await sendWebhook(first, format(first.finishedAt));
    expect(await pollAndGetState(project)).toBe('open 1');
    const second = addFailure();
    expect(await pollAndGetState(project)).toBe('open 2');
    await sendWebhook(second, format(second.finishedAt));
    expect(await getState(project)).toBe('open 2');
  });

  it("restore GitLab's verdict after a token has reported a pass", async () => {
    gitlab.addPipeline(project, 'failed');
    await poll();
    const pass = { source: 'gitlab-ci', workflowId: 'main (push)', runId: '99999999', branch: 'main' };
    await api.report({ repo: project.path, status: 'success', ...pass, finishedAt: fixture.minutesAgo(0) });
    expect(await getState(project)).toBe('done 1');
    expect(await pollAndGetState(project)).toBe('open 1');
  });

  it('catch up on a backlog on another replica, and count each pipeline once', async () => {
    for (let count = 0; count < 25; count++) {
      gitlab.addPipeline(project, 'failed');
      fixture.advanceMinutes(30);
    }
    const replica = (await fixture.addIngest()).get(GitlabPollJob);
    for (let count = 0; count < 4; count++) await fixture.poll(replica);
    expect(await getState(project)).toBe('open 25');
  });

  it('report every pipeline of a project that is created after the watch', async () => {
    const created = addProject('new', { createdAt: fixture.minutesAgo(0) });
    for (let count = 0; count < 2; count++) gitlab.addPipeline(created, 'failed');
    expect(await pollAndGetState(created)).toBe('open 2');
  });

  it('follow a rename, archiving and unarchiving', async () => {
    gitlab.addPipeline(project, 'failed');
    await poll();
    const { id } = await fixture.findTicket(project.path);
    project.path = `${group}/platform/renamed`;
    await poll();
    expect(await fixture.findTicket(project.path)).toMatchObject({ id, repo: project.path });
    project.isArchived = true;
    expect(await pollAndGetState(project)).toBe('done 1');
    project.isArchived = false;
    expect(await pollAndGetState(project)).toBe('open 1');
  });

  it('resolve the ticket of a project that is marked for deletion, which changes its path', async () => {
    gitlab.addPipeline(project, 'failed');
    await poll();
    const { path } = project;
    const { id } = await fixture.findTicket(path);
    Object.assign(project, { path: `${path}-deletion_scheduled-${project.id}`, markedForDeletionOn: '2027-01-01' });
    await poll();
    await eventually(async () => expect((await api.get(`/api/v1/tickets/${id}`)).body.status).toBe('done'));
    Object.assign(project, { path, markedForDeletionOn: undefined });
    await poll();
    expect(await fixture.findTicket(path)).toMatchObject({ id, status: 'open' });
  });

  it('follow a pipeline that fails in a trigger job, which is not in the list of jobs', async () => {
    gitlab.addPipeline(project, 'failed', jobs({ test: 'success' }));
    expect(await pollAndGetState(project)).toBe('open 1');
    gitlab.addPipeline(project, 'success', jobs({ test: 'success' }));
    expect(await pollAndGetState(project)).toBe('done 1');
  });

  it("name the commit's author and who started the pipeline", async () => {
    gitlab.addPipeline(project, 'failed');
    await poll();
    expect((await fixture.findTicket(project.path)).redWorkflows).toMatchObject([
      { firstRedCommitAuthor: 'Administrator', firstRedActor: 'root' },
    ]);
  });

  it('retire a deleted branch, but not a tag with a schedule', async () => {
    const tagged = addProject('tagged');
    gitlab.addPipeline(tagged, 'failed', { ref: 'v1', isTag: true, source: 'schedule' });
    gitlab.addPipeline(project, 'failed', { ref: 'release/1' });
    expect(await pollAndGetState(project)).toBe('open 1');
    project.deletedBranches = ['release/1'];
    expect([await pollAndGetState(project), await getState(tagged)]).toEqual(['done 1', 'open 1']);
  });

  it('report the other pipelines while one cannot be read, and that one later', async () => {
    const [broken] = [gitlab.addPipeline(project, 'failed'), gitlab.addPipeline(project, 'failed')];
    gitlab.intercept = ({ pathname }) => (pathname.includes(`/${broken.id}/`) ? { status: 500, body: {} } : undefined);
    fixture.advanceMinutes(60);
    gitlab.addPipeline(project, 'canceled');
    expect(await pollAndGetState(project)).toBe('open 1');
    expect(await getWatch()).toMatchObject({ status: 'failing', error: `${project.path}: GitLab answers 500` });
    gitlab.intercept = undefined;
    expect([await pollAndGetState(project), (await getWatch()).status]).toEqual(['open 2', 'ok']);
  });

  it('close the gate while GitLab rejects the token, or the watch is stale', async () => {
    expect((await getGate(project.path)).isOpen).toBe(true);
    gitlab.intercept = () => ({ status: 401, body: { message: '401 Unauthorized' } });
    await poll();
    expect((await getGate(project.path)).reasons).toEqual([
      {
        kind: 'watch',
        message: `The watch on gitlab:${group}/* is failing: GitLab rejects GITLAB_TOKEN with 401 (Unauthorized).`,
      },
    ]);
    gitlab.intercept = undefined;
    await poll();
    expect((await getGate(project.path)).isOpen).toBe(true);
    fixture.advanceMinutes(17);
    expect((await getGate(project.path)).reasons[0].message).toMatch(/is stale/);
  });

  it('name a project whose pipelines GitLab denies access to', async () => {
    const denied = addProject('secret', { isDenied: true });
    await poll();
    expect(await getWatch()).toMatchObject({
      status: 'ok',
      refusedRepos: [denied.path],
      error: expect.stringMatching(/403.*read_api/),
    });
  });

  it('wait for as long as a 429 says', async () => {
    gitlab.intercept = () => ({ status: 429, body: 'Retry later\n', headers: { 'retry-after': 150 } });
    await poll();
    gitlab.intercept = undefined;
    gitlab.addPipeline(project, 'failed');
    const before = gitlab.calls.length;
    for (let count = 0; count < 2; count++) await poll();
    expect(gitlab.calls.length).toBe(before);
    expect(await pollAndGetState(project)).toBe('open 1');
  });

  it("go on with GitHub's watches while GitLab does not answer", async () => {
    const repo = fixture.github.addRepo({ name: `${uniqueName('org')}/api` });
    fixture.github.addRun(repo, 'failure');
    await api.post('/api/v1/watches', { target: repo.name });
    let release;
    gitlab.intercept = () => new Promise((resolve) => (release = resolve));
    const stuck = poll();
    await eventually(() => expect(release).toBeDefined());
    await fixture.poll();
    expect(await getState({ path: repo.name })).toBe('open 1');
    gitlab.intercept = undefined;
    release();
    await stuck;
  });
});

describe('a watch', () => {
  it('keeps to its share of the rate limit, and reaches every project', async () => {
    gitlab.rateLimits.limit = { calls: 60, periodMinutes: 1 };
    const projects = Array.from({ length: 40 }, (_, index) => addProject(`app${index}`));
    for (const project of projects) gitlab.addPipeline(project, 'failed');
    const [before, throttled] = [gitlab.calls.length, gitlab.throttledCount];
    await watch();
    for (let minute = 1; minute < 10; minute++) await poll();
    // Eight polls can be in progress when the share is used up.
    expect(gitlab.calls.length - before).toBeLessThanOrEqual(10 * 30 + 8 * 4);
    expect(gitlab.throttledCount).toBe(throttled);
    expect(await Promise.all(projects.map(getState))).toEqual(projects.map(() => 'open 1'));
  });

  it('leaves the last 5% of a limit that is by the hour, although GitLab reports that limit by the minute', async () => {
    const project = addProject();
    gitlab.addPipeline(project, 'failed');
    fixture.advanceMinutes(60 - fixture.now().getUTCMinutes());
    gitlab.rateLimits.limit = { calls: 7_200, periodMinutes: 60 };
    gitlab.rateLimits.use(7_200 - 350);
    await watch();
    const whileScarce = await pollAndGetState(project);
    fixture.advanceMinutes(60);
    expect([whileScarce, await pollAndGetState(project)]).toEqual([undefined, 'open 1']);
  });

  it('follows the one project that it names to its new path', async () => {
    const project = addProject();
    await watch(`gitlab:${project.path}`);
    Object.assign(project, { formerPaths: [project.path], path: `${group}/moved` });
    gitlab.addPipeline(project, 'failed');
    expect(await pollAndGetState(project)).toBe('open 1');
  });

  it('fails with the cause if GitLab does not know its target', async () => {
    await watch();
    expect(await getWatch()).toMatchObject({
      status: 'failing',
      error: expect.stringContaining(`has nothing named ${group}: check the name, GITLAB_URL`),
    });
  });
});

describe('on a server of its own', () => {
  it('a watch fails without a token, and calls nothing', () =>
    Cleanup.around(async (own) => {
      const other = await IngestTicketsFixture.open(own, { GITLAB_TOKEN: undefined });
      await other.api.post('/api/v1/watches', { target: 'gitlab:acme' });
      await other.poll(other.gitlabPollJob);
      await other.poll();
      expect(await other.api.all('/api/v1/watches')).toMatchObject([
        { status: 'failing', error: expect.stringContaining('no GITLAB_TOKEN') },
      ]);
      expect([...other.gitlab.calls, ...other.github.calls]).toEqual([]);
    }));

  it("a pipeline counts once with the report of a job's OIDC token", () =>
    Cleanup.around(async (own) => {
      const other = await IngestTicketsFixture.open(own, { CROWSNEST_PUBLIC_URL: PUBLIC_URL });
      const issuer = await FakeIssuer.start(own, 'gitlab-ci');
      await other.api.post('/api/v1/trusted-issuers', { issuer: issuer.url, kind: 'gitlab-ci', repos: ['acme/*'] });
      const project = other.gitlab.addProject('acme/api');
      await other.api.post('/api/v1/watches', { target: 'gitlab:acme' });
      await other.poll(other.gitlabPollJob);
      const pipeline = other.gitlab.addPipeline(project, 'failed');
      const token = await issuer.sign(PUBLIC_URL, { project_id: String(project.id), pipeline_id: String(pipeline.id) });
      await other.api.as(token).report({ repo: project.path, status: 'failure', job: 'test' });
      expect(await other.findTicket(project.path)).toMatchObject({ occurrenceCount: 1 });
      other.gitlab.addPipeline(project, 'failed');
      await other.poll(other.gitlabPollJob);
      expect(await other.findTicket(project.path)).toMatchObject({
        occurrenceCount: 2,
        redWorkflows: [{ redJobs: ['test'] }],
      });
    }));
});

describe('up --watch', () => {
  it('watches a group, turns autoResolve on for its projects, and shows the quota', () =>
    Cleanup.around(async (own) => {
      const host = await FakeGitlab.start(own);
      const project = host.addProject('acme/platform/api');
      const pipeline = host.addPipeline(project, 'failed', { createdAt: '2026-01-01T00:00:00.000Z' });
      const settings = { GITLAB_URL: host.url, GITLAB_TOKEN: host.token, CROWSNEST_WATCH_SECONDS: '1' };
      const installation = new Installation(own, settings);
      const server = await installation.up({}, ['--watch', 'gitlab:acme']);
      await server.api.waitForTicket(project.path);
      expect(server.program.stdout).toContain('autoResolve is on for acme/*');
      expect(server.program.stdout).not.toContain('GITHUB_TOKEN');
      expect((await server.api.get('/metrics')).body).toMatch(/^crowsnest_gitlab_quota_limit\{.*\} 2000$/m);

      host.updatePipeline(pipeline, 'success');
      await eventually(async () => expect((await server.api.waitForTicket(project.path)).status).toBe('done'));
      const removed = await installation.run(['watch', 'remove', 'https://gitlab.com/acme']);
      expect(removed.stdout).toBe('No longer watching gitlab:acme/*.\n');
    }));
});
