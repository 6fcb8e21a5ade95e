import { createHmac } from 'node:crypto';
import {
  buildWebhookHeaders,
  buildWebhookPayload,
  Cleanup,
  eventually,
  OTHER_PRODUCERS,
  parseRecords,
  SECRET_VARIABLE,
} from '@crowsnest/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { Webhook } from 'standardwebhooks';
import { IngestFixture, SIGNING_TOKEN, WEBHOOK_SECRET } from '../testing/ingest-fixture';

const cleanup = new Cleanup();
let fixture, api, published;
beforeAll(async () => void ({ api, published } = fixture = await IngestFixture.start(cleanup)));
afterAll(() => cleanup.run());

const seconds = () => Math.floor(fixture.service.clock.now().getTime() / 1000);
const summarizeReceipt = ({ status, body }) => [status, body.accepted, body.ignored?.[0]?.reason];
const lastDelivery = async () => (await api.get('/api/v1/deliveries?limit=1')).body.items[0];

function send(producer, payload, { headers } = {}) {
  const body = typeof payload === 'string' ? payload : JSON.stringify(payload);
  // The gateway handles Jenkins's Basic authentication, so its token is sent as a bearer token here.
  if (['jenkins', 'cdevents'].includes(producer)) return api.post(`/webhooks/${producer}`, body, headers);
  const signed = buildWebhookHeaders(producer, body, WEBHOOK_SECRET, fixture.service.clock.now());
  return api.as(undefined).post(`/webhooks/${producer}`, body, { ...signed, ...headers });
}

describe.each(OTHER_PRODUCERS)('%s', (producer) => {
  it("publishes a failure, without the payload's variables", async () => {
    const repo = `${producer}/published`;
    expect((await send(producer, buildWebhookPayload(producer, repo))).body).toEqual({ accepted: 1, ignored: [] });
    await eventually(() =>
      expect(parseRecords(published)).toContainEqual(
        expect.objectContaining({ subject: repo, data: expect.objectContaining({ status: 'failure' }) }),
      ),
    );
    expect(published.map(({ value }) => value).join()).not.toContain(SECRET_VARIABLE);
  });

  it('answers 400 to an unreadable payload, and lists the delivery without its text', async () => {
    expect((await send(producer, `{"token": ${SECRET_VARIABLE}}`)).status).toBe(400);
    expect(await lastDelivery()).toMatchObject({
      via: `${producer}-webhook`,
      outcome: 'refused',
      reason: expect.stringContaining('not valid JSON'),
    });
    expect(
      JSON.stringify(await api.all('/api/v1/deliveries')) + published.map(({ value }) => value).join(),
    ).not.toContain('a-secret');
  });
});

describe('a signed delivery that does not count', () => {
  it.each([
    ['gitlab', { source: 'merge_request_event' }, 'merge request'],
    ['gitlab', { tag: true }, 'tag'],
    ['gitlab', { status: 'running', finished_at: null }, 'no verdict'],
    ['gitlab', { status: 'constructor' }, 'no verdict'],
    ['gitea', { event: 'pull_request' }, 'pull request'],
    ['gitea', { head_branch: undefined }, 'no branch'],
    ['forgejo', { is_fork_pull_request: true }, 'pull request'],
    ['forgejo', { status: 'cancelled' }, 'no verdict'],
    ['buildkite', { state: 'failed', blocked: true, blocked_state: 'failed' }, 'blocked'],
    ['buildkite', { pull_request: { id: '5' } }, 'pull request'],
    [
      'circleci',
      {
        vcs: {
          origin_repository_url: 'https://git.example/x/y',
          target_repository_url: 'https://git.example/a/b',
          branch: 'main',
        },
      },
      'fork',
    ],
    ['jenkins', { phase: 'STARTED' }, 'not completed'],
    ['jenkins', { status: 'ABORTED' }, 'no verdict'],
    ['jenkins', { scm: {} }, '?repo='],
    ['cdevents', { outcome: 'cancel' }, 'no verdict'],
  ])('from %s with %j gets 202 and a reason', async (producer, more, reason) => {
    expect(summarizeReceipt(await send(producer, buildWebhookPayload(producer, 'a/b', {}, more)))).toEqual([
      202,
      0,
      expect.stringContaining(reason),
    ]);
  });

  it.each([
    ['gitlab', { object_kind: 'push' }, {}],
    ['gitea', {}, { 'x-gitea-event': 'push' }],
    ['forgejo', {}, { 'x-forgejo-event': 'workflow_job' }],
    ['buildkite', { event: 'ping' }, { 'x-buildkite-event': 'ping' }],
    ['circleci', { type: 'job-completed' }, {}],
    ['cdevents', { context: { type: 'dev.cdevents.build.started.0.1.0' } }, {}],
  ])('from %s of another event type gets 202 and a reason', async (producer, payload, headers) => {
    expect(summarizeReceipt(await send(producer, payload, { headers }))).toEqual([202, 0, expect.any(String)]);
  });
});

describe('GitLab', () => {
  it('accepts a Standard Webhooks signature for five minutes', async () => {
    const body = JSON.stringify(buildWebhookPayload('gitlab', 'standard/api'));
    const statusAt = async (time, signed = body) => {
      const signature = new Webhook(SIGNING_TOKEN).sign('msg', new Date(time * 1000), signed);
      const headers = { 'webhook-id': 'msg', 'webhook-timestamp': String(time), 'webhook-signature': signature };
      return (await api.as(undefined).post('/webhooks/gitlab', body, headers)).status;
    };
    expect([await statusAt(seconds()), await statusAt(seconds() - 400), await statusAt(seconds(), '{}')]).toEqual([
      202, 401, 401,
    ]);
  });

  it('refuses a signature that was made with an empty key', async () => {
    const body = JSON.stringify(buildWebhookPayload('gitlab', 'forged/api'));
    const signature = createHmac('sha256', '').update(`msg.${seconds()}.${body}`).digest('base64');
    const headers = {
      'webhook-id': 'msg',
      'webhook-timestamp': String(seconds()),
      'webhook-signature': `v1,${signature}`,
    };
    expect((await api.as(undefined).post('/webhooks/gitlab', body, headers)).status).toBe(401);
  });
});

describe('Buildkite', () => {
  it('accepts a plain token', async () => {
    const statusWith = async (secret) =>
      (
        await api
          .as(undefined)
          .post('/webhooks/buildkite', buildWebhookPayload('buildkite', 'plain/api'), { 'x-buildkite-token': secret })
      ).status;
    expect([await statusWith(WEBHOOK_SECRET), await statusWith('guess')]).toEqual([202, 401]);
  });
});
