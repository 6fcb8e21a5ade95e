import { TOPICS } from '@crowsnest/contracts';
import { commitWriteGroups } from '@crowsnest/dynamo';
import { TicketEntities } from '@crowsnest/entities';
import { Cleanup, eventually, parseRecords, withHalfTransaction } from '@crowsnest/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { range } from 'es-toolkit/math';
import { randomUUID } from 'node:crypto';
import { DerivedTeamsService } from '../runs/derived-teams.service';
import { TicketsFixture } from '../testing/tickets-fixture';
import { RulesStore } from './rules.store';
import { TicketsStore } from './tickets.store';

const cleanup = new Cleanup();
let fixture, api;
beforeAll(async () => void ({ api } = fixture = await TicketsFixture.start(cleanup)));
afterAll(() => cleanup.run());

const race = (isLate, first, second) => withHalfTransaction(fixture.service.host.dynamo, isLate, first, second);
const record =
  (...runs) =>
  () =>
    fixture.recordRuns(runs);
const isTicket = ({ PK }) => PK === undefined;
const isState = ({ SK }) => SK === 'STATE';

describe('a reader that sees half of a transaction', () => {
  it('applies a pass that follows a failure whose ticket is late', async () => {
    const repo = 'acme/late-ticket';
    await fixture.recordInTurn(repo, { runId: '1' }, { runId: '2', status: 'success' });
    await race(isTicket, record({ repo, runId: '3' }), record({ repo, runId: '4', status: 'success' }));
    expect(await fixture.findTicket(repo)).toMatchObject({ occurrenceCount: 2, redWorkflowCount: 0 });
  });

  it('counts a failure of a new repository whose state is late', async () => {
    const repo = 'acme/late-state';
    await race(isState, record({ repo, runId: '1' }), record({ repo, runId: '2' }));
    expect(await api.tickets(`repo=${repo}`)).toMatchObject([{ occurrenceCount: 2 }]);
  });

  it('opens no second ticket under a new name whose repository is late', async () => {
    const repoId = { host: 'github.com', id: '1' };
    await fixture.recordRuns([{ repo: 'acme/old', repoId, runId: '1' }]);
    await race(isState, record({ repo: 'acme/new', repoId, runId: '2' }), record({ repo: 'acme/new', runId: '3' }));
    expect(await api.tickets('repo=acme/new')).toMatchObject([{ occurrenceCount: 3 }]);
  });

  it('opens no second ticket under the name of a repository whose merge target is late', async () => {
    const repoId = { host: 'github.com', id: '2' };
    await fixture.recordRuns([{ repo: 'acme/source', repoId, runId: '1' }]);
    const target = await fixture.recordInTurn('acme/target', { runId: '2' });
    await race(
      (item) => isState(item) && item.id === target.id,
      record({ repo: 'acme/target', repoId, runId: '3' }),
      record({ repo: 'acme/source', runId: '4' }),
    );
    expect(await api.tickets('status=open&search=acme/source')).toEqual([]);
    expect((await api.get(`/api/v1/tickets/${target.id}`)).body.occurrenceCount).toBe(target.occurrenceCount + 2);
  });

  it('does not count a repeated run again while its page of keys is late', async () => {
    const runs = range(60).map((index) => ({ repo: 'acme/late-page', runId: String(index) }));
    await race(({ SK }) => SK?.startsWith('RUNS#'), record(...runs), record(runs[7]));
    expect(await fixture.findTicket('acme/late-page')).toMatchObject({ occurrenceCount: 60 });
  });

  it('publishes no event before an earlier one that is late', async () => {
    const [repo, published] = ['acme/late-event', fixture.service.record(TOPICS.ticketEvents)];
    const getNumbers = () =>
      parseRecords(published).flatMap(({ data, subjectsequence }) =>
        data.ticket.repo === repo ? subjectsequence : [],
      );
    await race(
      ({ PK }) => PK?.startsWith('OUTBOX#'),
      record({ repo, runId: '1' }),
      async () => {
        await record({ repo, runId: '2' })();
        await eventually(() => expect(getNumbers()).toContain(2));
      },
    );
    expect(getNumbers().slice(0, 2)).toEqual([1, 2]);
  });

  it('keeps both of two changes to a rule', async () => {
    const patch = (fields) => () => api.send('PATCH', '/api/v1/policy?repo=acme/late-rule', fields);
    await race(({ PK }) => PK === 'RULES', patch({ team: 'web' }), patch({ priority: 'high' }));
    expect((await api.get('/api/v1/policy?repo=acme/late-rule')).body).toMatchObject({ team: 'web', priority: 'high' });
  });

  it('does not keep a deleted rule in its cache', async () => {
    const path = '/api/v1/policy?repo=acme/deleted-rule';
    await api.send('PUT', path, { team: 'web' });
    await race(
      ({ PK }) => PK === 'RULES',
      () => api.send('DELETE', path),
      () => api.get(path),
    );
    expect((await api.get(path)).body.team).toBeNull();
  });

  it('does not keep a withdrawn team in its cache', async () => {
    const repo = 'acme/withdrawn-team';
    const update = { repo, repoId: { host: 'github.com', id: '77' }, watch: { id: randomUUID(), target: 'acme/*' } };
    const teams = fixture.service.get(DerivedTeamsService);
    const otherReplica = new RulesStore(fixture.service.host.dynamo, fixture.service.get(TicketEntities));
    const getTeam = async () => (await otherReplica.getCurrent()).getPolicy(repo).team;
    await teams.apply([{ ...update, derived: { team: 'web', source: 'group' } }]);
    expect(await getTeam()).toBe('web');
    await race(
      ({ PK }) => PK === 'DERIVED_TEAMS',
      () => teams.apply([{ ...update, derived: null }]),
      getTeam,
    );
    expect(await getTeam()).toBeNull();
  });

  it('goes on if a ticket stays behind for good, as after a restore of one table', async () => {
    const { id } = await fixture.recordInTurn('acme/restored', { runId: '1' });
    const tickets = fixture.service.get(TicketsStore);
    const [old] = await tickets.getMany([id]);
    const { version } = await fixture.recordInTurn('acme/restored', { runId: '2' });
    await commitWriteGroups(fixture.service.host.dynamo, [{ writes: [tickets.put(old, version)] }], () => undefined);
    expect((await fixture.patchTicket(id, { status: 'done' })).status).toBe(200);
  });

  it('loses no timer whose repository is late', async () => {
    const { id } = await fixture.recordInTurn('acme/late-timer', { runId: '1' });
    await race(
      (item) => isState(item) || isTicket(item),
      () => fixture.patchTicket(id, { snoozedUntil: fixture.clock.ago({ minutes: -1 }) }),
      () => fixture.fireTimers(),
    );
    await fixture.fireTimers();
    expect((await fixture.getHistory({ id })).at(-1).type).toBe('unsnoozed');
  });
});
