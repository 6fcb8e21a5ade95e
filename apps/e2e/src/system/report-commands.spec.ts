import {
  Cleanup,
  CROWSNEST,
  eventually,
  FakeReceiver,
  Installation,
  serveOnLoopback,
  TestProcess,
} from '@crowsnest/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';

const cleanup = new Cleanup();
const installation = new Installation(cleanup);
let settings;
const run = (...args) => installation.run(args, settings);
beforeAll(async () => {
  const { api } = await installation.up();
  settings = { CROWSNEST_URL: api.url, CROWSNEST_TOKEN: installation.adminToken };
  await api.send('PUT', '/api/v1/policy?repo=acme/*', { team: 'web' });
  await api.report({ repo: 'acme/site', status: 'failure' });
  await api.waitForTicket('acme/site');
});
afterAll(() => cleanup.run());

describe('crowsnest stats', () => {
  it('prints a table or a file of the teams', async () => {
    expect((await run('stats', '--by-team')).stdout).toMatch(/^web +1 +100\.0%, no earlier data +no data +1 +1$/m);
    expect((await run('stats', '--by-team', '--format', 'csv')).stdout).toMatch(/^web,[\d-]+,[\d-]+,1,1,1,1,0,,,1,/m);
  });

  it('takes several teams', async () => {
    expect((await run('stats', '--teams', 'api,web')).stdout).toMatch(/^Red now +1$/m);
  });
});

describe.each(['stats', 'audit'])('crowsnest %s --format csv', (command) => {
  it('ends quietly if its reader has closed the pipe', async () => {
    const script = `set -o pipefail; "$@" ${command} --format csv | true`;
    const shell = new TestProcess(['bash', '-c', script, 'bash', ...CROWSNEST], installation.home, settings);
    expect(await shell.finished).toEqual({ code: 0, stdout: '', stderr: '' });
  });

  it('exits with 3 if the connection is lost during the file', async () => {
    const url = await serveOnLoopback(cleanup, (_, response) => response.write('a,b\r\n', () => response.destroy()));
    expect(await installation.run([command, '--format', 'csv'], { ...settings, CROWSNEST_URL: url })).toMatchObject({
      code: 3,
      stderr: `Cannot reach Crowsnest at ${url}: aborted\n`,
    });
  });
});

describe('crowsnest channel digest', () => {
  it('schedules, previews and sends', async () => {
    const receiver = await FakeReceiver.start(cleanup);
    const added = await run('channel', 'add', 'webhook', receiver.url, '--digest', 'Fri 9 America/New_York', '--json');
    expect(JSON.parse(added.stdout).digest).toEqual({ day: 'friday', time: '09:00', timeZone: 'America/New_York' });
    const digest = (...args) => run('channel', 'digest', 'webhook', ...args);
    expect((await digest('--schedule', 'mondays at 5:30 pm')).stdout).toBe(
      'webhook gets a digest every Monday 17:30 UTC.\n',
    );
    expect((await digest()).stdout).toContain('Still red: 1 repository\n• acme/site');
    expect((await digest('--send')).stdout).toMatch(/^Queued: Weekly digest/);
    await eventually(() => expect(receiver.messages[0].json.type).toBe('crowsnest.digest'));
    expect((await digest('--off')).stdout).toBe('webhook gets no digest.\n');
  });
});
