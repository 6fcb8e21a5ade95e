import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { TOPICS } from '@crowsnest/contracts';
import { Cleanup, eventually, FakeReceiver, Installation, scrape, sumMetric, waitUntilReady } from '@crowsnest/testing';
import { UnavailableError } from '@crowsnest/utils';
import { afterEach, describe, expect, it } from 'vitest';
import { AllServicesFixture } from '../cross-service/all-services-fixture';

const cleanup = new Cleanup();
afterEach(() => cleanup.run());

const failure = { repo: 'acme/api', status: 'failure' };
const becomes = (api, name, labels, value) =>
  eventually(async () => expect(sumMetric(await scrape(api), name, labels)).toEqual(value));

describe('the metrics', () => {
  it("count each service's requests, events, messages and quota, for a token alone", async () => {
    const { api, host, github } = await AllServicesFixture.open(cleanup, undefined, {
      CROWSNEST_METRICS_TOKEN: 'scraper',
    });
    const scraper = api.as('scraper');
    const statuses = [
      api.as(undefined).get('/metrics'),
      api.as('guess').get('/metrics'),
      scraper.get('/api/v1/tickets'),
    ];
    expect((await Promise.all(statuses)).map(({ status }) => status)).toEqual([401, 401, 401]);

    await api.post('/api/v1/channels', { kind: 'webhook', url: (await FakeReceiver.start(cleanup)).url });
    await api.send('PUT', '/api/v1/policy', { ignoreWorkflows: ['Stale'] });
    await api.report(
      [1, 2, 3, 1, 2].map((runId) => ({ ...failure, runId })).concat({ ...failure, workflowName: 'Stale' }),
    );
    await api.report({});
    await host.bus.publish(TOPICS.workflowRuns, [{ key: 'acme/api', value: Buffer.from('junk') }]);
    for (const [outcome, count] of Object.entries({ applied: 3, duplicate: 2, ignored: 1, dead_lettered: 1 }))
      await becomes(scraper, 'crowsnest_events_total', { service: 'tickets', topic: 'workflow-runs', outcome }, count);
    await becomes(scraper, 'crowsnest_dead_letters', {}, 1);
    await becomes(scraper, 'crowsnest_dead_letter_streak', { service: 'tickets' }, 1);
    await becomes(scraper, 'crowsnest_messages_total', { service: 'notifier', kind: 'webhook', outcome: 'sent' }, 1);
    await becomes(scraper, 'crowsnest_deliveries_total', { via: 'api', outcome: 'refused' }, 1);
    await becomes(
      scraper,
      'crowsnest_requests_total',
      { service: 'ingest', route: '/api/v1/events', status: '202' },
      1,
    );
    await becomes(scraper, 'crowsnest_ready', {}, 1);

    github.addRepo({ name: 'acme/watched' });
    await api.post('/api/v1/watches', { target: 'acme/watched' });
    await becomes(scraper, 'crowsnest_github_quota_limit', { service: 'ingest' }, 5_000);
    await eventually(async () =>
      expect(sumMetric(await scrape(api), 'crowsnest_github_quota_remaining')).toBe(5_000 - github.charged),
    );
    expect((await scraper.get('/metrics?only=gateway')).body).not.toContain('service="ingest"');
  });

  it('show a consumer that is behind, and an outbox that cannot be published', async () => {
    const { api, host } = await AllServicesFixture.open(cleanup, ['ingest', 'tickets']);
    await api.report(failure);
    const { id } = await api.waitForTicket('acme/api');
    const publish = host.bus.publish.bind(host.bus);
    host.bus.publish = (topic, messages) =>
      topic === TOPICS.workflowEvents ? publish(topic, messages) : Promise.reject(new UnavailableError('down'));
    await api.send('PATCH', `/api/v1/tickets/${id}`, { status: 'done' });
    await publish(TOPICS.workflowEvents, Array(7).fill({ key: null, value: Buffer.from(JSON.stringify(failure)) }));
    await becomes(api, 'crowsnest_consumer_lag', { topic: 'workflow-events' }, 7);
    await eventually(async () =>
      expect(sumMetric(await scrape(api), 'crowsnest_outbox_age_seconds', { service: 'tickets' })).toBeGreaterThan(0.5),
    );

    host.bus.publish = publish;
    await becomes(api, 'crowsnest_consumer_lag', {}, 0);
    await becomes(api, 'crowsnest_outbox_age_seconds', {}, 0);
  });
});

describe('one trace id', () => {
  it('follows a failure, and the closing of its issue, from the request to the message, the log and the collector', async () => {
    const spans = [];
    const collector = createServer(async (request, response) => {
      for (const { resource, scopeSpans } of (await json(request)).resourceSpans) {
        const service = resource.attributes.find(({ key }) => key === 'service.name').value.stringValue;
        spans.push(
          ...scopeSpans.flatMap((scope) => scope.spans).map(({ traceId, name }) => `${traceId} ${service}: ${name}`),
        );
      }
      response.end('{}');
    });
    await once(collector.listen(0, '127.0.0.1'), 'listening');
    cleanup.add(() => collector.close().closeAllConnections());
    const { api, program } = await new Installation(cleanup).up({
      OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${collector.address().port}`,
      CROWSNEST_LOG_LEVEL: 'debug',
    });
    await waitUntilReady(api);
    const receiver = await FakeReceiver.start(cleanup);
    const channel = (await api.post('/api/v1/channels', { kind: 'webhook', url: receiver.url })).body;

    const given = '4bf92f3577b34da6a3ce929d0e0e4736';
    expect(
      (await api.report(failure, { traceparent: `00-${given}-00f067aa0ba902b7-01` })).headers.get('x-trace-id'),
    ).toBe(given);
    await api.waitForDiscussedTicket('acme/api');
    const closing = await api.send(
      'PATCH',
      '/api/v3/repos/crowsnest/incidents/issues/1',
      { state: 'closed' },
      { traceparent: 'junk' },
    );
    const ids = [given, closing.headers.get('x-trace-id')];
    await eventually(() =>
      expect(receiver.messages.map(({ headers }) => headers.traceparent.split('-')[1])).toEqual(ids),
    );
    expect(
      (await api.all(`/api/v1/channels/${channel.id}/deliveries`)).map(({ traceId }) => traceId).reverse(),
    ).toEqual(ids);

    await program.stop('SIGTERM');
    const steps = [
      'gateway: POST /api/v1/events',
      'ingest: POST /api/v1/events',
      'tickets: process workflow-runs',
      'notifier: process ticket-events',
      'notifier: send webhook',
    ];
    expect(spans).toEqual(expect.arrayContaining(steps.map((step) => `${given} crowsnest-${step}`)));
    const logged = program.stderr
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line))
      .filter(({ traceId }) => traceId === given);
    expect(new Set(logged.map(({ service }) => service))).toEqual(
      new Set(['gateway', 'ingest', 'tickets', 'content', 'momentum', 'notifier', 'diagnosis', 'search']),
    );
  });
});
