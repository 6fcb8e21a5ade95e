import { Cleanup } from '@crowsnest/testing';
import { afterAll, afterEach, beforeAll, describe, expect, it } from '@jest/globals';
import { Webhook } from 'standardwebhooks';
import { NotifierFixture } from '../testing/notifier-fixture';

const cleanup = new Cleanup();
let fixture;
beforeAll(async () => {
  fixture = await NotifierFixture.start(cleanup, { CROWSNEST_SMTP_URL: 'smtp://127.0.0.1:1' });
});
afterEach(() => fixture.deleteChannels());
afterAll(() => cleanup.run());

describe('a new channel', () => {
  it.each([
    [{ url: 'ftp://files.example/secret' }, 'url'],
    [{ url: 'secret' }, 'url'],
    [{ events: ['exploded'] }, 'events.0'],
    [{ kind: 'pager' }, 'kind'],
    [{ secret: 'short-secret' }, 'secret'],
    [{ repos: ['^acme/.*$'] }, 'repos.0'],
    [{ kind: 'email' }, 'url'],
    [{ kind: 'email', url: 'mailto:a@b.example%0d%0abcc:secret@b.example' }, 'url'],
    [{ kind: 'email', url: 'smtp://127.0.0.1' }, 'to'],
  ])('with %j gets 400, which repeats no secret', async (fields, field) => {
    const { status, body } = await fixture.api.post('/api/v1/channels', {
      kind: 'webhook',
      url: 'http://127.0.0.1:1/',
      ...fields,
    });
    expect([status, body.errors[0].field, /[-/:]secret|"secret\b[^ "]/.test(body.detail)]).toEqual([400, field, false]);
  });

  it('signs with a secret that was given without base64 padding', async () => {
    const secret = `whsec_${Buffer.alloc(32, 7).toString('base64')}`;
    const { path, receiver } = await fixture.addReceiverChannel('webhook', { secret: secret.replace('=', '') });
    await fixture.api.post(`${path}/test`);
    const [{ body, headers }] = receiver.messages;
    expect(new Webhook(secret).verify(body, headers).type).toBe('crowsnest.test');
  });
});
