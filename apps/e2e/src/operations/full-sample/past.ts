/** The data that exists only after time has passed. The product's clock is set back while these functions run. */
import type { IssuedToken } from '@crowsnest/contracts';
import { NO_GITHUB, type Api } from '@crowsnest/testing';
import { DAY_MS } from '@crowsnest/utils';
import { send, waitForResponse, type SampleFakes, type SampleRequests } from './context';

/** Long enough for a deleted user to be purged. */
export const LAST_QUARTER_DAYS = 100;
/** Long enough for a weekly digest to fall due. */
export const LAST_WEEK_DAYS = 8;

export async function fillLastQuarter(admin: Api, { github }: SampleFakes): Promise<SampleRequests> {
  await admin.createUser('purged');
  await send(admin, 'DELETE', '/api/v1/users/purged');

  // This watch fails from the next start on, and so has raised an alarm by the last one.
  const repo = github.addRepo({ name: 'gone/app' });
  await send(admin, 'POST', '/api/v1/channels', {
    kind: 'webhook',
    name: 'watches',
    url: NO_GITHUB,
    events: ['watch'],
  });
  await send(admin, 'POST', '/api/v1/watches', { target: repo.name });
  await waitForResponse(admin, '/api/v1/watches', { items: [{ status: 'ok' }] });
  repo.failure = 404;
  return [{ path: '/api/v1/users/purged', status: 404 }];
}

export async function fillLastWeek(admin: Api, { receiver }: SampleFakes, now: Date): Promise<SampleRequests> {
  const { token } = await send<IssuedToken>(admin, 'POST', '/api/v1/tokens', {
    name: 'expired',
    expiresAt: new Date(now.getTime() + DAY_MS).toISOString(),
  });
  // The next digest is due days after the data set is written, so that none is sent when it is opened.
  const day = new Date(now.getTime() + 5 * DAY_MS).toLocaleDateString('en', { weekday: 'long', timeZone: 'UTC' });
  await send(admin, 'POST', '/api/v1/channels', {
    kind: 'webhook',
    name: 'weekly',
    url: receiver.url,
    events: ['prerelease'],
    digest: { day, time: '09:00', timeZone: 'Europe/Berlin' },
  });
  await send(admin, 'PUT', '/api/v1/policy?repo=shop/*', { team: 'shop', priority: 'high', autoResolve: true });
  const run = { repo: 'shop/cart', workflowName: 'CI' };
  await send(admin, 'POST', '/api/v1/events', { ...run, status: 'failure', runId: 1, runNumber: 1 });
  await admin.waitForDiscussedTicket(run.repo);
  await send(admin, 'POST', '/api/v1/events', { ...run, status: 'success', runId: 2, runNumber: 2 });
  await waitForResponse(admin, `/api/v1/tickets?repo=${run.repo}`, { items: [{ status: 'done' }] });
  await waitForResponse(admin, '/api/v1/watches', { items: [{ status: 'failing' }] });
  return [{ path: '/api/v1/me', headers: { authorization: `Bearer ${token}` }, status: 401 }];
}
