import { Cleanup, eventually, FakeGithub, FakeReceiver, Installation } from '@crowsnest/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';

const WARNING = 'No team is named "paymnets". Did you mean "payments"?';
const cleanup = new Cleanup();
let api, run, receiver;
beforeAll(async () => {
  const github = await FakeGithub.start(cleanup);
  github.addRun(github.addRepo({ name: 'acme/api', topics: ['team-payments'] }), 'failure');
  receiver = await FakeReceiver.start(cleanup);
  const installation = new Installation(cleanup, { GITHUB_API_URL: github.url, GITHUB_TOKEN: github.token });
  ({ api } = await installation.up());
  run = (...args) => installation.run(args, { CROWSNEST_URL: api.url, CROWSNEST_TOKEN: installation.adminToken });
  await run('watch', 'acme', '--team-from', 'property:team, topic:team-');
  await eventually(async () => expect(await api.tickets('team=payments')).toHaveLength(1));
});
afterAll(() => cleanup.run());

describe('the CLI', () => {
  it('shows where a team comes from', async () => {
    expect((await run('fleet')).stdout).toMatch(/acme\/api +red +payments .* topic:team-\n/);
  });

  it('prints a warning about an unknown team on standard error', async () => {
    const { stdout, stderr } = await run('tickets', '--team', 'paymnets', '--json');
    expect([JSON.parse(stdout), stderr]).toEqual([[], `Warning: ${WARNING}\n`]);
  });

  it.each(['--team', '--teams'])('prints it for a CSV file too, with %s', async (option) => {
    const { stdout, stderr } = await run('stats', option, 'paymnets', '--format', 'csv');
    expect([stdout, stderr]).toEqual([expect.stringContaining('date,runs,'), `Warning: ${WARNING}\n`]);
  });

  it("changes an existing watch's sources, and refuses an unknown one", async () => {
    expect((await run('watch', 'acme', '--team-from', 'owners')).stderr).toContain('must be property:NAME');
    const { stdout } = await run('watch', 'acme', '--team-from', 'topic:team-', '--team-from', 'group', '--json');
    expect(JSON.parse(stdout).teamFrom).toEqual(['topic:team-', 'group']);
  });
});

describe("a team's name", () => {
  it('that is unknown gets a warning wherever it is given', async () => {
    const channel = await api.post('/api/v1/channels', { kind: 'webhook', url: receiver.url, teams: ['paymnets'] });
    const rule = { redFor: '2h', teams: ['paymnets'] };
    const settings = { kind: 'jira-data-center', name: 'ops', url: receiver.url, project: 'OPS', token: 'unused' };
    const tracker = await api.post('/api/v1/trackers', { ...settings, rule });
    const responses = [
      channel,
      tracker,
      await api.send('PATCH', `/api/v1/trackers/${tracker.body.id}`, { rule }),
      await api.send('PATCH', `/api/v1/channels/${channel.body.id}`, { teams: ['payments', 'paymnets'] }),
      await api.post('/api/v1/badges', { team: 'paymnets' }),
      ...(await Promise.all(
        ['tickets', 'tickets/check', 'fleet', 'stats'].map((path) => api.get(`/api/v1/${path}?team=paymnets`)),
      )),
    ];
    expect(responses.map(({ body }) => body.warnings)).toEqual(responses.map(() => [WARNING]));
    expect((await api.get('/api/v1/tickets?team=zoo')).body.warnings).toEqual(['No team is named "zoo".']);
  });

  it('such as @mine gets one where it has no meaning', async () => {
    const { body } = await api.post('/api/v1/badges', { team: '@mine' });
    expect(body.warnings).toEqual(['No team is named "@mine".']);
  });

  it.each(['PAYMENTS', 'created', '@mine', '@none'])('such as %s gets none', async (team) => {
    await api.post('/api/v1/teams', { name: 'created' });
    const { status, body } = await api.get(`/api/v1/tickets?team=${team}`);
    expect([status, body.warnings]).toEqual([200, undefined]);
  });
});
