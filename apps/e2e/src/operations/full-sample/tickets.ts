import { buildJunitReport, causeOutage } from '@crowsnest/testing';
import { DAY_MS } from '@crowsnest/utils';
import { range } from 'es-toolkit/math';
import { send, waitForResponse, type SampleContext, type SampleRequests } from './context';
import { LAST_WEEK_DAYS } from './past';

export async function fillTickets({ admin }: SampleContext): Promise<SampleRequests> {
  const report = (runs: object): Promise<unknown> => send(admin, 'POST', '/api/v1/events', runs);
  await send(admin, 'PUT', '/api/v1/policy?repo=shop/cart', {
    priority: 'critical',
    ignoreWorkflows: ['Lint'],
    testArtifacts: ['junit-*'],
    expectRuns: [{ workflow: 'CI', within: '30d' }],
  });

  // This is the ticket's second episode, with enough runs to fill a page of deduplication keys.
  const run = { repo: 'shop/cart', workflowName: 'CI', status: 'failure', job: 'test', branch: 'main', commit: 'abc' };
  await report(range(3, 61).map((runId) => ({ ...run, runId, runNumber: runId })));
  await send(
    admin,
    'POST',
    '/api/v1/logs?repo=shop/cart&runId=2&job=test&workflowName=CI&status=success',
    'npm test\nerror: the cache is missing, so it is skipped\n',
  );
  const query = 'repo=shop/cart&runId=60&job=test&workflowName=CI';
  await send(admin, 'POST', `/api/v1/logs?${query}`, 'npm test\nError: the total is 41\n');
  const { failureId } = await send<{ failureId: string }>(
    admin,
    'POST',
    `/api/v1/test-reports?${query}&commit=abc`,
    buildJunitReport({ totals: 'expected 42', adds: null }),
  );
  await waitForResponse(admin, '/api/v1/tickets?repo=shop/cart', { items: [{ status: 'open', diagnosis: {} }] });
  const { id } = await admin.waitForTicket('shop/cart');
  const snoozedUntil = new Date(Date.now() + 7 * DAY_MS).toISOString();
  await send(admin, 'PATCH', `/api/v1/tickets/${id}`, { assignee: 'lisa', snoozedUntil });

  const failure = { status: 'failure', repoHost: 'git.example', workflowName: 'CI' };
  await report({ ...failure, repo: 'shop/old-name', repoId: '7', runId: 1 });
  const merged = await admin.waitForDiscussedTicket('shop/old-name');
  await report({ ...failure, repo: 'shop/new-name', runId: 2 });
  await admin.waitForDiscussedTicket('shop/new-name');
  await report({ ...failure, repo: 'shop/new-name', repoId: '7', runId: 3 });
  await waitForResponse(admin, `/api/v1/tickets/${merged.id}`, { status: 'done' });

  await report({ repo: 'shop/green', status: 'success' });
  const badge = await send<{ url: string }>(admin, 'POST', '/api/v1/badges', { team: 'shop' });

  const cause = await causeOutage(admin, 'recovered');
  for (const { repo } of await admin.tickets('owner=recovered')) {
    await admin.waitForDiscussedTicket(repo);
    await report({ repo, source: 'custom', status: 'success', workflowName: 'CI', runId: 2 });
  }
  await waitForResponse(admin, `/api/v1/causes/${cause.id}`, { status: 'done' });

  const getDate = (daysAgo: number): string => new Date(Date.now() - daysAgo * DAY_MS).toISOString().slice(0, 10);
  const period = `from=${getDate(LAST_WEEK_DAYS + 1)}&to=${getDate(0)}`;
  return [
    ...[
      'tickets',
      'tickets?priority=critical',
      'tickets?team=shop&sort=failures',
      `tickets/${id}/history?limit=100`,
      `tickets/${id}/episodes`,
      `tickets/${merged.id}`,
      'fleet',
      'workflows',
      'policy?repo=shop/cart',
      `stats?${period}`,
      `stats?${period}&repo=shop/cart`,
      `stats/teams?${period}`,
      `diagnoses/${failureId}`,
      'tests?repo=shop/cart',
      'causes?status=done',
      `causes/${cause.id}/repos`,
      'dead-letters',
      'search?q=is:ticket+repo:shop/cart',
      'search?q=seat&kind=diagnosis',
    ].map((path) => `/api/v1/${path}`),
    { path: new URL(badge.url).pathname, headers: {} },
  ];
}
