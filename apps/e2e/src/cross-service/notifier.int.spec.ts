import { TOPICS } from '@crowsnest/contracts';
import { PollJob } from '@crowsnest/ingest';
import { RemindersJob } from '@crowsnest/notifier';
import { Cleanup, eventually, FakeReceiver, recordTopic, uniqueName } from '@crowsnest/testing';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { Webhook } from 'standardwebhooks';
import { AllServicesFixture, PUBLIC_URL } from './all-services-fixture';

const cleanup = new Cleanup();
const NEVER_ABORTED = new AbortController().signal;
let fixture, owner;
beforeAll(async () => {
  fixture = await AllServicesFixture.open(cleanup, ['ingest', 'tickets', 'notifier']);
});
beforeEach(() => void (owner = uniqueName('org')));
afterEach(async () => {
  for (const { id } of await fixture.api.all('/api/v1/channels'))
    await fixture.api.send('DELETE', `/api/v1/channels/${id}`);
});
afterAll(() => cleanup.run());

async function addChannel(fields) {
  const { status, body } = await fixture.api.post('/api/v1/channels', { repos: [`${owner}/*`], ...fields });
  expect([status, body.detail]).toEqual([201, undefined]);
  const path = `/api/v1/channels/${body.id}`;
  return { ...body, path, log: async () => (await fixture.api.all(`${path}/deliveries`)).reverse() };
}
async function addReceiverChannel(kind = 'webhook', fields) {
  const receiver = await FakeReceiver.start(cleanup, kind);
  const received = () => receiver.messages.map(({ json: { data } }) => `${data.repo?.split('/')[1]} ${data.event}`);
  return {
    receiver,
    received,
    expectReceived: (...expected) => eventually(() => expect(received()).toEqual(expected)),
    ...(await addChannel({ kind, url: receiver.url, ...fields })),
  };
}
let runNumber = 0;
const run = (status) => (name, fields) => ({
  repo: `${owner}/${name}`,
  status,
  workflowName: 'CI',
  runNumber: ++runNumber,
  ...fields,
});
const [failure, success] = [run('failure'), run('success')];
const report = (...runs) => fixture.api.report(runs);
const patch = async (name, body) =>
  fixture.api.send('PATCH', `/api/v1/tickets/${(await fixture.api.waitForTicket(`${owner}/${name}`)).id}`, body);

describe('a channel', () => {
  it('is notified of breaks and fixes, and of every failure if it subscribes to them', async () => {
    const [plain, verbose] = [
      await addReceiverChannel(),
      await addReceiverChannel('webhook', { events: ['broke', 'failures'] }),
    ];
    await report(failure('api'), failure('api'), success('api'), failure('api'));
    await fixture.api.waitForTicket(`${owner}/api`, 3);
    await patch('api', { status: 'done' });
    await plain.expectReceived('api broke', 'api fixed', 'api broke', 'api fixed');
    await verbose.expectReceived('api broke', 'api failure', 'api broke');
    const [{ body, headers }] = plain.receiver.messages;
    expect(new Webhook(plain.secret).verify(body, headers).data.url).toMatch(`${PUBLIC_URL}/tickets/`);
    expect(() => new Webhook(verbose.secret).verify(body, headers)).toThrow('No matching signature');
  });

  it('filters by team and pattern, and is notified once of an event that is delivered twice', async () => {
    const published = recordTopic(fixture.host.bus, TOPICS.ticketEvents, cleanup);
    await fixture.api.send('PUT', `/api/v1/policy?repo=${owner}/web*`, { team: 'Web' });
    const [web, one] = [
      await addReceiverChannel('webhook', { teams: ['web'] }),
      await addReceiverChannel('webhook', { repos: [`${owner}/API`] }),
    ];
    await report(failure('api'), failure('web'));
    const own = () => published.filter(({ value }) => value.includes(owner));
    await eventually(() => expect(own()).toHaveLength(2));
    await fixture.host.bus.publish(TOPICS.ticketEvents, own());
    await report(success('api'), success('web'));
    await Promise.all([web.expectReceived('web broke', 'web fixed'), one.expectReceived('api broke', 'api fixed')]);
  });

  it('is not notified of a snoozed ticket, until the snooze ends while it is red', async () => {
    const { expectReceived } = await addReceiverChannel('webhook', { events: ['broke', 'fixed', 'failure'] });
    await report(failure('api'));
    await patch('api', { snoozedUntil: '2100-01-01' });
    await report(failure('api'), success('api'), failure('api'));
    await fixture.api.waitForTicket(`${owner}/api`, 3);
    await patch('api', { snoozedUntil: null });
    await report(success('api'));
    await expectReceived('api broke', 'api broke', 'api fixed');
  });

  it('is reminded of a ticket that is left open, once a period', async () => {
    const { expectReceived } = await addReceiverChannel('webhook', {
      events: ['broke', 'reminder'],
      remindAfter: '2h',
    });
    await report(failure('api'));
    await expectReceived('api broke');
    for (const minutes of [100, 30, 30, 100]) {
      fixture.clock.advance({ minutes });
      await fixture.get('notifier', RemindersJob).run(NEVER_ABORTED);
    }
    await expectReceived('api broke', 'api reminder', 'api reminder');
  });

  it('is reminded of all that is red by now, and not of what was resolved while the notifier was down', async () => {
    const { expectReceived, receiver, log } = await addReceiverChannel('webhook', {
      events: ['broke', 'fixed', 'reminder'],
      remindAfter: '2h',
    });
    await report(failure('api'), failure('api', { workflowName: 'Lint' }));
    await expectReceived('api broke', 'api broke');
    expect(receiver.messages[1].json.data.text).toMatch(/^\S+ broke: Lint$/m);
    await report(failure('web'));
    await expectReceived('api broke', 'api broke', 'web broke');
    await fixture.stop('notifier');
    await patch('web', { status: 'done' });
    fixture.clock.advance({ minutes: 130 });
    await fixture.start('notifier');
    await fixture.get('notifier', RemindersJob).run(NEVER_ABORTED);
    expect((await log()).filter(({ event }) => event === 'reminder')).toEqual([]);
    await expectReceived('api broke', 'api broke', 'web broke', 'web fixed');
    expect(receiver.messages[3].json.data.text).toContain('admin resolved the ticket. The last run of CI failed.');
    fixture.clock.advance({ minutes: 2 });
    await fixture.get('notifier', RemindersJob).run(NEVER_ABORTED);
    await expectReceived('api broke', 'api broke', 'web broke', 'web fixed', 'api reminder');
    expect(receiver.messages.at(-1).json.data.text).toMatch(/^Red for .*: CI, Lint$/m);
  });

  it('gets a link to a run that is still red, and the reason, if no run broke the ticket', async () => {
    const { expectReceived, receiver } = await addReceiverChannel('webhook', { events: ['broke'] });
    const forWorkflow = (workflowName) => ({
      workflowName,
      runUrl: `https://ci.example/${workflowName}`,
      message: workflowName,
    });
    await report(
      failure('api', forWorkflow('Build')),
      failure('api', forWorkflow('Lint')),
      success('api', forWorkflow('Lint')),
    );
    await fixture.api.waitUntilApplied(`${owner}/api`);
    for (const status of ['done', 'open']) await patch('api', { status });
    await expectReceived('api broke', 'api broke', 'api broke');
    expect(receiver.messages[2].json.data.text.split('\n\n').slice(0, 3)).toEqual([
      `${owner}/api broke: Build`,
      'admin reopened the ticket.',
      'Open the run:\nhttps://ci.example/Build',
    ]);
  });

  it('is notified of a watch that has failed for 15 minutes, but not of the runs of a first poll', async () => {
    const [{ expectReceived, receiver }, teamChannel] = [
      await addReceiverChannel(),
      await addReceiverChannel('webhook', { teams: ['web'] }),
    ];
    const pollJob = fixture.get('ingest', PollJob);
    await pollJob.stop();
    const { id } = (await fixture.api.post('/api/v1/watches', { target: owner })).body;
    const poll = (minutes) => (fixture.clock.advance({ minutes }), pollJob.run(NEVER_ABORTED));
    for (const minutes of [0, 16]) await poll(minutes);
    await expectReceived('* watch');
    const repo = fixture.github.addRepo({ name: `${owner}/api` });
    fixture.github.addRun(repo, 'failure');
    await poll(2);
    await expectReceived('* watch', '* watch');
    fixture.github.addRun(repo, 'success');
    await poll(2);
    await Promise.all([
      expectReceived('* watch', '* watch', 'api fixed'),
      teamChannel.expectReceived('* watch', '* watch'),
    ]);
    expect(receiver.messages[0].json.data.text).toMatch(
      /^The watch on \S+ has failed for 16 min\n\nGitHub answers 404/,
    );
    await fixture.api.send('DELETE', `/api/v1/watches/${id}`);
  });
});
