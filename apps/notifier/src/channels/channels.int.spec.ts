import { Cleanup, eventually } from '@crowsnest/testing';
import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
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

describe('the list of channels', () => {
  const getError = async () => (await fixture.api.all('/api/v1/channels'))[0].error;

  it('shows the recipients to admins only', async () => {
    await fixture.addChannel({ kind: 'email', url: 'mailto:a@acme.example,b@acme.example' });
    const member = await fixture.api.createUser('mona');
    expect(await fixture.api.all('/api/v1/channels')).toMatchObject([{ to: ['a@acme.example', 'b@acme.example'] }]);
    expect(JSON.stringify(await member.all('/api/v1/channels'))).not.toContain('acme.example');
  });

  it('shows an error for as long as messages do not arrive', async () => {
    const { path, receiver } = await fixture.addReceiverChannel();
    expect(await getError()).toBeNull();
    receiver.reply = () => ({ status: 500 });
    await fixture.publishRuns({ repo: 'acme/api', status: 'failure' });
    await eventually(async () => expect(await getError()).toContain('500'));

    receiver.reply = () => ({ status: 200 });
    await fixture.api.post(`${path}/test`);
    await eventually(async () => expect(await getError()).toBeNull());

    receiver.reply = () => ({ status: 404 });
    await fixture.api.post(`${path}/test`);
    expect(await getError()).toContain('404');
  });
});
