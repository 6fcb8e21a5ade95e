import { InstallationsJob, PollJob } from '@crowsnest/ingest';
import { Cleanup, scrape, sendGithubWebhook, sumMetric, uniqueName } from '@crowsnest/testing';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { range } from 'es-toolkit/math';
import { IngestTicketsFixture, WEBHOOK_SECRET } from './ingest-tickets-fixture';

const cleanup = new Cleanup();
const allowedOwners = range(30).map(() => uniqueName('org'));
/** `owner` is on the allow-list, and `stranger` is not. */
let fixture, api, github, app, owner, stranger;

function useFixture(getSettings = () => ({})) {
  beforeAll(async () => {
    ({ api, github } = fixture = await IngestTicketsFixture.open(cleanup, (fake) => ({
      ...(app = fake.registerApp(cleanup)).settings,
      CROWSNEST_GITHUB_APP_ALLOWED_OWNERS: allowedOwners.join().toUpperCase(),
      ...getSettings(fake),
    })));
  });
  afterAll(() => cleanup.run());
}
beforeEach(() => {
  [owner, stranger] = [allowedOwners.pop(), uniqueName('stranger')];
  fixture.advanceMinutes(61);
});
afterEach(async () => {
  github.hourlyLimit = 5_000;
  app.installations.length = 0;
  for (const { id } of await listWatches()) await api.send('DELETE', `/api/v1/watches/${id}`);
  expect(github.schemaErrors).toEqual([]);
});

const listWatches = () => api.all('/api/v1/watches');
const findWatch = async (target = `${owner}/*`) => (await listWatches()).find((watch) => watch.target === target);
const addPrivateRepo = (name = `${owner}/api`) => github.addRepo({ name, isPrivate: true });
const fail = (repo) => github.addRun(repo, 'failure', { jobs: [{ name: 'test', conclusion: 'failure' }] });
const countFailures = async (repo) => (await fixture.findTicket(repo.name))?.occurrenceCount;
async function watch(...targets) {
  for (const target of targets) expect((await api.post('/api/v1/watches', { target })).status).toBe(201);
  await fixture.poll();
}
async function sendChange(action, installation, event = 'installation') {
  const { status, body } = await sendGithubWebhook(api, WEBHOOK_SECRET, app.webhookPayload(action, installation), {
    'x-github-event': event,
  });
  expect(status).toBe(202);
  return body.ignored[0].reason;
}

describe('a watch that uses the GitHub App', () => {
  useFixture();

  it.each([
    ['the list of repositories', /^\/installation\/repositories$/],
    ['a page of runs', /actions\/runs$/],
    ["a run's jobs", /jobs$/],
  ])('counts each run once if its token expires at %s', async (_, path) => {
    const installation = app.install(owner);
    const repos = range(10).map((index) => addPrivateRepo(`${owner}/repo-${index}`));
    repos.forEach(fail);
    await watch(owner);

    [...repos, ...repos].forEach(fail);
    github.calls.length = 0;
    app.expireTokensAt = path;
    await fixture.poll();
    expect(github.calls.filter((call) => call.startsWith('401 '))).not.toEqual([]);
    expect(await Promise.all(repos.map(countFailures))).toEqual(Array(10).fill(3));
    expect(await findWatch()).toMatchObject({ status: 'ok', error: null, repoCount: 10 });
    for (const { name } of repos) expect((await fixture.findTicket(name)).failedJobs).toMatchObject([{ name: 'test' }]);

    await fixture.poll();
    expect(await Promise.all(repos.map(countFailures))).toEqual(Array(10).fill(3));
    expect(installation.tokenCount).toBe(2);
  });

  it('pays for unchanged pages once after a renewal, and counts nothing again', async () => {
    const installation = app.install(owner);
    const repo = addPrivateRepo();
    fail(repo);
    await watch(owner);
    const measurePoll = async () => {
      const before = github.charged;
      await fixture.poll();
      return github.charged - before;
    };
    await fixture.poll();
    expect(await measurePoll()).toBe(0);
    fixture.advanceMinutes(55);
    // The list of repositories, and the repository's runs and workflows.
    expect([await measurePoll(), await measurePoll()]).toEqual([3, 0]);
    expect([await countFailures(repo), installation.tokenCount]).toEqual([1, 2]);
  });

  it("covers a user's selected repositories, and follows the selection", async () => {
    github.addUser({ login: owner });
    const [first, second] = [addPrivateRepo(), addPrivateRepo(`${owner}/web`)];
    const installation = app.install(owner, { selected: [first] });
    [first, second].forEach(fail);
    await watch(owner, second.name);
    expect([await countFailures(first), await countFailures(second)]).toEqual([1, undefined]);
    expect(await findWatch(second.name)).toMatchObject({
      status: 'failing',
      error: expect.stringMatching(/App is not installed on it/),
    });

    installation.selected = [second];
    expect(await sendChange('added', installation, 'installation_repositories')).toMatch(/has changed/);
    await fixture.poll();
    expect([await countFailures(second), (await findWatch(second.name)).status]).toEqual([1, 'ok']);

    installation.selected = [];
    await fixture.poll();
    expect(await findWatch()).toMatchObject({ status: 'failing', error: expect.stringMatching(/select some/) });
  });

  it("reads another owner's public repositories, and its private ones once the App is installed there", async () => {
    app.install(owner);
    github.addUser({ login: stranger });
    const [open, closed] = [github.addRepo({ name: `${stranger}/open` }), addPrivateRepo(`${stranger}/closed`)];
    [open, closed].forEach(fail);
    await watch(stranger);
    expect([await countFailures(open), await countFailures(closed)]).toEqual([1, undefined]);
    expect(github.calls).not.toContain('403 /user');

    app.install(stranger);
    await fixture.poll();
    expect([await countFailures(open), await countFailures(closed)]).toEqual([1, 1]);
  });

  it('fails while its installation is suspended or gone, on any replica, and then catches up', async () => {
    app.install(allowedOwners.pop());
    const installation = app.install(owner);
    const repo = addPrivateRepo();
    github.addRepo({ name: `${owner}/public` });
    fail(repo);
    await watch(owner);

    fail(repo);
    installation.isSuspended = true;
    await fixture.poll();
    expect(await findWatch()).toMatchObject({
      status: 'failing',
      error: `The GitHub App's installation on ${owner} is suspended`,
    });

    app.uninstall(installation);
    const replica = (await fixture.addIngest()).get(PollJob);
    await fixture.poll(replica);
    expect(await findWatch()).toMatchObject({
      status: 'failing',
      error: `The GitHub App is no longer installed on ${owner}`,
    });

    app.install(owner);
    await fixture.poll();
    expect([await findWatch(), await countFailures(repo)]).toMatchObject([{ status: 'ok', error: null }, 2]);
  });

  it("goes on when another installation's rate limit is used up, and has its own metrics", async () => {
    const [spent, healthy] = [app.install(stranger), app.install(owner)];
    const [waiting, repo] = [addPrivateRepo(`${stranger}/api`), addPrivateRepo()];
    await watch(owner, stranger);
    spent.isSpent = true;
    for (let round = 0; round < 3; round++) {
      [waiting, repo].forEach(fail);
      await fixture.poll();
    }
    expect([await countFailures(waiting), await countFailures(repo)]).toEqual([undefined, 3]);
    expect(await listWatches()).toMatchObject([
      { status: 'ok' },
      {
        status: 'failing',
        error: expect.stringContaining(`rate limit for the App's installation on ${stranger} is used up`),
      },
    ]);
    const samples = await scrape(api);
    const getRemaining = (installation) => sumMetric(samples, 'crowsnest_github_quota_remaining', { installation });
    expect([getRemaining(owner), getRemaining(stranger)]).toEqual([5_000 - healthy.hour.used, 5_000 - spent.hour.used]);

    spent.isSpent = false;
    fixture.advanceMinutes(30);
    await fixture.poll();
    expect(await countFailures(waiting)).toBe(3);
  });

  it("keeps to its share of its own installation's rate limit, also after a takeover", async () => {
    github.hourlyLimit = 100;
    const busy = app.install(stranger);
    app.install(owner);
    for (const index of range(150)) addPrivateRepo(`${stranger}/repo-${index}`);
    const repo = addPrivateRepo();
    await watch(owner, stranger);
    expect(busy.hour.used).toBeLessThanOrEqual(50);

    fail(repo);
    await fixture.poll((await fixture.addIngest()).get(PollJob));
    expect(busy.hour.used).toBeLessThanOrEqual(50);
    expect(await countFailures(repo)).toBe(1);
  });
});

describe("the GitHub App's webhook", () => {
  useFixture();
  const sendRun = (repo, installation) =>
    sendGithubWebhook(api, WEBHOOK_SECRET, {
      ...github.webhookPayload(repo, fail(repo)),
      installation: installation && { id: installation.id },
    });

  it('starts one watch for an owner on the allow-list, which stays removed until the App is installed again', async () => {
    const [repo, installation] = [addPrivateRepo(), app.install(owner)];
    fail(repo);
    const reasons = await Promise.all([sendChange('created', installation), sendChange('created', installation)]);
    expect(reasons.filter((reason) => reason.includes('was started'))).toHaveLength(1);
    await fixture.poll();
    const watches = await listWatches();
    expect([watches, await countFailures(repo)]).toMatchObject([
      [{ target: `${owner}/*`, createdBy: 'GitHub App', status: 'ok' }],
      1,
    ]);

    await api.send('DELETE', `/api/v1/watches/${watches[0].id}`);
    await sendChange('created', installation);
    await sendChange('new_permissions_accepted', installation);
    expect(await listWatches()).toEqual([]);
    app.uninstall(installation);
    await sendChange('created', app.install(owner));
    expect(await listWatches()).toHaveLength(1);
  });

  it('is not needed to start the watch', async () => {
    app.install(owner);
    app.install(stranger);
    app.install(allowedOwners.pop(), { isSuspended: true });
    await (await fixture.addIngest()).get(InstallationsJob).run();
    expect(await listWatches()).toMatchObject([{ target: `${owner}/*` }]);
  });

  it.each([
    ['suspend', (installation) => void (installation.isSuspended = true), /suspended/],
    ['deleted', (installation) => app.uninstall(installation), /no longer installed/],
  ])('makes the watch fail at once on %s', async (action, change, error) => {
    const installation = app.install(owner);
    addPrivateRepo();
    await watch(owner);
    change(installation);
    await sendChange(action, installation);
    await fixture.pollJob.run(new AbortController().signal);
    expect(await findWatch()).toMatchObject({ status: 'failing', error: expect.stringMatching(error) });
  });

  it('starts nothing for a stranger, without a valid signature, or for a payload that cannot be read', async () => {
    expect(await sendChange('created', app.install(stranger))).toMatch(/is not in CROWSNEST_GITHUB_APP_ALLOWED_OWNERS/);
    const headers = { 'x-github-event': 'installation' };
    const forged = await sendGithubWebhook(api, 'wrong', app.webhookPayload('created', app.install(owner)), headers);
    const damaged = await sendGithubWebhook(api, WEBHOOK_SECRET, { action: 'created', installation: {} }, headers);
    expect([forged.status, damaged.status, damaged.body.detail]).toEqual([
      401,
      400,
      expect.stringMatching(/installation\.id/),
    ]);
    expect(await listWatches()).toEqual([]);
  });

  it('reports a run with the jobs of a private repository', async () => {
    const repo = addPrivateRepo();
    expect((await sendRun(repo, app.install(owner))).body.accepted).toBe(1);
    expect((await fixture.findTicket(repo.name)).failedJobs).toMatchObject([{ name: 'test' }]);
  });

  it("ignores a stranger's installation, but not the App's owner or a repository's own webhook", async () => {
    const [repo, installation] = [addPrivateRepo(`${stranger}/api`), app.install(stranger)];
    expect((await sendRun(repo, installation)).body).toMatchObject({
      accepted: 0,
      ignored: [{ reason: expect.stringMatching(/does not own the GitHub App/) }],
    });
    const archived = {
      ...github.webhookPayload(repo, repo.runs[0]),
      action: 'archived',
      installation: { id: installation.id },
    };
    expect(
      (await sendGithubWebhook(api, WEBHOOK_SECRET, archived, { 'x-github-event': 'repository' })).body.accepted,
    ).toBe(0);
    expect(await countFailures(repo)).toBeUndefined();
    expect((await sendRun(repo)).body.accepted).toBe(1);

    const own = addPrivateRepo(`${app.owner}/${stranger}`);
    expect((await sendRun(own, app.install(app.owner))).body.accepted).toBe(1);
  });
});

describe('the GitHub App beside GITHUB_TOKEN', () => {
  useFixture((fake) => ({ GITHUB_TOKEN: fake.token }));

  it('takes over a watch when it is installed, and does not hand it back', async () => {
    const repo = addPrivateRepo();
    fail(repo);
    await watch(owner);
    const installation = app.install(owner);
    fail(repo);
    await fixture.poll();
    expect([await countFailures(repo), installation.tokenCount]).toEqual([2, 1]);

    app.uninstall(installation);
    await fixture.poll();
    expect(await findWatch()).toMatchObject({ status: 'failing', error: expect.stringMatching(/no longer installed/) });
    await api.send('DELETE', `/api/v1/watches/${(await findWatch()).id}`);
    await watch(owner);
    expect([(await findWatch()).status, await countFailures(repo)]).toEqual(['ok', 2]);
  });
});
