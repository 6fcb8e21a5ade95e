import { ticketSchema } from '@crowsnest/contracts';
import { Cleanup, eventually, Installation } from '@crowsnest/testing';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';

const cleanup = new Cleanup();
let api;
beforeAll(async () => void (api = await new Installation(cleanup).start()));
afterAll(() => cleanup.run());

const patch = (id, body, headers) => api.send('PATCH', `/api/v1/tickets/${id}`, body, headers);
const range = (length) => Array.from({ length }, (_, index) => index);

async function fail(repo, count = 1, fields = {}) {
  await api.report({ repo, status: 'failure', ...fields });
  return api.discussedTicketOf(repo, count);
}

describe('a ticket', () => {
  it('opens with every field of the model', async () => {
    const run = {
      source: 'github-actions',
      workflowName: 'CI',
      runId: '9120',
      runUrl: 'https://ci.example/9120',
      message: '3 tests failed',
    };
    const answer = await api.report({ repo: 'Model/API', status: 'failure', ...run });
    expect([answer.status, answer.body]).toEqual([202, { accepted: 1, ignored: [] }]);

    const ticket = await api.discussedTicketOf('model/api');
    expect(ticketSchema.parse(ticket)).toEqual({
      ...run,
      id: ticket.id,
      status: 'open',
      title: 'Model/API workflow failing',
      description: '3 tests failed\nhttps://ci.example/9120',
      createdAt: ticket.createdAt,
      updatedAt: ticket.createdAt,
      lastSeenAt: ticket.createdAt,
      occurrenceCount: 1,
      repo: 'Model/API',
      lastStatus: 'failure',
      fingerprint: 'model/api',
      mergedInto: null,
      version: 1,
      ...{ failedJobs: [], team: null, assignee: null, snoozedUntil: null, passingSince: null },
      episode: { number: 1, openedAt: ticket.createdAt, resolvedAt: null, resolvedBy: null, failures: 1 },
      discussion: { repo: 'crowsnest/incidents', number: 1 },
      repoUrl: 'https://github.com/Model/API',
      redSince: ticket.createdAt,
      redWorkflowCount: 1,
      redWorkflows: [expect.objectContaining({ workflowName: 'CI', runUrl: run.runUrl })],
    });
    expect((await api.get(`/api/v1/tickets/${ticket.id}`)).body).toEqual(ticket);
  });

  it('is neither opened nor updated by a success, which shows as passing', async () => {
    const before = await fail('green/api', 1, { workflowName: 'CI', runNumber: 1 });
    await api.report(
      ['green/api', 'green/web'].map((repo) => ({ repo, status: 'success', workflowName: 'CI', runNumber: 2 })),
    );
    await Promise.all([api.waitUntilApplied('green/api'), api.waitUntilApplied('green/web')]);
    expect(await api.tickets('owner=green')).toEqual([
      {
        ...before,
        version: 2,
        redWorkflows: [],
        redWorkflowCount: 0,
        redSince: null,
        passingSince: expect.any(String),
      },
    ]);
    expect(await api.all('/api/v1/workflows?repo=green/api', 1)).toContainEqual(
      expect.objectContaining({ workflowName: 'CI', status: 'success', runNumber: 2 }),
    );
    expect((await api.all('/api/v1/workflows', 3)).filter(({ repo }) => repo.startsWith('green/'))).toHaveLength(4);
  });

  it('reopens with its id and its count, and its history says who did what', async () => {
    const { id, createdAt } = await fail('again/api', 1, { runId: 1 });
    expect((await patch(id, { status: 'done' })).body).toMatchObject({ status: 'done', occurrenceCount: 1 });
    expect(await fail('again/api', 2, { runId: 2 })).toMatchObject({
      id,
      createdAt,
      status: 'open',
      occurrenceCount: 2,
      runId: '2',
    });
    expect(await api.all(`/api/v1/tickets/${id}/history`, 2)).toMatchObject([
      { type: 'reopened', actor: 'admin', run: { runId: '2' } },
      { type: 'resolved', actor: 'admin' },
      { type: 'opened', via: 'api', run: { runId: '1' } },
    ]);
  });

  it('counts a late, older run, and goes on showing the latest', async () => {
    const run = (runNumber) => ({
      runNumber,
      runId: runNumber,
      runUrl: `https://ci.example/${runNumber}`,
      message: `run ${runNumber}`,
    });
    await fail('late/api', 1, run(9));
    expect(await fail('late/api', 2, run(8))).toMatchObject({
      runId: '9',
      runUrl: 'https://ci.example/9',
      message: 'run 9',
    });
  });

  it('changes under If-Match only if it is as last seen', async () => {
    const { id } = await fail('etag/api');
    const seen = (await api.get(`/api/v1/tickets/${id}`)).headers.get('etag');
    await fail('etag/api', 2);
    expect((await patch(id, { status: 'done' }, { 'if-match': seen })).status).toBe(412);
    const { headers, body } = await api.get(`/api/v1/tickets/${id}`);
    expect(body.status).toBe('open');
    expect((await patch(id, { status: 'done' }, { 'if-match': headers.get('etag') })).body.status).toBe('done');
  });
});

describe('a report with no run id', () => {
  const event = (repo, fields) => ({ repo, status: 'failure', ...fields });

  it.each([
    ['each time, with nothing to know it by', 'plain/api', {}, {}, 4],
    ['once for its id', 'id/api', { id: 'e-1' }, {}, 1],
    ['once for its place under an Idempotency-Key', 'key/api', {}, { 'idempotency-key': 'k' }, 2],
  ])('counts %s', async (_, repo, fields, headers, count) => {
    for (let sent = 0; sent < 2; sent++) await api.report([event(repo, fields), event(repo, fields)], headers);
    await api.waitUntilApplied(repo);
    expect((await api.ticketOf(repo)).occurrenceCount).toBe(count);
  });
});

describe('the list', () => {
  it('filters, and pages with the latest failure first', async () => {
    const names = range(12).map((number) => `List/repo-${number}`);
    for (const name of names) await fail(name);
    await fail('list-other/repo');
    const { id } = await fail(names[3], 2);
    await patch(id, { status: 'done' });

    const reposOf = async (query, limit) => (await api.all(`/api/v1/tickets?${query}`, limit)).map(({ repo }) => repo);
    const open = names.filter((name) => name !== names[3]).reverse();
    await eventually(async () => expect(await reposOf('owner=LIST', 5)).toEqual([names[3], ...open]));
    expect(await reposOf('owner=list&status=open', 1)).toEqual(open);
    expect(await reposOf('owner=list&status=Done')).toEqual([names[3]]);
    expect(await reposOf('repo=LIST/REPO-3')).toEqual([names[3]]);
    expect(await reposOf('repo=list/repo-3&status=open')).toEqual([]);
  });

  it('reads a bounded number of tickets for an owner, and then hands back a cursor', async () => {
    await fail('buried/api');
    for (const half of [0, 1])
      await api.report(range(510).map((number) => ({ repo: `heap/${half}-${number}`, status: 'failure' })));
    await eventually(async () => expect(await api.tickets('owner=heap')).toHaveLength(1_020));
    expect((await api.get('/api/v1/tickets?owner=buried')).body).toEqual({ items: [], nextCursor: expect.any(String) });
    expect(await api.tickets('owner=buried')).toHaveLength(1);
  });
});
