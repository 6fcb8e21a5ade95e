import { Cleanup, eventually, FakeReceiver, Installation, startMailbox } from '@crowsnest/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';

const cleanup = new Cleanup();
let server, channel, notifications;
beforeAll(async () => {
  const installation = new Installation(cleanup, { CROWSNEST_LOG_LEVEL: 'debug' });
  server = await installation.up();
  const settings = { CROWSNEST_URL: server.api.url, CROWSNEST_TOKEN: installation.adminToken };
  channel = (...args) => installation.run(['channel', ...args], settings);
  notifications = (...args) => installation.run(['notifications', ...args], settings);
});
afterAll(() => cleanup.run());

describe('crowsnest channel', () => {
  it('adds, logs, sends again and removes, while the server logs no URL or secret', async () => {
    const receiver = await FakeReceiver.start(cleanup);
    receiver.reply = () => ({ status: 500, body: 'a private remark' });
    const { secret } = JSON.parse((await channel('add', 'webhook', receiver.url, '--name', 'Hook', '--json')).stdout);
    await server.api.report({ repo: 'acme/api', status: 'failure' });
    const serverLog = () => server.program.stdout + server.program.stderr;
    await eventually(() => expect(serverLog()).toContain('A message could not be delivered'));

    const [{ id, error }] = JSON.parse((await channel('log', 'hook', '--json')).stdout);
    expect(error).toBe('It answered 500');
    receiver.reply = undefined;
    expect((await channel('resend', 'hook', id)).stdout).toBe('Queued again: acme/api broke\n');
    await eventually(() => expect(receiver.messages[0].headers['webhook-id']).toBe(id));
    expect((await channel('remove', 'hook')).stdout).toBe('Removed.\n');
    expect(['secret-path', secret, 'private remark'].filter((hidden) => serverLog().includes(hidden))).toEqual([]);
  });

  it('edits a channel, and turns it on again after its receiver was gone', async () => {
    const receiver = await FakeReceiver.start(cleanup);
    await channel('add', 'webhook', receiver.url, '--name', 'relay', '--repos', 'gone/*', '--header', 'X-Old: 1');
    receiver.reply = () => ({ status: 410 });
    await server.api.report({ repo: 'gone/api', status: 'failure' });
    await eventually(async () =>
      expect(await server.api.all('/api/v1/channels')).toMatchObject([{ isEnabled: false }]),
    );

    const edited = await channel('edit', 'relay', '--repos', '', '--header', 'X-Key: a:b', '--json');
    expect(JSON.parse(edited.stdout)).toMatchObject({ repos: null, headerNames: ['X-Key'], groupByCause: false });
    expect((await channel('enable', 'relay')).stdout).toBe('Turned relay on.\n');
    receiver.reply = undefined;
    expect((await channel('test', 'relay')).stdout).toBe('Sent.\n');
    expect(receiver.messages[0].headers['x-key']).toBe('a:b');
  });

  it('says when a test has not reached every recipient', async () => {
    const { port, mails } = await startMailbox(cleanup);
    await channel('add', 'email', `smtp://127.0.0.1:${port}`, '--to', 'ops@acme.example, nobody@acme.example');
    expect((await channel('test', 'email')).stderr).toContain(
      'The test arrived only in part. The mail server refused 1 of the 2 recipients.',
    );
    expect(mails).toHaveLength(1);
  });
});

describe('crowsnest notifications', () => {
  it('sets the address, and says why mail cannot be turned on', async () => {
    expect((await notifications('--email', 'admin@acme.example', '--on', 'all')).stderr).toContain(
      'CROWSNEST_SMTP_URL',
    );
    const { stdout } = await notifications('--off', '--json');
    expect(JSON.parse(stdout)).toMatchObject({ mailOn: [], email: 'admin@acme.example' });
  });
});
