import { connect, createServer } from 'node:net';
import {
  Cleanup,
  eventually,
  Installation,
  sendTwiceAndCount,
  testCluster,
  TestProcess,
  waitUntilReady,
} from '@crowsnest/testing';
import { afterEach, describe, expect, it } from 'vitest';

const { consoleProducer, proxied } = testCluster();
const cleanup = new Cleanup();
afterEach(() => cleanup.run());

/** The only way to the broker's proxied listener. */
function brokerLink() {
  const sockets = new Set();
  const link = {
    state: 'up',
    breakAs: (state) => {
      link.state = state;
      for (const socket of sockets)
        if (state === 'silent') socket.unpipe();
        else socket.destroy();
    },
  };
  const server = createServer((client) => {
    sockets.add(client.on('error', () => undefined));
    if (link.state === 'refusing') client.destroy();
    if (link.state !== 'up') return;
    const upstream = connect(proxied.brokerPort, '127.0.0.1').on('error', () => client.destroy());
    sockets.add(upstream);
    client.pipe(upstream).pipe(client);
  }).listen(proxied.listenPort, '127.0.0.1');
  cleanup.add(() => {
    link.breakAs('refusing');
    return new Promise((closed) => server.close(closed));
  });
  return link;
}

describe('each service in its own process', () => {
  it("takes records from Kafka's console producer, in every codec, keyed or not", async () => {
    const installation = new Installation(cleanup);
    const api = await installation.start();
    const target = ['--topic', `${installation.environment.KAFKA_TOPIC_PREFIX}workflow-events`];
    const produce = async (options, lines) => {
      const { code, stderr } = await new TestProcess(
        [...consoleProducer, ...target, ...options],
        installation.home,
        {},
        lines,
      ).finished;
      expect({ code, stderr }).toMatchObject({ code: 0 });
    };

    for (const codec of ['gzip', 'snappy', 'lz4', 'zstd']) {
      await produce(['--compression-codec', codec], `{"repo":"codec/${codec}","status":"failure"}\n`.repeat(2_000));
      expect((await api.waitForTicket(`codec/${codec}`, 2_000)).occurrenceCount).toBe(2_000);
    }
    await produce(['--property', 'parse.key=true'], 'k\tnot json\nk\t{"repo":"keyed/api","status":"failure"}\n');
    expect(await api.all(`/api/v1/tickets/${(await api.waitForTicket('keyed/api')).id}/history`)).toMatchObject([
      { via: 'kafka' },
    ]);
    await eventually(async () =>
      expect(await api.all('/api/v1/dead-letters')).toMatchObject([{ key: 'k', value: 'not json' }]),
    );
  });

  it('counts 5,000 failures that each come twice, while a second replica joins and a third is killed', async () => {
    const installation = new Installation(cleanup);
    const { api } = await installation.serveAll();
    const doomed = await installation.serve('tickets');
    await Promise.all([waitUntilReady(api), waitUntilReady(doomed.api)]);

    const counting = sendTwiceAndCount([api]);
    await eventually(async () => expect(await api.tickets()).not.toHaveLength(0));
    await Promise.all([doomed.program.stop('SIGKILL'), installation.serve('tickets')]);
    expect(await counting).toEqual(Array(50).fill(100));
  });

  it('answers only the gateway, works while another is down, and exits 0 when told to stop', async () => {
    const installation = new Installation(cleanup);
    const { api, program, ingest, tickets } = await installation.serveAll();
    await waitUntilReady(api);
    expect((await tickets.api.get('/api/v1/tickets')).status).toBe(401);

    expect((await tickets.program.stop('SIGTERM')).code).toBe(0);
    expect((await api.report({ repo: 'acme/api', status: 'failure' })).status).toBe(202);
    expect((await api.get('/api/v1/tickets')).status).toBe(503);
    expect((await api.get('/readyz')).body).toEqual({ status: 'unready', down: ['tickets'] });
    expect(await installation.checkHealth('gateway', { api })).toMatchObject({
      code: 1,
      stdout: expect.stringContaining('"tickets"'),
    });
    expect((await installation.checkHealth('tickets', tickets)).code).toBe(1);
    expect((await installation.checkHealth('ingest', ingest)).code).toBe(0);

    await installation.serve('tickets', { PORT: new URL(tickets.api.url).port });
    await api.waitForTicket('acme/api');
    for (const running of [program, ingest.program]) expect((await running.stop('SIGTERM')).code).toBe(0);
  });

  it('answers 503 while the broker refuses or is silent, and recovers by itself', async () => {
    const link = brokerLink();
    link.breakAs('refusing');
    const { api } = await new Installation(cleanup, { KAFKA_BROKERS: `127.0.0.1:${proxied.listenPort}` }).serveAll();

    for (const [index, state] of ['refusing', 'silent', 'refusing'].entries()) {
      const report = () => api.report({ repo: 'acme/api', status: 'failure', runId: index });
      link.breakAs(state);
      const { status, headers } = await report();
      expect([status, headers.get('retry-after'), (await api.get('/readyz')).status]).toEqual([503, '5', 503]);

      link.state = 'up';
      await eventually(async () => expect((await report()).status).toBe(202));
      expect((await api.waitForTicket('acme/api', index + 1)).occurrenceCount).toBe(index + 1);
      await waitUntilReady(api);
    }
    expect(await api.all('/api/v1/dead-letters')).toEqual([]);
  });
});
