import { QueryCommand } from '@aws-sdk/lib-dynamodb';
import { Cleanup, eventually, uniqueName } from '@crowsnest/testing';
import { afterAll, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { range } from 'es-toolkit/math';
import { TicketsFixture } from '../testing/tickets-fixture';

const cleanup = new Cleanup();
let fixture, api, owner;
beforeAll(async () => {
  fixture = await TicketsFixture.start(cleanup);
  api = fixture.api;
});
beforeEach(() => {
  owner = uniqueName('owner');
});
afterAll(() => cleanup.run());

const patch = (...request) => fixture.patchTicket(...request);
const listNames = async (query, client = api) =>
  (await client.tickets(`owner=${owner}&${query}`)).map(({ repo }) => repo.split('/')[1]).sort();

/** Reports a failure a second after the last one, and returns the repository's ticket. */
function fail(repo, fields = {}) {
  fixture.clock.advance({ seconds: 1 });
  return fixture.recordInTurn(repo, fields);
}

describe('a ticket', () => {
  it('is an item of `to-dos`, which other programs find by repository and status', async () => {
    const { id, repo, createdAt } = await fail(`${owner}/a`, { runId: '7' });
    const { documentClient, tablePrefix } = fixture.service.host.dynamo;
    const queryByStatus = async (status) => {
      const query = new QueryCommand({
        TableName: `${tablePrefix}to-dos`,
        IndexName: 'repo-status',
        KeyConditionExpression: 'repo = :repo AND #status = :status',
        ExpressionAttributeNames: { '#status': 'status' },
        ExpressionAttributeValues: { ':repo': repo, ':status': status },
      });
      return (await documentClient.send(query)).Items;
    };
    expect(await queryByStatus('open')).toMatchObject([
      { id, createdAt, fingerprint: repo, occurrenceCount: 1, runId: '7', lastStatus: 'failure' },
    ]);
    await patch(id, { status: 'done' });
    expect([await queryByStatus('open'), await queryByStatus('done')]).toMatchObject([[], [{ id }]]);
  });

  it('is assigned, snoozed and found by its filters', async () => {
    const mona = await api.createUser('Mona');
    await fixture.putPolicy(`${owner}/c`, { team: 'Core' });
    const [a, b] = [
      await fail(`${owner}/a`, { message: 'Disk is full' }),
      await fail(`${owner}/b`, { source: 'jenkins' }),
      await fail(`${owner}/c`),
    ];
    expect((await patch(a.id, { assignee: '@mona' })).body.assignee).toBe('Mona');
    expect((await patch(b.id, { snoozedUntil: fixture.minutesAgo(-60) })).body.snoozedUntil).toBe(
      fixture.minutesAgo(-60),
    );
    const queries = [
      'assignee=MONA',
      'assignee=@me',
      'assignee=@none',
      'snoozed=true',
      'snoozed=false',
      'source=Jenkins',
      'team=core',
      'search=full+disk',
    ];
    await eventually(async () =>
      expect(await Promise.all(queries.map((query) => listNames(query, mona)))).toEqual([
        ['a'],
        ['a'],
        ['b', 'c'],
        ['b'],
        ['a', 'c'],
        ['b'],
        ['c'],
        ['a'],
      ]),
    );
    fixture.clock.advance({ minutes: 61 });
    expect(await listNames('snoozed=true')).toEqual([]);
    await fixture.fireTimers();
    expect((await api.all(`/api/v1/tickets/${b.id}/history`)).map(({ type }) => type)).toEqual([
      'unsnoozed',
      'snoozed',
      'opened',
    ]);
    expect((await patch(a.id, { assignee: null })).body.assignee).toBeNull();
  });

  it.each([{ assignee: 'nobody-here' }, { assignee: 7 }, { snoozedUntil: 'soon' }, { snoozedUntil: '2020-01-01' }])(
    'rejects %j, and changes nothing',
    async (body) => {
      const ticket = await fail(`${owner}/a`);
      expect(await patch(ticket.id, { status: 'done', ...body })).toMatchObject({
        status: 400,
        body: { errors: [{ field: Object.keys(body)[0] }] },
      });
      expect(await api.waitForTicket(ticket.repo)).toEqual(ticket);
    },
  );

  it('is resolved together with others, even if one id is unknown', async () => {
    const ids = [(await fail(`${owner}/a`)).id, 'unknown', (await fail(`${owner}/b`)).id];
    expect((await api.send('PATCH', '/api/v1/tickets', { ids, status: 'done', assignee: '@me' })).body).toMatchObject({
      items: Array(2).fill({ status: 'done', assignee: 'admin' }),
      refused: [{ id: 'unknown', code: 'not-found' }],
    });
  });

  it('is neither opened nor updated by a success, which shows as passing', async () => {
    const before = await fail('green/api', { workflowName: 'CI', runNumber: 1 });
    await fixture.recordRuns(
      ['green/api', 'green/web'].map((repo) => ({ repo, status: 'success', workflowName: 'CI', runNumber: 2 })),
    );
    await eventually(async () =>
      expect(await api.tickets('owner=green')).toEqual([
        {
          ...before,
          version: 2,
          redWorkflows: [],
          redWorkflowCount: 0,
          redSince: null,
          passingSince: expect.any(String),
        },
      ]),
    );
    expect(await api.all('/api/v1/workflows?repo=green/api', 1)).toContainEqual(
      expect.objectContaining({ workflowName: 'CI', status: 'success', runNumber: 2 }),
    );
    await eventually(async () => {
      const all = await api.all('/api/v1/workflows', 1);
      expect(all.filter(({ repo }) => repo.startsWith('green/'))).toHaveLength(2);
    });
  });

  it('counts a late, older run, and goes on showing the latest', async () => {
    const run = (runNumber) => ({
      runNumber,
      runId: String(runNumber),
      runUrl: `https://ci.example/${runNumber}`,
      message: `run ${runNumber}`,
    });
    await fail('late/api', run(9));
    expect(await fail('late/api', run(8))).toMatchObject({
      runId: '9',
      runUrl: 'https://ci.example/9',
      message: 'run 9',
    });
  });

  it('changes under If-Match only if it is as last seen', async () => {
    const { id } = await fail('etag/api');
    const seen = (await api.get(`/api/v1/tickets/${id}`)).headers.get('etag');
    await fail('etag/api');
    expect((await patch(id, { status: 'done' }, { 'if-match': seen })).status).toBe(412);
    const { headers, body } = await api.get(`/api/v1/tickets/${id}`);
    expect(body.status).toBe('open');
    expect((await patch(id, { status: 'done' }, { 'if-match': headers.get('etag') })).body.status).toBe('done');
  });
});

describe('the list', () => {
  it('filters, and pages with the latest failure first', async () => {
    const names = range(12).map((number) => `List/repo-${number}`);
    for (const name of names) await fail(name);
    await fail('list-other/repo');
    const { id } = await fail(names[3]);
    await patch(id, { status: 'done' });

    const listRepos = async (query, limit) =>
      (await api.all(`/api/v1/tickets?${query}`, limit)).map(({ repo }) => repo);
    const open = names.filter((name) => name !== names[3]).reverse();
    await eventually(async () => expect(await listRepos('owner=LIST', 5)).toEqual([names[3], ...open]));
    expect(await listRepos('owner=list&status=open', 1)).toEqual(open);
    expect(await listRepos('owner=list&status=Done')).toEqual([names[3]]);
    expect(await listRepos('repo=LIST/REPO-3')).toEqual([names[3]]);
    expect(await listRepos('repo=list/repo-3&status=open')).toEqual([]);
  });

  it('reads a bounded number of tickets for an owner, and then returns a cursor', async () => {
    await fail('buried/api');
    fixture.clock.advance({ seconds: 1 });
    for (const half of [0, 1])
      await fixture.recordRuns(range(510).map((number) => ({ repo: `heap/${half}-${number}`, status: 'failure' })));
    await eventually(async () => expect(await api.tickets('owner=heap')).toHaveLength(1_020));
    expect((await api.get('/api/v1/tickets?owner=buried')).body).toEqual({
      items: [],
      nextCursor: expect.any(String),
      total: 1,
    });
    expect(await api.tickets('owner=buried')).toHaveLength(1);
  });
});
