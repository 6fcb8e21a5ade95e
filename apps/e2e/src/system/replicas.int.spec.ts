import { accountEventSchema, TOPICS } from '@crowsnest/contracts';
import { gatewayService } from '@crowsnest/gateway';
import { ingestService } from '@crowsnest/ingest';
import { startService } from '@crowsnest/platform';
import {
  Api,
  Cleanup,
  engineEnvironment,
  eventually,
  injectFault,
  openTestHost,
  parseRecords,
  recordTopic,
  sendTwiceAndCount,
} from '@crowsnest/testing';
import { ticketsService } from '@crowsnest/tickets';
import { sleep, UnavailableError } from '@crowsnest/utils';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';

// Replicas in one process, which is the only way to have two on the embedded engines, and to reach their bus.
const cleanup = new Cleanup();
let host, gateway, first, second;
beforeAll(async () => {
  host = await openTestHost(cleanup, { ...engineEnvironment(), CROWSNEST_ADMIN_TOKEN: 'admin-token' });
  const ingest = (await startService(ingestService, host)).server;
  gateway = async () => {
    const tickets = (await startService(ticketsService, host)).server;
    return new Api(await (await startService(gatewayService({ ingest, tickets }), host)).listen(), 'admin-token');
  };
  [first, second] = [await gateway(), await gateway()];
});
afterAll(() => cleanup.run());

describe('two gateways', () => {
  it('reject a token that one of them has revoked, and publish the event without its secret', async () => {
    const published = recordTopic(host.bus, TOPICS.accountEvents, cleanup);
    const member = await first.createUser('mona');
    const [{ id }] = await member.all('/api/v1/tokens');
    expect((await second.as(member.token).get('/api/v1/me')).status).toBe(200);

    await first.send('DELETE', `/api/v1/tokens/${id}`);
    await sleep(5_000);
    expect((await second.as(member.token).get('/api/v1/me')).status).toBe(401);

    await eventually(() => {
      const events = parseRecords(published)
        .map((event) => accountEventSchema.parse(event))
        .filter(({ data }) => data.user.login === 'mona');
      expect([...new Set(events.map(({ subjectsequence, type }) => `${subjectsequence} ${type}`))]).toEqual([
        '1 crowsnest.user.created.v1',
        '2 crowsnest.token.created.v1',
        '3 crowsnest.token.revoked.v1',
      ]);
    });
    expect(published.map(({ value }) => String(value)).join()).not.toMatch(/cnt_|[\da-f]{64}/);
  });
});

describe("the tickets' stream", () => {
  async function listenTo({ url, token }) {
    const stop = new AbortController();
    cleanup.add(() => stop.abort());
    const { body } = await fetch(`${url}/api/v1/tickets/stream`, {
      headers: { authorization: `Bearer ${token}` },
      signal: stop.signal,
    });
    const received = { text: '', hasEnded: false };
    const sink = new WritableStream({
      write: (text) => void (received.text += text),
      close: () => void (received.hasEnded = true),
    });
    body
      .pipeThrough(new TextDecoderStream())
      .pipeTo(sink)
      .catch(() => undefined);
    await eventually(() => expect(received.text).toContain('event: sync'));
    return received;
  }

  it('sends later changes to the listeners of every gateway', async () => {
    const listeners = await Promise.all([first, second].map(listenTo));
    await first.report({ repo: 'live/api', status: 'failure' });
    for (const received of listeners)
      await eventually(() => expect(received.text).toMatch(/event: ticket\ndata: .*"live\/api"/));
  });

  it('ends for a token that is revoked', async () => {
    const member = await first.createUser('listener');
    const received = await listenTo(second.as(member.token));
    await first.send('DELETE', `/api/v1/tokens/${(await member.all('/api/v1/tokens'))[0].id}`);
    await eventually(() => expect(received.hasEnded).toBe(true));
  });
});

describe('a gateway whose store goes down', () => {
  it("still takes the admin's reports", async () => {
    const fresh = await gateway();
    const outage = injectFault(host.dynamo, 'BatchGetItem', Infinity, () => Promise.reject(new Error('down')));
    const { status } = await fresh.report({ repo: 'outage/api', status: 'failure' });
    outage.left = 0;
    expect(status).toBe(202);
    await first.waitForTicket('outage/api');
  });
});

describe('two tickets replicas', () => {
  it('count 5,000 failures that each come twice', async () => {
    expect(await sendTwiceAndCount([first, second])).toEqual(Array(50).fill(100));
  });
});

describe('the topic for producers', () => {
  const publish = (...values) =>
    host.bus.publish(
      TOPICS.workflowEvents,
      values.map((value) => ({ key: 'one', value: value && Buffer.from(value) })),
    );
  const good = '{"repo":"topic/api","status":"FAILED"}';

  it('dead-letters each bad record with its reason, and handles those after it', async () => {
    await publish(
      '{"repo":',
      '{"status":"failure"}',
      '{"repo":"a/b","status":"odd"}',
      null,
      [0xff, 0x00, 0x01, 0x02],
      good,
      good,
    );
    expect((await first.waitForTicket('topic/api', 2)).occurrenceCount).toBe(2);

    const deadLetters = await eventually(async () => {
      const listed = await first.all('/api/v1/dead-letters', 2);
      expect(listed).toHaveLength(5);
      return listed.sort((a, b) => a.offset - b.offset);
    });
    expect(deadLetters).toMatchObject([
      {
        consumer: 'ingest',
        topic: 'workflow-events',
        value: '{"repo":',
        reason: expect.stringContaining('not valid JSON'),
      },
      { reason: 'Entry 1: repo is required' },
      { reason: expect.stringContaining('status must be') },
      { value: null, reason: 'The record has a null value.' },
      { value: '/wABAg==', valueEncoding: 'base64' },
    ]);

    const [replayed, ...dropped] = deadLetters.map(({ id }) => `/api/v1/dead-letters/${id}`);
    for (const path of dropped) expect((await first.send('DELETE', path)).status).toBe(204);
    expect((await first.post(`${replayed}/replay`)).status).toBe(202);
    await eventually(async () =>
      expect(await first.all('/api/v1/dead-letters')).toMatchObject([{ value: '{"repo":' }]),
    );
    expect((await first.get(replayed)).status).toBe(404);
  });

  it("ranks a run without a finish time by its record's timestamp", async () => {
    const before = new Date().toISOString();
    await publish('{"repo":"timed/api","status":"failure"}');
    const [{ run, at }] = await first.all(`/api/v1/tickets/${(await first.waitForTicket('timed/api')).id}/history`);
    expect([before, run.finishedAt, at].sort()).toEqual([before, run.finishedAt, at]);
  });

  it('does not count a record again that the bus delivers again', async () => {
    let isLost = true;
    const forward = host.bus.publish.bind(host.bus);
    host.bus.publish = async (topic, messages) => {
      await forward(topic, messages);
      if (topic !== TOPICS.workflowRuns || !isLost) return;
      isLost = false;
      throw new UnavailableError('The acknowledgement was lost');
    };
    await publish('{"repo":"again/api","status":"failure"}');
    await eventually(() => expect(isLost).toBe(false));
    await publish('{"repo":"again/api","status":"failure","message":"last"}');
    await eventually(async () => expect((await first.waitForTicket('again/api')).message).toBe('last'));
    await first.waitUntilApplied('again/api');
    expect((await first.waitForTicket('again/api')).occurrenceCount).toBe(2);
  });
});
