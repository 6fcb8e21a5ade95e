import { Api, Cleanup, eventually, FakePagerDuty, FakeReceiver, uniqueName } from '@crowsnest/testing';
import { afterAll, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { Webhook } from 'standardwebhooks';
import { AllServicesFixture } from './all-services-fixture';

const cleanup = new Cleanup();
let api, owner;
let runNumber = 0;
beforeAll(async () => {
  const settings = { CROWSNEST_TEAM_CHANNEL_HOSTS: '127.0.0.1', CROWSNEST_ENCRYPTION_KEY: 'ab'.repeat(32) };
  ({ api } = await AllServicesFixture.open(cleanup, ['ingest', 'tickets', 'notifier', 'diagnosis'], settings));
});
beforeEach(() => void (owner = uniqueName('org')));
afterAll(() => cleanup.run());

const run = (name, status) => ({ repo: `${owner}/${name}`, status, runNumber: ++runNumber, runId: `${runNumber}` });

async function addChannel(fields, client = api) {
  const { status, body } = await client.post('/api/v1/channels', { repos: [`${owner}/*`], ...fields });
  expect([status, body.detail]).toEqual([201, undefined]);
  const path = `/api/v1/channels/${body.id}`;
  return { ...body, path, log: async () => (await api.all(`${path}/deliveries`)).reverse() };
}

async function addPagerDuty(fields) {
  const fake = await FakePagerDuty.start(cleanup);
  const channel = await addChannel({ kind: 'pagerduty', url: fake.url, routingKey: fake.routingKey, ...fields });
  const expectActions = (...expected) =>
    eventually(() => expect(fake.events.map(({ event_action }) => event_action)).toEqual(expected));
  return { ...channel, fake, expectActions };
}

describe('a PagerDuty channel', () => {
  it('triggers one alert for each ticket of a flood, and resolves each under its key', async () => {
    const { fake } = await addPagerDuty();
    const names = Array.from({ length: 12 }, (_, index) => `r${index}`);
    await api.report(names.map((name) => run(name, 'failure')));
    await eventually(() => expect(fake.openAlerts.size).toBe(12));
    await api.report(names.slice(1).map((name) => run(name, 'success')));
    await eventually(() => expect(fake.openAlerts.size).toBe(1));
    const { id } = await api.waitForTicket(`${owner}/r0`);
    expect(fake.openAlerts.get(`crowsnest-ticket-${id}`).payload).toMatchObject({
      source: `${owner}/r0`,
      severity: 'error',
    });

    await api.send('PATCH', `/api/v1/tickets/${id}`, { status: 'done' });
    await eventually(() => expect(fake.openAlerts.size).toBe(0));
    expect([fake.events.length, fake.refusals]).toEqual([24, []]);
  });

  it('holds a resolve back until its trigger has arrived, and does not send a superseded event again', async () => {
    const { fake, path, log, expectActions } = await addPagerDuty();
    fake.outage = 500;
    await api.report([run('api', 'failure'), run('api', 'success')]);
    await eventually(async () => expect(await log()).toMatchObject([{ attempts: 1 }, { attempts: 0 }]));
    fake.outage = undefined;
    await api.send('PATCH', path, { routingKey: fake.routingKey });
    await expectActions('trigger', 'resolve');

    const [trigger, resolve] = await log();
    const resend = ({ id }) => api.post(`${path}/deliveries/${id}/resend`);
    expect(await resend(trigger)).toMatchObject({ status: 409, body: { code: 'superseded' } });
    expect((await resend(resolve)).status).toBe(202);
  });

  it("resolves a cause's alert, and those of tickets that broke before it was known", async () => {
    const { fake } = await addPagerDuty({ events: ['broke'] });
    const runs = ['a', 'b', 'c', 'd'].map((name) => run(name, 'failure'));
    await api.report(runs);
    await eventually(() => expect(fake.openAlerts.size).toBe(4));
    const log = 'curl: (6) Could not resolve host: mirror.acme.example';
    for (const { repo, runId } of runs) await api.post(`/api/v1/logs?repo=${repo}&runId=${runId}`, log);
    await eventually(() => expect([...fake.openAlerts.keys()].at(-1)).toMatch(/^crowsnest-cause-/));
    await api.report(['a', 'b', 'c', 'd'].map((name) => run(name, 'success')));
    await eventually(() => expect(fake.openAlerts.size).toBe(0));
  });

  it('leaves no alert open after a test, and does not retry a 400', async () => {
    const { fake, path, log, expectActions } = await addPagerDuty();
    expect((await api.post(`${path}/test`)).body.status).toBe('sent');
    await expectActions('trigger', 'resolve');
    expect(fake.openAlerts.size).toBe(0);

    await api.send('PATCH', path, { routingKey: 'too-short' });
    await api.report([run('api', 'failure')]);
    await eventually(async () =>
      expect((await log())[1]).toMatchObject({ status: 'failed', error: 'It answered 400. Check the routing key' }),
    );
  });
});

it('sends Teams a card that it accepts', async () => {
  const receiver = await FakeReceiver.start(cleanup, 'teams');
  await addChannel({ kind: 'teams', url: receiver.url });
  await api.report([{ ...run('api', 'failure'), message: '**not bold**' }]);
  await eventually(() => expect(receiver.messages[0].body).toContain('{"type":"TextRun","text":"**not bold**"}'));
});

it("sends a webhook's extra headers, and shows and audits only their names", async () => {
  const receiver = await FakeReceiver.start(cleanup);
  const { id, path, secret } = await addChannel({ kind: 'webhook', url: receiver.url, headers: { 'X-Key': 'hush-1' } });
  const changed = await api.send('PATCH', path, {
    headers: { 'User-Agent': ' hush-2 ', Authorization: 'Bearer hush-3' },
  });
  expect(changed.body.headerNames).toEqual(['Authorization', 'User-Agent']);
  await api.post(`${path}/test`);
  const [{ headers, body }] = receiver.messages;
  expect([headers['user-agent'], headers.authorization, headers['x-key']]).toEqual([
    'hush-2',
    'Bearer hush-3',
    undefined,
  ]);
  expect(new Webhook(secret).verify(body, headers).type).toBe('crowsnest.test');

  await eventually(async () => {
    const entries = await api.all(`/api/v1/audit?target=${id}`);
    expect(entries[0].after.changedSecrets).toEqual(['headers']);
    expect(JSON.stringify([entries, await api.all('/api/v1/channels')])).not.toContain('hush');
  });
  expect((await api.send('PATCH', path, { headers: null })).body.headerNames).toBeUndefined();
});

const LOOPBACK = 'http://127.0.0.1:9/';
it.each([
  [{ kind: 'teams', url: undefined }, 'url', 'is required'],
  [{ kind: 'pagerduty' }, 'routingKey', 'is required'],
  [{ kind: 'pagerduty', routingKey: 'key', events: ['release'] }, 'events', 'nothing would resolve'],
  [{ kind: 'slack', routingKey: 'key' }, 'routingKey', 'only for PagerDuty'],
  [{ kind: 'slack', headers: { A: 'hush' } }, 'headers', 'only for a webhook'],
  [{ headers: { 'Webhook-Signature': 'hush' } }, 'headers', 'must not set Webhook-Signature'],
  [{ headers: { 'Content-Length': 1 } }, 'headers', 'must not set Content-Length'],
  [{ headers: { A: 'hush\r\nB: c' } }, 'headers', 'on one line'],
  [{ headers: { 'A: hush': 'b' } }, 'headers', 'without spaces or colons'],
  [{ headers: { A: 'hush', a: 'b' } }, 'headers', 'twice'],
])('refuses the channel %j', async (fields, field, message) => {
  const { body } = await api.post('/api/v1/channels', { kind: 'webhook', url: LOOPBACK, ...fields });
  expect(body.errors).toEqual([{ field, message: expect.stringContaining(message) }]);
  expect(JSON.stringify(body)).not.toContain('hush');
});

it("keeps a maintainer to the allowed hosts, and from redirecting an admin's secrets", async () => {
  await api.post('/api/v1/users', { login: 'mona' });
  await api.post('/api/v1/teams', { name: 'web', maintainers: ['mona'] });
  const mona = new Api(api.url, (await api.post('/api/v1/tokens', { name: 'a', login: 'mona' })).body.token);
  const { path, fake } = await addPagerDuty({ teams: ['web'] });
  const moved = await mona.send('PATCH', path, { url: LOOPBACK });
  expect([moved.status, moved.body.errors[0].field]).toEqual([403, 'routingKey']);
  expect((await mona.send('PATCH', path, { url: LOOPBACK, routingKey: fake.routingKey })).status).toBe(200);

  const elsewhere = await addPagerDuty({ teams: ['web'], url: 'http://localhost:9/' });
  const rekeyed = await mona.send('PATCH', elsewhere.path, { routingKey: 'another' });
  expect(rekeyed.body.detail).toContain('CROWSNEST_TEAM_CHANNEL_HOSTS');
});
