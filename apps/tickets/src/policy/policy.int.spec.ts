import { TOPICS } from '@crowsnest/contracts';
import { Cleanup, eventually, parseRecords, uniqueName } from '@crowsnest/testing';
import { afterAll, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import fc from 'fast-check';
import { TicketsFixture } from '../testing/tickets-fixture';
import { PolicySweepJob } from './policy-sweep.job';

const cleanup = new Cleanup();
let fixture, api, owner, repo, published;
beforeAll(async () => {
  fixture = await TicketsFixture.start(cleanup);
  api = fixture.api;
  published = fixture.service.record(TOPICS.ticketEvents);
});
beforeEach(() => {
  owner = uniqueName('owner');
  repo = `${owner}/api`;
});
afterAll(() => cleanup.run());

const run = (status, workflowName, number, fields) => ({
  repo,
  status,
  workflowName,
  runNumber: number,
  runId: String(number),
  commit: `c${number}`,
  finishedAt: fixture.minutesAgo(100 - number),
  ...fields,
});
const fails = (...details) => run('failure', ...details);
const passes = (...details) => run('success', ...details);
const record = (...runs) => fixture.recordInTurn(repo, ...runs);
const patch = async (body) => (await fixture.patchTicket((await fixture.findTicket(repo)).id, body)).body;
const getStatusAndRedNames = ({ status, redWorkflows }) => [
  status,
  ...redWorkflows.map(({ workflowName }) => workflowName),
];

describe('with autoResolve', () => {
  beforeEach(() => fixture.putPolicy(`${owner}/*`, { autoResolve: true }));

  it('a first failure that is superseded creates a done ticket, and notifies nobody', async () => {
    const ticket = await record(passes('CI', 2), fails('CI', 1));
    expect(ticket).toMatchObject({ status: 'done', occurrenceCount: 1, episode: null });
    await eventually(() =>
      expect(parseRecords(published).filter(({ subject }) => subject === ticket.id)).toMatchObject([
        { data: { change: { type: 'failed', isQuiet: true } } },
      ]),
    );
    expect(await record(fails('CI', 3))).toMatchObject({ status: 'open', occurrenceCount: 2, episode: { number: 1 } });
  });

  it('an older pass leaves the ticket open', async () => {
    expect(await record(fails('CI', 2), passes('CI', 1))).toMatchObject({
      status: 'open',
      redWorkflows: [{ lastGreenCommit: 'c1', firstRedCommit: 'c2' }],
    });
  });

  it('the ticket closes when the red workflow passes, and not before', async () => {
    expect(await record(fails('A', 1), passes('B', 2))).toMatchObject({ status: 'open', workflowName: 'A' });
    const ticket = await record(passes('A', 3));
    expect(ticket).toMatchObject({
      status: 'done',
      lastStatus: 'failure',
      episode: { resolvedAt: fixture.minutesAgo(97), resolvedBy: null },
    });
    expect(await fixture.getHistory(ticket)).toMatchObject([
      { type: 'opened', turn: 'broke', episode: 1 },
      { type: 'resolved', turn: 'fixed', episode: 1, reason: 'passing', pass: { runId: '3' } },
    ]);
  });

  it('a workflow is identified by its id, whatever its runs are called', async () => {
    expect(
      (await record(fails('Deploy abc', 1, { workflowId: '7' }), passes('Deploy def', 2, { workflowId: '7' }))).status,
    ).toBe('done');
    expect(await fixture.listWorkflows(repo)).toHaveLength(1);
  });

  it('resolving by hand forgets the red workflows, and what finished before does not reopen', async () => {
    await record(fails('Removed', 1));
    await patch({ status: 'done' });
    expect(await record(fails('Removed', 2), fails('Other', 3))).toMatchObject({ status: 'done', occurrenceCount: 3 });
    fixture.clock.advance({ minutes: 200 });
    expect(getStatusAndRedNames(await record(fails('CI', 4)))).toEqual(['open', 'CI']);
    expect((await record(passes('CI', 5))).status).toBe('done');
  });

  it('reopening by hand undoes that, and holds a green ticket open until the next pass', async () => {
    await record(fails('CI', 1));
    await patch({ status: 'done' });
    expect(getStatusAndRedNames(await patch({ status: 'open' }))).toEqual(['open', 'CI']);
    await record(passes('CI', 2));
    await patch({ status: 'open' });
    await fixture.putPolicy(repo, { team: 'core' });
    expect(await api.waitForTicket(repo)).toMatchObject({
      status: 'open',
      team: 'core',
      passingSince: fixture.minutesAgo(98),
    });
    expect((await record(passes('CI', 3))).status).toBe('done');
  });

  it('any order and any repeats end in the same status, count and red workflows', async () => {
    const facts = fc.uniqueArray(
      fc.record({
        name: fc.constantFrom('A', 'B'),
        number: fc.integer({ min: 1, max: 7 }),
        runAttempt: fc.integer({ min: 1, max: 2 }),
        isRed: fc.boolean(),
      }),
      {
        minLength: 1,
        maxLength: 22,
        size: 'max',
        selector: ({ name, number, runAttempt }) => name + number + runAttempt,
      },
    );
    const shuffles = facts.chain((all) =>
      fc.shuffledSubarray([...all, ...all], { minLength: 2 * all.length }).map((order) => ({ all, order })),
    );
    let round = 0;
    const property = fc.asyncProperty(shuffles, fc.nat(40), async ({ all, order }, cut) => {
      repo = `${owner}/shuffled-${round++}`;
      const events = order.map(({ name, number, runAttempt, isRed }) =>
        (isRed ? fails : passes)(name, number, { runAttempt }),
      );
      await fixture.recordRuns(events.slice(0, cut));
      await fixture.recordRuns(events.slice(cut));
      const ticket = await fixture.findTicket(repo);
      const ranked = all.toSorted((a, b) => b.number - a.number || b.runAttempt - a.runAttempt);
      const red = ['A', 'B'].filter((name) => ranked.find((fact) => fact.name === name)?.isRed);
      const count = all.filter(({ isRed }) => isRed).length;
      expect(ticket && [ticket.occurrenceCount, ticket.status, getStatusAndRedNames(ticket).slice(1).sort()]).toEqual(
        count > 0 ? [count, red.length > 0 ? 'open' : 'done', red] : undefined,
      );
    });
    await fc.assert(property, { seed: 20_261_225, numRuns: 60 });
  });
});

describe('without autoResolve', () => {
  it('an open ticket shows each red workflow, and then since when all pass', async () => {
    const ticket = await record(
      passes('A', 1),
      fails('A', 4),
      fails('B', 5),
      fails('A', 2),
      fails('A', 6),
      passes('A', 3),
    );
    expect(ticket).toMatchObject({ workflowName: 'A', redSince: fixture.minutesAgo(96), passingSince: null });
    expect(ticket.redWorkflows).toMatchObject([
      { workflowName: 'A', redSince: fixture.minutesAgo(96), lastGreenCommit: 'c3', firstRedCommit: 'c4' },
      { workflowName: 'B', lastGreenCommit: null },
    ]);
    expect(await record(passes('A', 7), passes('B', 8), passes('B', 9))).toMatchObject({
      status: 'open',
      redWorkflows: [],
      passingSince: fixture.minutesAgo(92),
    });
    const turns = (await fixture.getHistory(await record(fails('B', 10)))).filter(({ turn }) => turn);
    expect(turns.map(({ type, turn }) => `${type} ${turn}`)).toEqual([
      'opened broke',
      'failed broke',
      'passing fixed',
      'failed broke',
    ]);
  });

  it('every counted failure reopens', async () => {
    await record(fails('CI', 2), passes('CI', 3));
    await patch({ status: 'done' });
    expect(await record(fails('CI', 1))).toMatchObject({ status: 'open', occurrenceCount: 2, redWorkflowCount: 0 });
  });

  it('turning it on closes passing tickets, even more than one request can update', async () => {
    const names = Array.from({ length: 230 }, (_, number) => `${owner}/repo-${number}`);
    await fixture.recordRuns(
      names.flatMap((name) => [fails('CI', 1, { repo: name }), passes('CI', 2, { repo: name })]),
    );
    await record(fails('CI', 1));
    await eventually(async () => expect(await api.tickets(`owner=${owner}&red=false`)).toHaveLength(230));
    await fixture.putPolicy(`${owner}/*`, { autoResolve: true });
    fixture.clock.advance({ minutes: 1 });
    await eventually(async () => {
      await fixture.service.runJob(PolicySweepJob);
      expect(await api.tickets(`owner=${owner}&status=open`)).toMatchObject([{ repo }]);
    });
  });
});

describe('a policy', () => {
  it('takes each field from the most specific rule', async () => {
    await fixture.putPolicy(`${owner}/*`, { autoResolve: true, team: 'all', ignoreWorkflows: ['Stale*'] });
    await fixture.putPolicy(`${owner}/web-*`, { team: 'web', ignoreWorkflows: [] });
    await fixture.putPolicy(`${owner}/Web-Shop`, { autoResolve: false });
    const { body } = await api.get(`/api/v1/policy?repo=${owner}/web-shop`);
    expect(body).toEqual({
      repo: `${owner}/web-shop`,
      allowReruns: false,
      priority: 'normal',
      autoResolve: false,
      trackJobs: true,
      readLogs: true,
      testArtifacts: [],
      team: 'web',
      teamRule: `${owner}/web-*`,
      ignoreWorkflows: [],
      expectRuns: [],
    });
    expect((await api.get('/api/v1/policy')).body).toEqual({
      repo: '*',
      allowReruns: false,
      priority: 'normal',
      autoResolve: false,
      trackJobs: true,
      readLogs: true,
      testArtifacts: [],
      team: null,
      ignoreWorkflows: [],
      expectRuns: [],
    });
    expect((await api.send('PATCH', `/api/v1/policy?repo=${owner}/web-*`, { team: null })).body).toMatchObject({
      team: 'all',
      ignoreWorkflows: [],
    });
    await api.send('DELETE', `/api/v1/policy?repo=${owner}/web-shop`);
    expect((await api.all('/api/v1/policy/rules', 2)).filter((rule) => rule.repo.startsWith(owner))).toHaveLength(2);
    expect((await fixture.putPolicy(body.repo, body)).body).toEqual({ ...body, teamRule: body.repo });
  });

  it.each([
    ['', { autoResolve: 'yes' }, 'autoResolve'],
    ['', { team: '' }, 'team'],
    ['', { ignoreWorkflows: ['^deploy-.+$'] }, 'ignoreWorkflows.0'],
    ['', { ignoreWorkflows: 'x' }, 'ignoreWorkflows'],
    ['', { expectRuns: { Nightly: 'soon' } }, 'expectRuns.0.within'],
    ['', { autoresolve: true }, 'autoresolve'],
    ['', { repo: 'acme/api', team: 'x' }, 'repo'],
    ['acme/(a|b).*', {}, 'repo'],
  ])('rejects the scope "%s" with the body %j', async (scope, body, field) => {
    expect(await fixture.putPolicy(scope, body)).toMatchObject({ status: 400, body: { errors: [{ field }] } });
  });

  it('can be changed only by admins', async () => {
    const member = await api.createUser(uniqueName('user'));
    expect([
      (await member.get('/api/v1/policy')).status,
      (await member.send('PUT', '/api/v1/policy', {})).status,
    ]).toEqual([200, 403]);
  });

  it('ignores workflows, also one that is red already', async () => {
    await fixture.putPolicy(repo, { autoResolve: true, ignoreWorkflows: ['lint (*)'] });
    expect(await record(fails('Lint (docs)', 1))).toBeUndefined();
    expect(await fixture.listWorkflows(repo)).toContainEqual(
      expect.objectContaining({ status: 'failure', isIgnored: true, isRed: false }),
    );
    await record(fails('Nightly', 2));
    await fixture.putPolicy(repo, { autoResolve: true, ignoreWorkflows: ['lint (*)', 'Nightly'] });
    expect(await api.waitForTicket(repo)).toMatchObject({ status: 'done', occurrenceCount: 1 });
  });

  it('reopens the ticket for a red workflow that it no longer ignores', async () => {
    await record(fails('Nightly', 1));
    await fixture.putPolicy(repo, { autoResolve: true, ignoreWorkflows: ['Nightly'] });
    await fixture.putPolicy(repo, { autoResolve: true });
    const ticket = await api.waitForTicket(repo);
    expect(ticket).toMatchObject({ status: 'open', occurrenceCount: 1, redSince: fixture.minutesAgo(99) });
    expect((await fixture.getHistory(ticket)).map(({ type, turn }) => `${type} ${turn}`)).toEqual([
      'opened broke',
      'resolved fixed',
      'reopened broke',
    ]);
  });

  it('counts the latest failure of a workflow that failed while it was ignored, once', async () => {
    await fixture.putPolicy(repo, { ignoreWorkflows: ['Lint', 'Fixed'] });
    await record(fails('Lint', 1), fails('Lint', 2), fails('Fixed', 3), passes('Fixed', 4));
    for (const ignoreWorkflows of [[], ['Lint'], []]) await fixture.putPolicy(repo, { ignoreWorkflows });
    expect(await record(fails('Lint', 2))).toMatchObject({
      status: 'open',
      occurrenceCount: 1,
      runId: '2',
      redWorkflows: [{ workflowName: 'Lint', redSince: fixture.minutesAgo(99) }],
    });
  });

  it('does not bring back what failed before a person resolved the ticket', async () => {
    await fixture.putPolicy(repo, { ignoreWorkflows: ['Lint'] });
    await record(fails('Lint', 1), fails('CI', 2));
    await patch({ status: 'done' });
    await fixture.putPolicy(repo, { ignoreWorkflows: [] });
    expect(await api.waitForTicket(repo)).toMatchObject({ status: 'done', occurrenceCount: 1 });
  });
});
