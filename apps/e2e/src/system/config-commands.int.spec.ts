import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Cleanup, createTempFolder, FakeGithub, FakeReceiver, Installation } from '@crowsnest/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';

const CONFIG = `
teams:
  - { name: payments, maintainers: [mona], members: [hubot] }
policy:
  - { repo: '*', autoResolve: true }
  - { repo: acme/pay-*, team: payments, expectRuns: { Nightly: 26h } }
  - { repo: acme/web, team: web }
channels:
  - { name: pay builds, kind: slack, url: \${CHANNEL_PAY_BUILDS_URL}, teams: [payments] }
  - name: relay
    kind: webhook
    url: \${CHANNEL_RELAY_URL}
    headers: { X-Key: \${CHANNEL_RELAY_HEADER_X_KEY} }
    isEnabled: false
  - { name: mail, kind: email, url: 'mailto:ops@acme.example', digest: { day: friday, time: '16:00', timeZone: Europe/Berlin } }
  - { name: pager, kind: pagerduty, url: \${CHANNEL_PAGER_URL}, routingKey: \${CHANNEL_PAGER_ROUTING_KEY} }
trackers:
  - { name: ops, kind: jira-data-center, url: \${JIRA}, project: OPS, token: \${TRACKER_OPS_TOKEN}, fields: { assignee: null }, rule: { redFor: 2h, priorities: [critical], repos: null } }
logRules:
  - { title: No seats, pattern: 'no seats left in $\${POOL}', category: infrastructure }
trustedIssuers:
  - { issuer: 'http://127.0.0.1:9', kind: gitlab-ci, repos: [acme/*] }
watches:
  - { target: acme, teamFrom: ['topic:team-'] }
`;

const cleanup = new Cleanup();
let secrets,
  settings,
  first,
  count = 0;
const folder = createTempFolder(cleanup);

function save(text) {
  const path = join(folder, `${count++}.yaml`);
  writeFileSync(path, text);
  return path;
}

function connect(installation, api) {
  const run = (args, more) =>
    installation.run(args, { CROWSNEST_URL: api.url, CROWSNEST_TOKEN: api.token, ...secrets, ...more });
  const apply = async (text, flags = [], more = {}) => {
    const { code, stdout, stderr } = await run(['apply', save(text), '--json', ...flags], more);
    if (code !== 0) throw new Error(stderr);
    expect(stdout + stderr).not.toContain('hush');
    return JSON.parse(stdout);
  };
  return { api, run, apply, export: async (...flags) => (await run(['export', ...flags])).stdout };
}

beforeAll(async () => {
  const [github, { url }] = [await FakeGithub.start(cleanup), await FakeReceiver.start(cleanup)];
  settings = { GITHUB_API_URL: github.url, GITHUB_TOKEN: github.token, CROWSNEST_SMTP_URL: 'smtp://127.0.0.1:9' };
  secrets = {
    CHANNEL_PAY_BUILDS_URL: `${url}?hush=1`,
    CHANNEL_RELAY_URL: `${url}?hush=2`,
    CHANNEL_RELAY_HEADER_X_KEY: 'hush-3',
    CHANNEL_PAGER_URL: `${url}?hush=4`,
    CHANNEL_PAGER_ROUTING_KEY: 'hush'.repeat(8),
    TRACKER_OPS_TOKEN: 'hush-6',
    JIRA: new URL(url).origin,
  };
  const installation = new Installation(cleanup, settings);
  first = connect(installation, await installation.start());
});
afterAll(() => cleanup.run());

const summarize = (changes) => changes.map(({ action, section, name }) => `${action} ${section} ${name}`);

describe('apply and export', () => {
  it('change nothing while the file has an error, even one that only the server can find', async () => {
    const before = await first.export();
    const wrong = CONFIG.replace("'no seats", "'(no seats").replace('acme/web, team: web', 'ACME/PAY-*, team: web');
    const { code, stderr } = await first.run(['apply', save(wrong)], { CHANNEL_RELAY_URL: 'ftp://hush' });
    expect(code).toBe(2);
    expect(stderr).toMatch(
      /:7: policy\[2] repeats an earlier entry\n.*:12: channels\[1].url must be an http.*\n.*:20: logRules\[0].pattern /,
    );
    expect(await first.apply(CONFIG, ['--dry-run'])).toHaveLength(14);
    expect(await first.export()).toBe(before);
  });

  it('finish an apply that was cut short, and then change nothing', async () => {
    const made = await first.apply(CONFIG.slice(0, CONFIG.indexOf('  - name: relay')));
    expect(made.length + (await first.apply(CONFIG)).length).toBe(14);
    expect(await first.apply(CONFIG, ['--prune'])).toEqual([]);
    expect(await first.apply(await first.export(), ['--prune'])).toEqual([]);
  });

  it('give an equal export on a new installation, which `up --config` sets up', async () => {
    const exported = await first.export();
    expect(exported).not.toContain('hush');
    expect(exported).toContain('time: "16:00"');
    const installation = new Installation(cleanup, settings);
    const { api } = await installation.up(secrets, ['--config', save(exported)]);
    expect(await connect(installation, api).export()).toBe(exported);
  });

  it('notice a new secret, and put back what the file leaves out', async () => {
    const changed = CONFIG.replace(', teams: [payments]', '');
    expect(
      await first.apply(changed, [], { CHANNEL_RELAY_HEADER_X_KEY: 'hush-new', TRACKER_OPS_TOKEN: 'hush-new' }),
    ).toMatchObject([
      { name: 'pay builds', before: { teams: ['payments'] }, after: { teams: null } },
      { name: 'relay', secrets: ['headers'] },
      { name: 'ops', secrets: ['token'] },
    ]);
    expect((await first.api.all('/api/v1/channels')).find(({ name }) => name === 'relay').isEnabled).toBe(false);
  });

  it.each([[['--dry-run']], [[]]])('warn once about each unknown team, with the flags %j', async (flags) => {
    const text = CONFIG.replace('teams: [payments]', 'teams: [paymnets, WEB]').replace(
      'redFor:',
      'teams: [zoo], redFor:',
    );
    const { code, stderr } = await first.run(['apply', save(text), ...flags]);
    expect([code, ...stderr.trim().split('\n')]).toEqual([
      0,
      expect.stringMatching(/^Warning: .*:9: channels\[0].teams has "paymnets".* Did you mean "payments"\?$/),
      expect.stringMatching(/^Warning: .*:18: trackers\[0].rule.teams has "zoo", but no team has that name.$/),
    ]);
  });

  it('remove only with --prune, and only from the sections that the file has', async () => {
    const smaller = 'teams: []\npolicy:\n  - { repo: acme/web, team: web }\nwatches: []\n';
    expect(await first.apply(smaller)).toEqual([]);
    expect(summarize(await first.apply(smaller, ['--prune']))).toEqual([
      'delete watches acme/*',
      'delete policy *',
      'delete policy acme/pay-*',
      'delete teams payments',
    ]);
    expect(await first.export('--only', 'policy,watches')).toBe(
      'policy:\n  - repo: acme/web\n    team: web\nwatches: []\n',
    );
    expect(await first.api.all('/api/v1/channels')).toHaveLength(4);
  });

  it('are for admins, because others see only a part', async () => {
    expect((await first.run(['export'], { CROWSNEST_TOKEN: (await first.api.createUser('reader')).token })).code).toBe(
      4,
    );
  });
});
