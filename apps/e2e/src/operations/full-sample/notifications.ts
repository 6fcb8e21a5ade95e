/**
 * The channels and trackers here cover only repositories that the tests leave alone, so that opening a data set sends
 * nothing to the ports that the fakes once had.
 */
import { eventually, FakeGithubIssues, FakeJira, NO_GITHUB, type Cleanup } from '@crowsnest/testing';
import { randomBytes } from 'node:crypto';
import { send, waitForResponse, type SampleContext, type SampleRequests } from './context';

const CHANNELS = '/api/v1/channels';

export async function addChannels({ admin, receiver }: SampleContext): Promise<SampleRequests> {
  const add = async (name: string, fields: object): Promise<string> =>
    `${CHANNELS}/${(await send(admin, 'POST', CHANNELS, { name, ...fields })).id}`;
  const webhook = await add('fleet', {
    kind: 'webhook',
    url: receiver.url,
    secret: `whsec_${randomBytes(32).toString('base64')}`,
    headers: { 'x-origin': 'sample' },
    events: ['broke', 'fixed', 'cause', 'reminder'],
    repos: ['fleet/*', 'recovered/*'],
    groupByCause: true,
    remindAfter: '48h',
  });
  const unreachable = await add('unreachable', {
    kind: 'webhook',
    url: NO_GITHUB,
    events: ['broke'],
    repos: ['shop/cart'],
  });
  const unused = { events: ['broke', 'fixed'], teams: ['shop'], priorities: ['low'] };
  for (const kind of ['slack', 'discord', 'teams']) await add(kind, { ...unused, kind, url: NO_GITHUB });
  await add('pagerduty', { ...unused, kind: 'pagerduty', url: NO_GITHUB, routingKey: '0'.repeat(32) });
  await add('email', { ...unused, kind: 'email', url: 'mailto:shop@acme.example' });
  return [CHANNELS, `${webhook}/deliveries`, `${unreachable}/deliveries?status=pending`];
}

export async function fillTrackers({ admin }: SampleContext, cleanup: Cleanup): Promise<SampleRequests> {
  const fakes = {
    cloud: await FakeJira.start(cleanup),
    'data-center': await FakeJira.start(cleanup, 'jira-data-center'),
    issues: await FakeGithubIssues.start(cleanup),
  };
  for (const [name, { settings }] of Object.entries(fakes)) {
    const rule = { redFor: '24h', priorities: ['critical'], repos: ['fleet/*'] };
    await send(admin, 'POST', '/api/v1/trackers', { name, ...settings, labels: ['ci'], rule });
  }
  const { id, diagnosis } = await admin.waitForTicket('fleet/a');
  const ticketItems = `/api/v1/tickets/${id}/tracker-items`;
  const causeItems = `/api/v1/causes/${diagnosis?.causeId}/tracker-items`;
  for (const [path, item] of [
    [ticketItems, { tracker: 'cloud' }],
    [ticketItems, { tracker: 'data-center', key: fakes['data-center'].addIssue().key }],
    [causeItems, { tracker: 'issues' }],
  ] as const) {
    await eventually(() => send(admin, 'POST', path, item));
    await waitForResponse(admin, path, { items: [{ tracker: item.tracker, status: 'open' }] });
  }
  return ['/api/v1/trackers', ticketItems, causeItems];
}

/** The scheduled digest is the last of these, a minute after the product's start. */
export async function waitForNotifications({ admin, mailbox }: SampleContext): Promise<SampleRequests> {
  const channels = await admin.all<{ id: string; name: string }>(CHANNELS);
  const getDeliveries = (channel: string): string =>
    `${CHANNELS}/${channels.find(({ name }) => name === channel)?.id}/deliveries`;
  await waitForResponse(admin, getDeliveries('weekly'), { items: [{ event: 'digest', status: 'sent' }] });
  await eventually(async () => {
    if (mailbox.mails.length === 0) throw new Error('No personal mail has been sent');
    const pending = await admin.all(`${getDeliveries('fleet')}?status=pending`);
    if (pending.length > 0) throw new Error(`Some deliveries are pending: ${JSON.stringify(pending)}`);
  });
  return [getDeliveries('weekly')];
}
