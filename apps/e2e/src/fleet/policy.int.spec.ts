import { TOPICS } from '@crowsnest/contracts';
import { Cleanup, eventually, recordTopic, uniqueName, parseRecords } from '@crowsnest/testing';
import { afterAll, beforeAll, beforeEach, describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { TicketsFixture } from './fleet';

const cleanup = new Cleanup();
let fleet, api, published, owner, repo;
beforeAll(async () => {
  fleet = await TicketsFixture.open(cleanup);
  ({ api } = fleet);
  published = recordTopic(fleet.host.bus, TOPICS.ticketEvents, cleanup);
});
beforeEach(() => void (repo = `${(owner = uniqueName('owner'))}/api`));
afterAll(() => cleanup.run());

const put = (scope, body) => api.send('PUT', `/api/v1/policy?repo=${scope}`, body);
const patch = async (body) =>
  (await api.send('PATCH', `/api/v1/tickets/${(await fleet.ticketOf(repo)).id}`, body)).body;
const run = (status) => (workflowName, number, fields) => ({
  ...{ repo, status, workflowName, runNumber: number, runId: number, commit: `c${number}` },
  finishedAt: fleet.ago(100 - number),
  ...fields,
});
const [fails, passes] = [run('failure'), run('success')];
async function after(...runs) {
  for (const next of runs) expect((await api.report(next)).status).toBe(202);
  return fleet.ticketOf(repo);
}
const redOf = ({ status, redWorkflows }) => [status, ...redWorkflows.map(({ workflowName }) => workflowName)];
const historyOf = async ({ id }) => (await api.all(`/api/v1/tickets/${id}/history`)).reverse();

describe('with autoResolve', () => {
  beforeEach(() => put(`${owner}/*`, { autoResolve: true }));

  it('a first failure that is superseded makes a ticket that is done, silently', async () => {
    const ticket = await after(passes('CI', 2), fails('CI', 1));
    expect(ticket).toMatchObject({ status: 'done', occurrenceCount: 1, episode: null });
    await eventually(() =>
      expect(parseRecords(published).filter(({ subject }) => subject === ticket.id)).toMatchObject([
        { data: { change: { type: 'failed', isQuiet: true } } },
      ]),
    );
    expect(await after(fails('CI', 3))).toMatchObject({ status: 'open', occurrenceCount: 2, episode: { number: 1 } });
  });

  it('an older pass leaves it open', async () => {
    expect(await after(fails('CI', 2), passes('CI', 1))).toMatchObject({
      status: 'open',
      redWorkflows: [{ lastGreenCommit: 'c1', firstRedCommit: 'c2' }],
    });
  });

  it('it closes when the red workflow passes, and not before', async () => {
    expect(await after(fails('A', 1), passes('B', 2))).toMatchObject({ status: 'open', workflowName: 'A' });
    const ticket = await after(passes('A', 3));
    expect(ticket).toMatchObject({
      status: 'done',
      lastStatus: 'failure',
      episode: { resolvedAt: fleet.ago(97), resolvedBy: null },
    });
    expect(await historyOf(ticket)).toMatchObject([
      { type: 'opened', turn: 'broke', episode: 1 },
      { type: 'resolved', turn: 'fixed', episode: 1, reason: 'passing', pass: { runId: '3' } },
    ]);
  });

  it('a workflow is its id, whatever its runs are called', async () => {
    expect(
      (await after(fails('Deploy abc', 1, { workflowId: 7 }), passes('Deploy def', 2, { workflowId: 7 }))).status,
    ).toBe('done');
    expect((await api.all(`/api/v1/workflows?repo=${repo}`)).filter(({ source }) => source !== 'marker')).toHaveLength(
      1,
    );
  });

  it('resolving by hand forgets the red workflows, and what finished before does not reopen', async () => {
    await after(fails('Removed', 1));
    await patch({ status: 'done' });
    expect(await after(fails('Removed', 2), fails('Other', 3))).toMatchObject({ status: 'done', occurrenceCount: 3 });
    fleet.pass(200);
    expect(redOf(await after(fails('CI', 4)))).toEqual(['open', 'CI']);
    expect((await after(passes('CI', 5))).status).toBe('done');
  });

  it('reopening by hand undoes that, and holds a green ticket open until the next pass', async () => {
    await after(fails('CI', 1));
    await patch({ status: 'done' });
    expect(redOf(await patch({ status: 'open' }))).toEqual(['open', 'CI']);
    await after(passes('CI', 2));
    await patch({ status: 'open' });
    await put(repo, { team: 'core' });
    expect(await api.ticketOf(repo)).toMatchObject({ status: 'open', team: 'core', passingSince: fleet.ago(98) });
    expect((await after(passes('CI', 3))).status).toBe('done');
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
      const ticket = await after(...[events.slice(0, cut), events.slice(cut)].filter(({ length }) => length > 0));
      const ranked = all.toSorted((a, b) => b.number - a.number || b.runAttempt - a.runAttempt);
      const red = ['A', 'B'].filter((name) => ranked.find((fact) => fact.name === name)?.isRed);
      const count = all.filter(({ isRed }) => isRed).length;
      expect(ticket && [ticket.occurrenceCount, ticket.status, redOf(ticket).slice(1).sort()]).toEqual(
        count > 0 ? [count, red.length > 0 ? 'open' : 'done', red] : undefined,
      );
    });
    await fc.assert(property, { seed: 20_261_225, numRuns: 60 });
  });
});

describe('without autoResolve', () => {
  it('an open ticket shows each red workflow, and then since when all pass', async () => {
    const ticket = await after(
      passes('A', 1),
      fails('A', 4),
      fails('B', 5),
      fails('A', 2),
      fails('A', 6),
      passes('A', 3),
    );
    expect(ticket).toMatchObject({ workflowName: 'A', redSince: fleet.ago(96), passingSince: null });
    expect(ticket.redWorkflows).toMatchObject([
      { workflowName: 'A', redSince: fleet.ago(96), lastGreenCommit: 'c3', firstRedCommit: 'c4' },
      { workflowName: 'B', lastGreenCommit: null },
    ]);
    expect(await after(passes('A', 7), passes('B', 8), passes('B', 9))).toMatchObject({
      status: 'open',
      redWorkflows: [],
      passingSince: fleet.ago(92),
    });
    const turns = (await historyOf(await after(fails('B', 10)))).filter(({ turn }) => turn);
    expect(turns.map(({ type, turn }) => `${type} ${turn}`)).toEqual(['opened broke', 'passing fixed', 'failed broke']);
  });

  it('every counted failure reopens', async () => {
    await after(fails('CI', 2), passes('CI', 3));
    await patch({ status: 'done' });
    expect(await after(fails('CI', 1))).toMatchObject({ status: 'open', occurrenceCount: 2, redWorkflowCount: 0 });
  });

  it('turning it on closes what passes, also past what one request sweeps', async () => {
    const names = Array.from({ length: 230 }, (_, number) => `${owner}/repo-${number}`);
    await api.report(names.flatMap((name) => [fails('CI', 1, { repo: name }), passes('CI', 2, { repo: name })]));
    await after(fails('CI', 1));
    await eventually(async () => expect(await api.tickets(`owner=${owner}&red=false`)).toHaveLength(230));
    await put(`${owner}/*`, { autoResolve: true });
    fleet.pass(1);
    await eventually(async () => expect(await api.tickets(`owner=${owner}&status=open`)).toMatchObject([{ repo }]));
  });
});

describe('a policy', () => {
  it('takes each field from the most specific rule', async () => {
    await put(`${owner}/*`, { autoResolve: true, team: 'all', ignoreWorkflows: ['Stale*'] });
    await put(`${owner}/web-*`, { team: 'web', ignoreWorkflows: [] });
    await put(`${owner}/Web-Shop`, { autoResolve: false });
    const { body } = await api.get(`/api/v1/policy?repo=${owner}/web-shop`);
    expect(body).toEqual({
      repo: `${owner}/web-shop`,
      autoResolve: false,
      team: 'web',
      ignoreWorkflows: [],
      expectRuns: [],
    });
    expect((await api.get('/api/v1/policy')).body).toEqual({
      repo: '*',
      autoResolve: false,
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
    expect((await put(body.repo, body)).body).toEqual(body);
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
  ])('for "%s" of %j gets 400', async (scope, body, field) => {
    expect(await put(scope, body)).toMatchObject({ status: 400, body: { errors: [{ field }] } });
  });

  it('is for admins to change', async () => {
    const member = await api.createUser(uniqueName('user'));
    expect([
      (await member.get('/api/v1/policy')).status,
      (await member.send('PUT', '/api/v1/policy', {})).status,
    ]).toEqual([200, 403]);
  });

  it('ignores workflows, also one that is red already', async () => {
    await put(repo, { autoResolve: true, ignoreWorkflows: ['lint (*)'] });
    expect(await after(fails('Lint (docs)', 1))).toBeUndefined();
    expect(await api.all(`/api/v1/workflows?repo=${repo}`)).toContainEqual(
      expect.objectContaining({ status: 'failure', isIgnored: true, isRed: false }),
    );
    await after(fails('Nightly', 2));
    await put(repo, { autoResolve: true, ignoreWorkflows: ['lint (*)', 'Nightly'] });
    expect(await api.ticketOf(repo)).toMatchObject({ status: 'done', occurrenceCount: 1 });
  });

  it('reopens the ticket for a red workflow that it no longer ignores', async () => {
    await after(fails('Nightly', 1));
    await put(repo, { autoResolve: true, ignoreWorkflows: ['Nightly'] });
    await put(repo, { autoResolve: true });
    const ticket = await api.ticketOf(repo);
    expect(ticket).toMatchObject({ status: 'open', occurrenceCount: 1, redSince: fleet.ago(99) });
    expect((await historyOf(ticket)).map(({ type, turn }) => `${type} ${turn}`)).toEqual([
      'opened broke',
      'resolved fixed',
      'reopened broke',
    ]);
  });

  it('counts the latest failure of a workflow that failed while it was ignored, once', async () => {
    await put(repo, { ignoreWorkflows: ['Lint', 'Mended'] });
    await after(fails('Lint', 1), fails('Lint', 2), fails('Mended', 3), passes('Mended', 4));
    for (const ignoreWorkflows of [[], ['Lint'], []]) await put(repo, { ignoreWorkflows });
    expect(await after(fails('Lint', 2))).toMatchObject({
      ...{ status: 'open', occurrenceCount: 1, runId: '2' },
      redWorkflows: [{ workflowName: 'Lint', redSince: fleet.ago(99) }],
    });
  });

  it('does not bring back what failed before a person resolved the ticket', async () => {
    await put(repo, { ignoreWorkflows: ['Lint'] });
    await after(fails('Lint', 1), fails('CI', 2));
    await patch({ status: 'done' });
    await put(repo, { ignoreWorkflows: [] });
    expect(await api.ticketOf(repo)).toMatchObject({ status: 'done', occurrenceCount: 1 });
  });
});

describe('expectRuns', () => {
  const afterMinutes = async (minutes) => {
    fleet.pass(minutes);
    await fleet.fireTimers();
    return (await api.tickets(`repo=${repo}`))[0];
  };

  it('opens the ticket once per silence', async () => {
    await put(`${owner}/*`, { autoResolve: true, expectRuns: { 'Night*': '2h' } });
    await after(passes('Nightly', 1));
    expect(await afterMinutes(100)).toBeUndefined();
    await after(passes('Nightly', 2));
    expect(await afterMinutes(100)).toBeUndefined();
    expect(await afterMinutes(30)).toMatchObject({
      status: 'open',
      message: expect.stringContaining('Nightly has reported nothing for 2 h'),
      redWorkflows: [{ isSilent: true }],
    });
    expect((await afterMinutes(500)).occurrenceCount).toBe(1);
    expect((await after(passes('Nightly', 3))).status).toBe('done');
    expect(await afterMinutes(130)).toMatchObject({ status: 'open', occurrenceCount: 2 });
    await patch({ status: 'done' });
    expect(await afterMinutes(500)).toMatchObject({ status: 'done', occurrenceCount: 2 });
  });

  it('ends a silence that is given more time, until that is over too', async () => {
    const expectWithin = (Nightly) => put(repo, { autoResolve: true, expectRuns: { Nightly } });
    await expectWithin('1h');
    await after(passes('Nightly', 1));
    expect((await afterMinutes(130)).status).toBe('open');
    await expectWithin('2h');
    expect(await api.ticketOf(repo)).toMatchObject({ status: 'open', occurrenceCount: 1 });
    await expectWithin('5h');
    expect(await api.ticketOf(repo)).toMatchObject({ status: 'done', redSince: null });
    expect(await api.all(`/api/v1/workflows?repo=${repo}`)).toContainEqual(
      expect.objectContaining({ workflowName: 'Nightly', isRed: false, isSilent: false }),
    );
    expect((await afterMinutes(100)).status).toBe('done');
    expect(await afterMinutes(100)).toMatchObject({ status: 'open', occurrenceCount: 2 });
  });

  it('waits for a workflow that has never run, where a rule names it and its repository', async () => {
    await put(repo, { autoResolve: true, expectRuns: [{ workflow: 'Backup', within: 'PT1H' }] });
    expect(await afterMinutes(50)).toBeUndefined();
    expect(redOf(await afterMinutes(10))).toEqual(['open', 'Backup']);
    expect((await after(passes('backup', 1))).status).toBe('done');
  });
});
