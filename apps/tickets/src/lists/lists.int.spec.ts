import { PRIORITIES, TICKET_SORTS } from '@crowsnest/contracts';
import { Cleanup, eventually } from '@crowsnest/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { orderBy } from 'es-toolkit/array';
import { range } from 'es-toolkit/math';
import fc from 'fast-check';
import { ReposService } from '../repos/repos.service';
import { TicketsFixture } from '../testing/tickets-fixture';

const cleanup = new Cleanup();
const REPO_COUNT = 90;
let fixture, api, all;
beforeAll(async () => {
  ({ api } = fixture = await TicketsFixture.start(cleanup));
  await fixture.putPolicy('north/*', { team: 'Web', priority: 'High' });
  await fixture.putPolicy('*/repo-1*', { team: 'data', priority: 'low' });
  const run = fc.record({
    repo: fc.nat(REPO_COUNT - 1).map((index) => `${index % 3 ? 'north' : 'south'}/repo-${index}`),
    status: fc.constantFrom('failure', 'failure', 'success'),
    source: fc.constantFrom('custom', 'custom', 'custom', 'jenkins'),
    commit: fc.constantFrom('a', 'b', 'c'),
  });
  for (const batch of fc.sample(fc.array(run, { minLength: 25, maxLength: 25 }), { seed: 17, numRuns: 16 })) {
    fixture.clock.advance({ seconds: 1 });
    await fixture.recordRuns(batch);
  }
  await fixture.recordRuns([{ repo: 'green/api', status: 'success' }]);
  const snoozedUntil = fixture.clock.ago({ days: -1 });
  const patches = [{ status: 'done' }, { assignee: '@me' }, { snoozedUntil }, { assignee: '@me', status: 'done' }];
  for (const [index, { id }] of (await api.tickets()).entries())
    await fixture.patchTicket(id, patches[index % 7] ?? {});
  await fixture.putPolicy('*/repo-2*', { team: 'ops', priority: 'critical' });
  await eventually(async () => {
    all = await api.tickets();
    expect(all.filter(({ repo }) => repo.includes('/repo-2')).every(({ team }) => team === 'ops')).toBe(true);
  });
});
afterAll(() => cleanup.run());

const FILTERS = {
  status: [['open', 'done'], ({ status }) => [status]],
  red: [['true', 'false'], ({ redSince }) => [redSince !== null]],
  team: [['web', 'data', 'ops', '@none'], ({ team }) => [team?.toLowerCase() ?? '@none']],
  assignee: [['admin', '@none'], ({ assignee }) => [assignee ?? '@none']],
  priority: [PRIORITIES, ({ priority }) => [priority]],
  owner: [['north', 'south'], ({ repo }) => [repo.split('/')[0]]],
  source: [['jenkins'], (ticket) => [ticket, ...ticket.redWorkflows].map(({ source }) => source)],
  snoozed: [['true', 'false'], ({ snoozedUntil }) => [snoozedUntil !== null]],
  flaky: [['true', 'false'], ({ redWorkflows }) => [redWorkflows.some(({ isFlaky }) => isFlaky)]],
  search: [['repo-3'], ({ repo }) => [/repo-3/.exec(repo)?.[0]]],
};
const byLatest = (tickets) => orderBy(tickets, ['lastSeenAt', 'id'], ['desc']);
const SORTS = {
  latestFailure: byLatest,
  priority: (tickets) =>
    PRIORITIES.flatMap((wanted) => byLatest(tickets.filter(({ priority }) => priority === wanted))),
  failures: (tickets) => orderBy(tickets, ['occurrenceCount', 'lastSeenAt', 'id'], ['desc']),
  timeRed: (tickets) => [
    ...orderBy(
      tickets.filter(({ redSince }) => redSince),
      ['redSince', 'id'],
      ['asc'],
    ),
    ...byLatest(tickets.filter(({ redSince }) => !redSince)),
  ],
};
const count = (matches) => all.filter(matches).length;

describe('a list of tickets', () => {
  it('has the same tickets, order and total as filtering and sorting them all', async () => {
    for (const [name, [values, getValues]] of Object.entries(FILTERS)) {
      for (const value of values)
        expect([name, value, count((ticket) => getValues(ticket).map(String).includes(value)) > 0]).toEqual([
          name,
          value,
          true,
        ]);
    }
    const filter = fc.constantFrom(
      ...Object.entries(FILTERS).flatMap(([name, [values]]) => values.map((value) => [name, value])),
    );
    const filters = fc.uniqueArray(filter, { maxLength: 3, selector: ([name]) => name });
    await fc.assert(
      fc.asyncProperty(
        filters,
        fc.constantFrom(...TICKET_SORTS),
        fc.constantFrom(7, 100),
        async (chosen, sort, limit) => {
          const path = `/api/v1/tickets?${new URLSearchParams([...chosen, ['sort', sort]])}`;
          const matches = all.filter((ticket) =>
            chosen.every(([name, value]) => FILTERS[name][1](ticket).map(String).includes(value)),
          );
          expect((await api.all(path, limit)).map(({ repo }) => repo)).toEqual(
            SORTS[sort](matches).map(({ repo }) => repo),
          );
          expect((await api.get(path)).body.total).toBe(matches.length);
        },
      ),
      { seed: 17, numRuns: 120 },
    );
  });

  it("takes its filters' choices and the coverage from the whole fleet", async () => {
    const { body } = await api.get('/api/v1/tickets/filters');
    expect(body.team).toEqual(
      ['data', 'ops', 'Web'].map((value) => ({ value, count: count(({ team }) => team === value) })),
    );
    expect(body.assignee).toEqual([{ value: 'admin', count: count(({ assignee }) => assignee) }]);
    expect(body.priority.map(({ value }) => value)).toEqual(PRIORITIES);
    expect(body.source.map(({ value }) => value)).toEqual(['custom', 'jenkins']);
    const repositories = new Set((await api.all('/api/v1/workflows')).map(({ repo }) => repo)).size;
    expect((await api.get('/api/v1/coverage')).body).toEqual({ repositories, red: count(({ redSince }) => redSince) });
  });

  it.each([
    ['sort=age', 400, /sort must be one of: latestFailure, priority, timeRed, failures/],
    ['priority=urgent', 400, /priority must be one of: critical, high, normal, low/],
    ['category=tests', 400, /category must be one of: code, infrastructure, unknown/],
    ['cause=dns', 404, /no cause with this id. None is open/],
  ])('refuses %s, and names the choices', async (query, status, detail) => {
    expect(await api.get(`/api/v1/tickets?${query}`)).toMatchObject({
      status,
      body: { detail: expect.stringMatching(detail) },
    });
  });

  it('takes a sort as people type it, and refuses the cursor of another', async () => {
    const { nextCursor } = (await api.get('/api/v1/tickets?sort=Time-Red&limit=1')).body;
    expect((await api.get(`/api/v1/tickets?sort=timeRed&cursor=${nextCursor}`)).status).toBe(200);
    expect((await api.get(`/api/v1/tickets?sort=failures&cursor=${nextCursor}`)).status).toBe(400);
  });

  it('shows a discussion that was linked after the ticket was last listed, although its version is the same', async () => {
    const getFirst = async () => (await api.get('/api/v1/tickets?limit=1')).body.items[0];
    const before = await getFirst();
    const discussion = { repo: 'crowsnest/incidents', number: 7 };
    await fixture.service.get(ReposService).execute(before.id, (at) => ({
      type: 'syncDiscussion',
      discussion,
      cause: { at, actor: null, via: 'discussion' },
    }));
    expect(await getFirst()).toEqual({ ...before, discussion });
    all = await api.tickets();
  });

  it('has the few matches of an indexed filter on its first page, behind any number of newer tickets', async () => {
    const expected = await api.tickets('assignee=admin');
    fixture.clock.advance({ seconds: 1 });
    await fixture.recordRuns(
      range(1_050).map((index) => ({ repo: `heap-${index % 150}/repo${index}`, status: 'failure' })),
    );
    expect((await api.get('/api/v1/tickets?assignee=admin')).body).toEqual({
      items: expected,
      nextCursor: null,
      total: expected.length,
    });
    expect((await api.get('/api/v1/tickets?limit=1')).body.total).toBe(all.length + 1_050);
    expect((await api.get('/api/v1/tickets?owner=heap-7')).body.total).toBe(7);
    expect((await api.get('/api/v1/tickets?search=repo')).body.total).toBeNull();
    expect((await api.get('/api/v1/tickets?sort=failures&limit=5')).body.items).toEqual(
      SORTS.failures(all).slice(0, 5),
    );
  });
});
