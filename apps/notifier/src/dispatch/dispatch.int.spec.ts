import { startService } from '@crowsnest/platform';
import { Cleanup, eventually, FakeReceiver, uniqueName } from '@crowsnest/testing';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { notifierService } from '../app.module';
import { NotifierFixture } from '../testing/notifier-fixture';
import { DispatchJob } from './dispatch.job';

const cleanup = new Cleanup();
let fixture, owner;
beforeAll(async () => {
  fixture = await NotifierFixture.start(cleanup);
});
beforeEach(() => void (owner = uniqueName('org')));
afterEach(() => fixture.deleteChannels());
afterAll(() => cleanup.run());

const failure = (name, fields) => ({ repo: `${owner}/${name}`, status: 'failure', ...fields });
const success = (name, fields) => ({ repo: `${owner}/${name}`, status: 'success', ...fields });

describe('a delivery', () => {
  it('is retried on the schedule under one id, across a restart, and holds back only its own repository', async () => {
    const { receiver, log, expectReceived, path, secret } = await fixture.addReceiverChannel();
    receiver.reply = ({ body }) => (body.includes('/stuck') ? { status: 500, body: 'a private remark' } : undefined);
    await fixture.publishRuns(failure('stuck'), success('stuck'), failure('free'));
    await expectReceived('free broke');
    const stuck = async () => (await log()).find(({ repo }) => repo.endsWith('stuck'));
    const gaps = [];
    for (let attempts = 1; attempts <= 9; attempts++) {
      const { lastAttemptAt, nextAttemptAt } = await eventually(async () => {
        const delivery = await stuck();
        expect(delivery.attempts).toBe(attempts);
        return delivery;
      });
      gaps.push((Date.parse(nextAttemptAt) - Date.parse(lastAttemptAt)) / 60_000);
      if (attempts === 3) await fixture.service.restart();
      if (attempts === 9)
        receiver.reply = ({ json }) => (json.type === 'crowsnest.broke' ? { status: 500 } : undefined);
      fixture.advanceAndDispatch(gaps.at(-1));
    }
    const schedule = [5 / 60, 5, 30, 120, 300, 600, 840, 1_200, 1_440];
    expect(gaps.map((gap, index) => gap >= schedule[index] && gap <= 1.1 * schedule[index])).toEqual(
      schedule.map(() => true),
    );
    await eventually(async () =>
      expect(await stuck()).toMatchObject({ status: 'failed', attempts: 10, error: 'It answered 500' }),
    );
    fixture.advanceAndDispatch(1);
    await expectReceived('free broke', 'stuck fixed');

    const { id } = await stuck();
    expect(new Set(receiver.refused.map(({ headers, body }) => headers['webhook-id'] + body)).size).toBe(1);
    receiver.reply = undefined;
    expect((await fixture.api.post(`${path}/deliveries/${id}/resend`)).status).toBe(202);
    await expectReceived('free broke', 'stuck fixed', 'stuck broke');
    expect(receiver.messages.at(-1).headers['webhook-id']).toBe(id);
    const shown = JSON.stringify([
      await log(),
      await fixture.api.all('/api/v1/channels'),
      (await fixture.api.get(path)).body,
    ]);
    expect(['secret-path', secret, 'private remark'].filter((hidden) => shown.includes(hidden))).toEqual([]);
  });

  it.each([
    ['a new URL', ({ path, receiver }) => fixture.api.send('PATCH', path, { url: `${receiver.url}/new` })],
    ['a test that arrives', ({ path }) => fixture.api.post(`${path}/test`)],
  ])('is retried at once after %s, on any replica', async (_, repair) => {
    const own = new Cleanup();
    const broken = await fixture.addReceiverChannel();
    const other = await startService(notifierService, { ...fixture.service.host, cleanup: own });
    cleanup.add(() => own.run());
    await fixture.service.get(DispatchJob).stop();
    try {
      fixture.service.clock.advance({ minutes: 1 });
      broken.receiver.reply = () => ({ status: 503, headers: { 'retry-after': '7200' } });
      await fixture.publishRuns(failure('api'), success('api'));
      await eventually(async () => {
        other.get(DispatchJob).wake();
        expect((await broken.log()).map(({ attempts }) => attempts)).toEqual([1, 0]);
      });
      broken.receiver.reply = undefined;
      await repair(broken);
      await eventually(() => {
        other.get(DispatchJob).wake();
        expect(broken.received().slice(-2)).toEqual(['api broke', 'api fixed']);
      });
    } finally {
      await own.run();
      await fixture.service.restart();
    }
  });

  it("keeps its place among a repository's messages, though they are of two tickets", async () => {
    const { receiver, expectReceived, log } = await fixture.addReceiverChannel();
    const first = { repoId: `${owner}-1` };
    await fixture.publishRuns(failure('api', first));
    await expectReceived('api broke');
    receiver.reply = ({ json }) =>
      json.type === 'crowsnest.fixed' ? { status: 500, headers: { 'retry-after': '0' } } : undefined;
    await fixture.publishRuns(success('api', first));
    await eventually(async () => expect((await log())[1].attempts).toBe(1));
    fixture.advanceAndDispatch(1);
    await eventually(async () => expect((await log())[1].attempts).toBe(2));
    // The repository is deleted, and created again under the same name.
    await fixture.publishRuns(failure('api', { ...first, repoId: `${owner}-2` }));
    await eventually(async () => expect(await log()).toHaveLength(3));
    await fixture.publishRuns(failure('web'));
    await expectReceived('api broke', 'web broke');
    receiver.reply = undefined;
    fixture.advanceAndDispatch(6);
    await expectReceived('api broke', 'web broke', 'api fixed', 'api broke');
  });

  it('is not sent twice if the service restarts while it waits for the response', async () => {
    const { receiver, expectReceived, log } = await fixture.addReceiverChannel();
    let answer;
    receiver.reply = () => new Promise((resolve) => ((answer = resolve), (receiver.reply = undefined)));
    await fixture.publishRuns(failure('api'));
    await eventually(() => expect(answer).toBeDefined());
    // It answers only once the notifier has begun to stop.
    await fixture.service.get(DispatchJob).stop();
    const stopped = fixture.service.stop();
    answer({ status: 200 });
    await stopped.then(() => fixture.service.restart());
    await eventually(async () => expect(await log()).toMatchObject([{ status: 'sent' }]));
    await expectReceived('api broke');
  });

  it('waits for no channel that hangs, and is sent by one replica', async () => {
    const own = new Cleanup();
    await startService(notifierService, { ...fixture.service.host, cleanup: own });
    const [dead, alive] = [await fixture.addReceiverChannel(), await fixture.addReceiverChannel()];
    dead.receiver.reply = () => new Promise(() => undefined);
    await fixture.publishRuns(...Array.from({ length: 30 }, (_, number) => failure(`repo-${number}`)));
    await eventually(async () =>
      expect((await alive.log()).filter(({ status }) => status === 'sent')).toHaveLength(30),
    );
    expect([alive.received().length, dead.received().length]).toEqual([30, 0]);
    await own.run();
  });

  it.each([
    ['discord', 404, '{"message": "Unknown Webhook", "code": 10015}', 'failed', false],
    ['discord', 401, '{"message": "Invalid Webhook Token", "code": 50027}', 'failed', false],
    ['slack', 404, 'no_service', 'failed', false],
    ['slack', 404, '<h1>Not Found</h1>', 'pending', true],
    ['webhook', 404, '', 'pending', true],
  ])('tells from an answer of %s with %i and %j whether it is gone', async (kind, status, body, outcome, isEnabled) => {
    const { receiver, path, log } = await fixture.addReceiverChannel(kind);
    receiver.reply = () => ({ status, body });
    await fixture.publishRuns(failure('api'));
    await eventually(async () => {
      expect(await log()).toMatchObject([{ status: outcome, error: `It answered ${status}` }]);
      expect((await fixture.api.get(path)).body.isEnabled).toBe(isEnabled);
    });
  });

  it('does not undo a request to send again with the result of an earlier attempt', async () => {
    const { receiver, path, log, expectReceived } = await fixture.addReceiverChannel();
    receiver.reply = async () => {
      receiver.reply = undefined;
      await fixture.api.post(`${path}/deliveries/${(await log())[0].id}/resend`);
      return { status: 500, headers: { 'retry-after': '0' } };
    };
    await fixture.publishRuns(failure('api'));
    await expectReceived('api broke');
    await eventually(async () => expect(await log()).toMatchObject([{ status: 'sent', attempts: 1 }]));
  });

  it('lists pending and finished deliveries in one order', async () => {
    const { receiver, path, expectReceived } = await fixture.addReceiverChannel();
    receiver.reply = ({ body }) => (body.includes('/stuck') ? { status: 500 } : undefined);
    for (const [index, name] of ['a', 'stuck', 'b'].entries()) {
      await fixture.publishRuns(failure(name));
      await eventually(() => expect(receiver.messages.length + receiver.refused.length).toBeGreaterThan(index));
    }
    await fixture.publishRuns(success('stuck'));
    await expectReceived('a broke', 'b broke');
    const list = async (query) =>
      (await fixture.api.all(`${path}/deliveries?${query}`, 1)).map(({ repo }) => repo.split('/')[1]).join(' ');
    await eventually(async () =>
      expect([await list(''), await list('status=pending'), await list('status=sent')]).toEqual([
        'stuck b stuck a',
        'stuck stuck',
        'b a',
      ]),
    );
  });

  it('follows no redirect, and stops at a 410 until the channel is turned on', async () => {
    const [moved, target] = [await fixture.addReceiverChannel(), await FakeReceiver.start(cleanup)];
    moved.receiver.reply = () => ({ status: 307, headers: { location: target.url } });
    expect((await fixture.api.post(`${moved.path}/test`)).body).toMatchObject({
      status: 'failed',
      error: 'It answered 307, and redirects are not followed',
    });
    expect(target.messages).toEqual([]);
    moved.receiver.reply = () => ({ status: 410 });
    await fixture.publishRuns(failure('api'));
    await eventually(async () => expect((await fixture.api.get(moved.path)).body.isEnabled).toBe(false));
    await fixture.api.send('PATCH', moved.path, { url: target.url.replace('//127.0.0.1', '//me:p%40ss@localhost') });
    await fixture.publishRuns(success('api'));
    await eventually(() =>
      expect(target.messages).toMatchObject([
        { json: { type: 'crowsnest.fixed' }, headers: { authorization: `Basic ${btoa('me:p@ss')}` } },
      ]),
    );
  });
});
