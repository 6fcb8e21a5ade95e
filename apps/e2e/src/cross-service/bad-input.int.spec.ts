import { randomUUID } from 'node:crypto';
import { MEGABYTE, problemSchema } from '@crowsnest/contracts';
import { Cleanup, sendGithubWebhook } from '@crowsnest/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { AllServicesFixture } from './all-services-fixture';

const cleanup = new Cleanup();
const WEBHOOK_SECRET = 'webhook secret';
let api;
beforeAll(async () => {
  const settings = { CROWSNEST_GITHUB_WEBHOOK_SECRET: WEBHOOK_SECRET };
  ({ api } = await AllServicesFixture.open(cleanup, ['ingest', 'tickets'], settings));
});
afterAll(() => cleanup.run());

function expectProblem({ status, headers, body }, expectedStatus, detail) {
  expect([status, headers.get('content-type')]).toEqual([
    expectedStatus,
    expect.stringContaining('application/problem+json'),
  ]);
  expect(problemSchema.parse(body)).toMatchObject({
    status,
    detail: expect.stringContaining(detail),
    requestId: headers.get('x-request-id'),
  });
}

describe('a batch of events', () => {
  const good = '{"repo":"refused/api","status":"failure"}';

  it.each([
    [400, 'Entry 2 is not valid JSON', `${good}\n{"repo":`],
    [400, 'Entry 2: repo is required', `[${good},{"status":"failure"}]`],
    [400, 'Entry 2: status must be', `[${good},{"repo":"a/b","status":"running"}]`],
    [400, 'limit of 64', `${good}\n${'['.repeat(100_000)}`],
    [413, 'limit of 1000 events', `${good}\n`.repeat(1_001)],
    [413, 'limit of 5 MB', good + ' '.repeat(5 * MEGABYTE)],
  ])('gets %i, "%s", and nothing is stored', async (status, detail, body) => {
    expectProblem(await api.report(body), status, detail);
    await api.waitUntilApplied('refused/api');
    expect(await api.tickets('repo=refused/api')).toEqual([]);
  });

  it('has its errors listed by entry and field', async () => {
    expect((await api.report([{ repo: 'api', status: 'failure' }, { repo: 'a/b' }])).body.errors).toMatchObject([
      { entry: 1, field: 'repo' },
      { entry: 2, field: 'status' },
    ]);
  });

  it.each(['application/x-www-form-urlencoded', 'application/x-ndjson', 'text/plain; charset=utf-16', 'json'])(
    'is read under the type %s',
    async (type) => {
      const body = '\ufeff{"repo":"typed/api","status":"Failed"}\r\n\r\n{"repo":"typed/api","status":"cancelled"}\r\n';
      expect((await api.report(body, { 'content-type': type })).body).toEqual({
        accepted: 1,
        ignored: [{ entry: 2, reason: 'A cancelled run has no verdict.' }],
      });
    },
  );

  it('keeps odd text as text', async () => {
    const message = '<b>\u0000\u001b[31m"\\ #name :value \ud83d';
    await api.report({ repo: 'odd/__proto__', status: 'failure', message, runUrl: 'javascript:alert(1)' });
    expect(await api.waitForTicket('odd/__proto__')).toMatchObject({ message: message.toWellFormed(), runUrl: null });
  });
});

describe('a webhook', () => {
  const padded = (bytes) => '{"action":"requested"}'.padEnd(bytes);

  it('may have 25 MB and no more', async () => {
    expect((await sendGithubWebhook(api, WEBHOOK_SECRET, padded(25 * MEGABYTE))).status).toBe(202);
    expectProblem(await sendGithubWebhook(api, WEBHOOK_SECRET, padded(25 * MEGABYTE + 1)), 413, 'limit of 25 MB');
  });

  it('is refused where it is signed but cannot be read', async () => {
    expectProblem(await sendGithubWebhook(api, WEBHOOK_SECRET, '{"action":'), 400, 'not valid JSON');
    expectProblem(await sendGithubWebhook(api, WEBHOOK_SECRET, { action: 'completed' }), 400, 'repository is required');
  });
});

describe('any other request', () => {
  it.each([
    ['GET', '/api/v1/tickets?status=closed', undefined, 400, 'status must be one of: open, done'],
    ['GET', '/api/v1/tickets?limit=101', undefined, 400, 'limit must be at most 100'],
    ['GET', '/api/v1/tickets?cursor=rubbish', undefined, 400, 'cursor is not'],
    ['GET', '/api/v1/tickets?stauts=open', undefined, 400, 'stauts is not a known field'],
    ['GET', '/api/v1/tickets?repo=api', undefined, 400, 'repo must be owner/name'],
    ['GET', '/api/v1/tickets/%zz', undefined, 400, 'not a valid url'],
    ['GET', '/api/v1/tickets/nonsense', undefined, 404, 'no ticket'],
    ['GET', `/api/v1/tickets/${randomUUID()}/history`, undefined, 404, 'no ticket'],
    ['PATCH', `/api/v1/tickets/${randomUUID()}`, { status: 'closed' }, 400, 'status must be one of'],
    ['PATCH', `/api/v1/tickets/${randomUUID()}`, '[]', 400, 'one JSON object'],
    ['POST', '/api/v1/users', { login: 'a#b' }, 400, 'login must be letters'],
    ['POST', '/api/v1/dead-letters/nonsense/replay', undefined, 404, 'no dead letter'],
    ['DELETE', '/api/v1/tickets', undefined, 404, 'Nothing answers DELETE'],
  ])('%s %s', async (method, path, body, status, detail) => {
    expectProblem(await api.send(method, path, body), status, detail);
  });
});
