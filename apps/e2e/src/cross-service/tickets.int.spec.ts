import { ticketSchema } from '@crowsnest/contracts';
import { Cleanup } from '@crowsnest/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { AllServicesFixture } from './all-services-fixture';

const cleanup = new Cleanup();
let api;
beforeAll(async () => {
  ({ api } = await AllServicesFixture.open(cleanup, ['ingest', 'tickets', 'content']));
});
afterAll(() => cleanup.run());

const patch = (id, body) => api.send('PATCH', `/api/v1/tickets/${id}`, body);

async function fail(repo, count = 1, fields = {}) {
  await api.report({ repo, status: 'failure', ...fields });
  return api.waitForDiscussedTicket(repo, count);
}

describe('a ticket', () => {
  it('opens with every field', async () => {
    const run = {
      source: 'github-actions',
      workflowName: 'CI',
      runId: '9120',
      runUrl: 'https://ci.example/9120',
      message: '3 tests failed',
    };
    const response = await api.report({ repo: 'Model/API', status: 'failure', ...run });
    expect([response.status, response.body]).toEqual([202, { accepted: 1, ignored: [] }]);

    const ticket = await api.waitForDiscussedTicket('model/api');
    expect(ticketSchema.parse(ticket)).toEqual({
      ...run,
      priority: 'normal',
      signatures: [],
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
      failedJobs: [],
      team: null,
      assignee: null,
      snoozedUntil: null,
      passingSince: null,
      failureId: expect.any(String),
      diagnosis: null,
      diagnosisNote: null,
      episode: { number: 1, openedAt: ticket.createdAt, resolvedAt: null, resolvedBy: null, failures: 1 },
      discussion: { repo: 'crowsnest/incidents', number: 1 },
      repoUrl: 'https://github.com/Model/API',
      redSince: ticket.createdAt,
      redWorkflowCount: 1,
      redWorkflows: [expect.objectContaining({ workflowName: 'CI', runUrl: run.runUrl })],
    });
    expect((await api.get(`/api/v1/tickets/${ticket.id}`)).body).toEqual(ticket);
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

  it('is assigned to a user whom the gateway looks up, in any letter case', async () => {
    await api.createUser('Mona');
    const { id } = await fail('assigned/api');
    expect((await patch(id, { assignee: '@mona' })).body.assignee).toBe('Mona');
    expect((await patch(id, { assignee: 'nobody-here' })).status).toBe(400);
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
    expect((await api.waitForTicket(repo)).occurrenceCount).toBe(count);
  });
});

describe("a badge's key", () => {
  it('shows the badge through the gateway, and is not accepted as a token', async () => {
    const { pathname } = new URL((await api.post('/api/v1/badges', { repo: 'badge/*' })).body.url);
    expect((await api.as(undefined).get(pathname)).body).toContain('<title>ci: no runs</title>');
    const key = /(\w+)\.svg/.exec(pathname)[1];
    expect((await api.as(key).get('/api/v1/tickets')).status).toBe(401);
  });
});
