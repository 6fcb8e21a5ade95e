import { TOPICS } from '@crowsnest/contracts';
import { DocumentStore } from '@crowsnest/dynamo';
import { NotifierEntities, notifierKeys, trackerListSchema } from '@crowsnest/entities';
import { randomSecret } from '@crowsnest/settings';
import { notifierService, TrackerRulesJob, TrackerSyncJob } from '@crowsnest/notifier';
import { startService } from '@crowsnest/platform';
import { waitUntilCaughtUp } from '@crowsnest/bus';
import {
  causeOutage,
  Cleanup,
  eventually,
  FakeGithubIssues,
  FakeJira,
  recordTopic,
  uniqueName,
} from '@crowsnest/testing';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { AllServicesFixture, PUBLIC_URL } from './all-services-fixture';

const cleanup = new Cleanup();
let fixture, api, published, owner, repo, runId;
beforeAll(async () => {
  ({ api } = fixture = await AllServicesFixture.open(cleanup, ['ingest', 'tickets', 'notifier', 'diagnosis'], {
    CROWSNEST_ENCRYPTION_KEY: randomSecret(),
  }));
  published = recordTopic(fixture.host.bus, TOPICS.ticketEvents, cleanup);
  await fixture.get('notifier', TrackerSyncJob).stop();
  await fixture.get('notifier', TrackerRulesJob).stop();
});
beforeEach(() => {
  owner = uniqueName('org');
  [repo, runId] = [`${owner}/api`, 1];
});
afterEach(async () => {
  for (const { id } of await api.all('/api/v1/trackers')) await api.send('DELETE', `/api/v1/trackers/${id}`);
});
afterAll(() => cleanup.run());

const startFake = (kind) =>
  kind === 'github'
    ? FakeGithubIssues.start(cleanup, fixture.clock.now)
    : FakeJira.start(cleanup, kind, fixture.clock.now);
const isClosed = (issue) => issue.state === 'closed' || issue.status?.name === 'Done';
const toText = (value) => JSON.stringify(value);
const patch = (path, body) => api.send('PATCH', path, body);

async function addTracker(kind = 'jira', fields = {}) {
  const fake = await startFake(kind);
  const { status, body } = await api.post('/api/v1/trackers', { name: uniqueName('ops'), ...fake.settings, ...fields });
  expect([status, body.detail]).toEqual([201, undefined]);
  return { fake, id: body.id, path: `/api/v1/trackers/${body.id}` };
}

async function catchUp() {
  for (const topic of [TOPICS.diagnosisEvents, TOPICS.ticketEvents])
    expect(await waitUntilCaughtUp(fixture.host.bus, 'notifier', topic, AbortSignal.timeout(30_000))).toBe(0);
}

/** Waits until the ticket matches, and the notifier has seen that. */
async function waitForTicket(expected, name = repo) {
  const ticket = await eventually(async () => {
    const [found] = await api.tickets(`repo=${name}`);
    expect(found).toMatchObject(expected);
    return found;
  });
  await eventually(async () =>
    expect(
      published.some(({ key, value }) => key === ticket.id && JSON.parse(value).subjectsequence >= ticket.version),
    ).toBe(true),
  );
  await catchUp();
  return { ...ticket, path: `/api/v1/tickets/${ticket.id}`, items: `/api/v1/tickets/${ticket.id}/tracker-items` };
}

async function report(status, name = repo, fields = {}) {
  await api.report({ repo: name, status, workflowName: 'CI', runId: ++runId, runNumber: runId, ...fields });
  return waitForTicket({ redWorkflowCount: status === 'failure' ? 1 : 0 }, name);
}

async function sync(minutes = 0) {
  fixture.clock.advance({ minutes });
  await fixture.runJob('notifier', TrackerRulesJob);
  await fixture.runJob('notifier', TrackerSyncJob);
  await fixture.get('notifier', TrackerSyncJob).stop();
}

async function createItem(fields = {}) {
  const ticket = await report('failure');
  expect((await api.post(ticket.items, fields)).status).toBe(202);
  await sync();
  return ticket;
}

describe.each([
  ['jira', 'OPS-1'],
  ['jira-data-center', 'OPS-1'],
  ['github', 'acme/ops#1'],
])('a %s tracker', (kind, key) => {
  it('gets one item with the diagnosis, which follows the build', async () => {
    const { fake, path } = await addTracker(kind, { labels: ['ci'] });
    expect((await api.post(`${path}/test`)).body).toEqual({ error: null });
    await api.post(
      `/api/v1/logs?repo=${repo}&runId=2`,
      `Compiling\nsrc/a.ts(3,7): error TS2322: Type 'string' is not assignable.\n`,
    );
    await report('failure');
    const ticket = await waitForTicket({ diagnosis: { headline: expect.stringContaining('TS2322') } });
    await Promise.all([api.post(ticket.items, {}), api.post(ticket.items, {})]);
    await sync();
    expect(await api.all(ticket.items)).toMatchObject([
      { key, status: 'open', episode: 1, error: null, url: expect.stringContaining(fake.url) },
    ]);
    const [issue] = fake.issues;
    for (const part of [`${repo} is red: `, 'TS2322', 'Compiling', `${PUBLIC_URL}/tickets/${ticket.id}`, '"ci"'])
      expect(toText(issue)).toContain(part);

    await report('success');
    await sync();
    expect([isClosed(issue), toText(issue.comments)]).toEqual([true, expect.stringContaining('The build is fixed.')]);
    expect(await api.all(ticket.items)).toMatchObject([{ status: 'closed', error: null }]);

    await report('failure');
    await sync();
    await sync(1);
    expect([isClosed(issue), issue.comments.length, fake.issues.length]).toEqual([false, 2, 1]);
    expect(fake.schemaErrors ?? []).toEqual([]);
  });

  it('finds its item after a lost response, however often someone retries', async () => {
    const { fake } = await addTracker(kind);
    fake.searchLagMs = 10 * 60_000;
    fake.failOnce(/^POST .*issues?$/, 'lose-response');
    const ticket = await createItem();
    expect(await api.all(ticket.items)).toMatchObject([{ status: 'pending', nextAttemptAt: expect.any(String) }]);
    if (kind === 'github') for (let count = 0; count < 120; count++) fake.addIssue();
    for (const minutes of [0, 1, 5, 5, 20]) {
      await api.post(ticket.items, {});
      await sync(minutes);
    }
    expect(await api.all(ticket.items)).toMatchObject([{ key, error: null }]);
    expect(fake.calls.filter((call) => /^POST .*issues?$/.test(call))).toHaveLength(1);
  });

  it('creates the item once it is sure that a failed request made none', async () => {
    const { fake } = await addTracker(kind);
    fake.failOnce(/^POST .*issues?$/, { status: 502 });
    const ticket = await createItem();
    await sync(5);
    expect(fake.issues).toEqual([]);
    await sync(11);
    expect([fake.issues.length, await api.all(ticket.items)]).toMatchObject([1, [{ key }]]);
  });

  it('shows an expired token, and goes on with a new one', async () => {
    const { fake, path } = await addTracker(kind);
    fake.token = 'the-new-token';
    const ticket = await createItem();
    const error = expect.stringMatching(/401.*expired/);
    expect(await api.all(ticket.items)).toMatchObject([{ error, nextAttemptAt: null }]);
    expect((await api.get(path)).body).toMatchObject({ error });
    await sync(120);
    expect(fake.calls).toHaveLength(1);
    await patch(path, { token: ' the-new-token\n' });
    await sync();
    expect([await api.all(ticket.items), (await api.get(path)).body.error]).toMatchObject([[{ key }], null]);
  });

  it('comments on an item that was linked by hand, and leaves it open', async () => {
    const { fake } = await addTracker(kind);
    const issue = fake.addIssue();
    const ticket = await report('failure');
    expect(await api.post(ticket.items, { key: '99' })).toMatchObject({
      status: 422,
      body: { detail: expect.stringContaining('404') },
    });
    expect((await api.post(ticket.items, { key: kind === 'github' ? 'other/repo#1' : 'HR-1' })).status).toBe(400);
    const url = `${fake.url}/${kind === 'github' ? 'acme/ops/issues/1#issuecomment-3' : 'browse/ops-1?filter=2'}`;
    expect((await api.post(ticket.items, { key: url })).body).toMatchObject({ key, isLinked: true });
    await report('success');
    await sync();
    expect([isClosed(issue), issue.comments.length, fake.issues.length]).toEqual([false, 1, 1]);
  });
});

describe('an item', () => {
  it('stays open if its ticket is resolved by hand', async () => {
    const { fake } = await addTracker();
    const ticket = await createItem();
    await patch(ticket.path, { status: 'done' });
    await waitForTicket({ status: 'done' });
    await sync();
    expect(isClosed(fake.issues[0])).toBe(false);
    expect(toText(fake.issues[0].comments)).toMatch(/cannot say that the build is fixed.*resolved the ticket/);
  });

  describe('of two red workflows, of which one passes', () => {
    const setIgnored = (ignoreWorkflows) => api.send('PUT', `/api/v1/policy?repo=${repo}`, { ignoreWorkflows });
    const reportDeploy = (status) =>
      api.report({ repo, status, workflowName: 'Deploy', runId: ++runId, runNumber: runId });

    async function breakBoth() {
      await report('failure');
      await reportDeploy('failure');
      return waitForTicket({ redWorkflowCount: 2 });
    }

    async function requestItem({ items }) {
      fixture.clock.advance({ minutes: 1 });
      await api.post(items, {});
      await sync();
    }

    it.each([
      ['ignored', () => setIgnored(['Deploy'])],
      [
        'removed',
        async () => {
          const { key } = (await api.all(`/api/v1/workflows?repo=${repo}`)).find(
            (found) => found.workflowName === 'Deploy',
          );
          await api.send('DELETE', `/api/v1/workflows/${encodeURIComponent(key)}?repo=${repo}`);
        },
      ],
    ])('stays open if the other was %s', async (verb, drop) => {
      const { fake } = await addTracker();
      await requestItem(await breakBoth());
      await drop();
      await waitForTicket({ redWorkflowCount: 1 });
      await report('success');
      await sync();
      expect(isClosed(fake.issues[0])).toBe(false);
      expect(toText(fake.issues[0].comments)).toMatch(`${verb} Deploy. Its last run failed.`);
    });

    it('is closed if the other was ignored before the item was created', async () => {
      const { fake } = await addTracker();
      await breakBoth();
      await setIgnored(['Deploy']);
      await requestItem(await waitForTicket({ redWorkflowCount: 1 }));
      await report('success');
      await sync();
      expect(isClosed(fake.issues[0])).toBe(true);
    });

    it('is closed if the other was ignored for a while, and has then passed', async () => {
      const { fake } = await addTracker();
      await requestItem(await breakBoth());
      await setIgnored(['Deploy']);
      await waitForTicket({ redWorkflowCount: 1 });
      await setIgnored(['Other']);
      await waitForTicket({ redWorkflowCount: 2 });
      await reportDeploy('success');
      await report('success');
      await sync();
      expect(isClosed(fake.issues[0])).toBe(true);
    });
  });

  it('is closed when a pass resolves the ticket, and the next episode gets its own', async () => {
    const { fake } = await addTracker();
    await api.send('PUT', `/api/v1/policy?repo=${repo}`, { autoResolve: true });
    await createItem();
    expect(await report('success')).toMatchObject({ status: 'done' });
    await sync();
    const ticket = await createItem();
    expect(await api.all(ticket.items)).toMatchObject([
      { key: 'OPS-2', episode: 2, status: 'open' },
      { key: 'OPS-1', episode: 1, status: 'closed' },
    ]);
    expect(fake.issues.map(({ resolution }) => resolution)).toEqual(['Done', undefined]);
  });

  it('is not created if the build is fixed first, and cannot be asked for then', async () => {
    const { fake } = await addTracker();
    const ticket = await report('failure');
    await api.post(ticket.items, {});
    await report('success');
    await sync();
    expect([fake.issues, await api.all(ticket.items), (await api.post(ticket.items, {})).status]).toEqual([
      [],
      [],
      409,
    ]);
  });

  it('names a required field and a missing transition, and goes on once the tracker is corrected', async () => {
    const { fake, path } = await addTracker('jira', { closeTransition: 'Ship it' });
    fake.requiredFields = { customfield_10010: 'Severity' };
    const ticket = await createItem();
    expect(await api.all(ticket.items)).toMatchObject([
      { error: 'Jira answered 400: customfield_10010: Severity is required' },
    ]);
    await patch(path, { fields: { customfield_10010: { value: 'High' } } });
    await sync();
    await report('success');
    await sync();
    expect(await api.all(ticket.items)).toMatchObject([
      { error: expect.stringMatching(/no transition Ship it.*Finish/) },
    ]);
    await patch(path, { closeTransition: 'finish' });
    await sync();
    expect([isClosed(fake.issues[0]), fake.issues[0].comments.length]).toEqual([true, 1]);
  });

  it('is not taken for missing when an expired token makes the search empty', async () => {
    const { fake, path } = await addTracker();
    fake.failOnce(/^POST/, 'lose-response');
    const ticket = await createItem();
    fake.token = 'the-new-token';
    await sync(30);
    await patch(path, { token: fake.token });
    await sync();
    expect([fake.issues.length, await api.all(ticket.items)]).toMatchObject([1, [{ key: 'OPS-1' }]]);
  });

  it("is not linked by the former key of an issue that has left the tracker's project", async () => {
    const { fake } = await addTracker();
    Object.assign(fake.addIssue(), { key: 'HR-7', formerKey: 'OPS-1' });
    const ticket = await report('failure');
    expect(await api.post(ticket.items, { key: 'OPS-1' })).toMatchObject({
      status: 422,
      body: { detail: expect.stringContaining('OPS-1 has moved to HR-7') },
    });
    expect(await api.all(ticket.items)).toEqual([]);
  });

  it('names the missing permission if Jira lists no transitions', async () => {
    const { fake } = await addTracker();
    fake.mayTransition = false;
    const ticket = await createItem();
    await report('success');
    await sync();
    expect(await api.all(ticket.items)).toMatchObject([{ error: expect.stringContaining('Transition issues') }]);
  });

  it("does not take Data Center's 403 for a rate limit because it has a Retry-After of 0", async () => {
    const { fake } = await addTracker('jira-data-center');
    fake.failOnce(/^POST/, { status: 403 });
    const ticket = await createItem();
    expect(await api.all(ticket.items)).toMatchObject([{ error: 'Jira answered 403', nextAttemptAt: null }]);
  });

  it.each([
    ['jira', (time) => ({ 'x-ratelimit-reset': new Date(time).toISOString() })],
    ['github', (time) => ({ 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': String(Math.ceil(time / 1000)) })],
  ])('waits until the rate limit of %s resets', async (kind, getHeaders) => {
    const { fake } = await addTracker(kind);
    fake.failOnce(/^POST/, { status: 429, headers: getHeaders(Date.now() + 30 * 60_000) });
    await createItem();
    await sync(25);
    expect(fake.issues).toHaveLength(0);
    await sync(6);
    expect(fake.issues).toHaveLength(1);
  });

  it('waits for a rate limit', async () => {
    const { fake } = await addTracker('github');
    fake.failOnce(/^POST/, {
      status: 403,
      headers: { 'retry-after': '300' },
      body: { message: 'You have exceeded a secondary rate limit.' },
    });
    await createItem();
    await sync(4);
    expect(fake.issues).toHaveLength(0);
    await sync(2);
    expect(fake.issues).toHaveLength(1);
  });

  it('goes to a public repository only if an admin has allowed that', async () => {
    const { fake, path } = await addTracker('github');
    fake.isPrivate = false;
    const ticket = await createItem();
    expect([fake.issues, await api.all(ticket.items)]).toMatchObject([
      [],
      [{ error: expect.stringContaining('is public') }],
    ]);
    await patch(path, { allowPublic: true });
    await sync();
    expect(fake.issues).toHaveLength(1);
  });

  it('is not delayed by a tracker that does not answer', async () => {
    const [slow, quick] = [await addTracker(), await addTracker()];
    slow.fake.failOnce(/./, 'hang');
    const ticket = await report('failure');
    expect((await api.post(ticket.items, {})).body.detail).toContain('must be one of');
    for (const { id } of [slow, quick]) await api.post(ticket.items, { tracker: id });
    const [job, stopping] = [fixture.get('notifier', TrackerSyncJob), new AbortController()];
    await job.run(stopping.signal);
    await eventually(async () =>
      expect(await api.all(ticket.items)).toContainEqual(expect.objectContaining({ key: 'OPS-1' })),
    );
    expect(await api.all(ticket.items)).toContainEqual(
      expect.objectContaining({ trackerId: slow.id, key: null, error: null }),
    );
    stopping.abort();
    await job.stop();
  });

  it('is created once by replicas that race', async () => {
    const { fake } = await addTracker();
    const ticket = await report('failure');
    await Cleanup.around(async (replicaCleanup) => {
      const replica = await startService(notifierService, { ...fixture.host, cleanup: replicaCleanup });
      const jobs = [replica.get(TrackerSyncJob), fixture.get('notifier', TrackerSyncJob)];
      await jobs[0].stop();
      await api.post(ticket.items, {});
      await Promise.all(jobs.map((job) => job.run(new AbortController().signal)));
      await Promise.all(jobs.map((job) => job.stop()));
    });
    expect(fake.issues).toHaveLength(1);
  });
});

describe('a rule', () => {
  it('creates an item for a critical ticket after 2 hours, and not again once that is unlinked', async () => {
    await api.send('PUT', `/api/v1/policy?repo=${owner}/a*`, { priority: 'critical' });
    await report('failure', `${owner}/already-red`);
    fixture.clock.advance({ seconds: 1 });
    const { fake } = await addTracker('jira', { rule: { priorities: ['Critical'], redFor: '2 hours' } });
    const ticket = await report('failure');
    await report('failure', `${owner}/normal`);
    const snoozed = await report('failure', `${owner}/asleep`);
    await patch(snoozed.path, { snoozedUntil: fixture.clock.ago({ days: -2 }) });
    await waitForTicket({ snoozedUntil: expect.any(String) }, snoozed.repo);
    await sync(110);
    expect(fake.issues).toEqual([]);
    await sync(11);
    const [item] = await api.all(ticket.items);
    expect(item).toMatchObject({ key: 'OPS-1', requestedBy: null });
    expect((await api.send('DELETE', `${ticket.items}/${item.id}`)).status).toBe(204);
    await sync(30);
    expect([fake.issues.length, await api.all(ticket.items)]).toEqual([1, []]);
  });

  it('creates one item for a cause, which closes when all of its repositories pass', async () => {
    const { fake } = await addTracker('github', { rule: { repos: [`${owner}/*`], redFor: '10m' } });
    const cause = await causeOutage(api, owner);
    const names = [1, 2, 3].map((number) => `${owner}/repo-${number}`);
    for (const name of names) await waitForTicket({ redWorkflows: [{ causeId: cause.id }] }, name);
    await sync(11);
    expect(fake.issues).toMatchObject([{ title: cause.title, body: expect.stringContaining(names.join(', ')) }]);
    expect(await api.all((await waitForTicket({}, names[0])).items)).toMatchObject([
      { causeId: cause.id, key: 'acme/ops#1' },
    ]);
    for (const name of names) {
      await sync();
      expect(isClosed(fake.issues[0])).toBe(false);
      await report('success', name);
    }
    await eventually(async () => {
      await sync();
      expect(isClosed(fake.issues[0])).toBe(true);
    });
  });

  it('creates at most 20 items an hour', async () => {
    const { fake } = await addTracker('jira', { rule: { repos: [`${owner}/*`], redFor: '5m' } });
    const names = Array.from({ length: 22 }, (_, index) => `${owner}/repo-${index}`);
    await api.report(names.map((name) => ({ repo: name, status: 'failure' })));
    for (const name of names) await waitForTicket({ repo: name }, name);
    await sync(6);
    await sync(30);
    expect(fake.issues).toHaveLength(20);
    await sync(31);
    expect(fake.issues).toHaveLength(22);
  });
});

describe("a tracker's settings", () => {
  const JIRA = {
    kind: 'jira',
    name: 'ops',
    url: 'http://127.0.0.1:1',
    project: 'OPS',
    email: 'ci@acme.example',
    token: 'a-token',
  };

  it('are returned as they can be sent again, and the token never is', async () => {
    const { fake, path } = await addTracker('jira', { project: ' ops ', rule: { redFor: '2h', teams: ['web'] } });
    await api.post('/api/v1/teams', { name: 'web' });
    const { id, kind, createdAt, error, ...settings } = (await api.get(path)).body;
    expect(settings).toMatchObject({ project: 'OPS', url: fake.url, rule: { redFor: '2h', teams: ['web'] } });
    expect((await patch(path, { ...settings, token: 'another-token' })).body).toEqual({
      id,
      kind,
      createdAt,
      error,
      ...settings,
    });
    const member = await api.createUser(uniqueName('member'));
    expect(await member.all('/api/v1/trackers')).toEqual([
      { id, kind, name: settings.name, project: 'OPS', isEnabled: true },
    ]);
    const entries = await eventually(async () => {
      const found = await api.all(`/api/v1/audit?target=${id}`);
      expect(found).toMatchObject([
        { action: 'tracker.updated', after: { changedSecrets: ['token'] } },
        { action: 'tracker.created' },
      ]);
      return found;
    });
    expect(toText([entries, settings])).not.toMatch(new RegExp(`${fake.token}|another-token`));
    expect((await api.post('/api/v1/trackers', { ...JIRA, name: settings.name.toUpperCase() })).status).toBe(409);
  });

  it('are stored with the token encrypted', async () => {
    const { fake } = await addTracker();
    const { dynamo } = fixture.host;
    const { json } = await new DocumentStore(dynamo, new NotifierEntities(dynamo).table, trackerListSchema).get(
      notifierKeys.trackers,
    );
    expect([json.includes(fake.url), json.includes(fake.token)]).toEqual([true, false]);
  });

  it.each([
    [{ url: undefined }, 'url'],
    [{ url: 'ftp://127.0.0.1' }, 'url'],
    [{ email: undefined }, 'email'],
    [{ project: 'Our project' }, 'project'],
    [{ labels: ['red build'] }, 'labels'],
    [{ fields: { labels: [] } }, 'fields'],
    [{ rule: { redFor: 'soon' } }, 'rule.redFor'],
  ])('refuse %o', async (fields, field) => {
    expect(await api.post('/api/v1/trackers', { ...JIRA, ...fields })).toMatchObject({
      status: 400,
      body: { errors: [{ field }] },
    });
  });
});
