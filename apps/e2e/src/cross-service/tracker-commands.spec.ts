import { Cleanup, eventually, FakeJira, Installation } from '@crowsnest/testing';
import { afterAll, expect, it } from 'vitest';

const cleanup = new Cleanup();
afterAll(() => cleanup.run());

it('crowsnest tracker adds a tracker, shows its refusal, and creates, unlinks and links an item', async () => {
  const [jira, installation] = [
    await FakeJira.start(cleanup),
    new Installation(cleanup, { CROWSNEST_LOG_LEVEL: 'debug' }),
  ];
  const { api, program } = await installation.up();
  const settings = { CROWSNEST_URL: api.url, CROWSNEST_TOKEN: installation.adminToken, JIRA_TOKEN: jira.token };
  const tracker = (...args) => installation.run(['tracker', ...args], settings);
  await api.report({ repo: 'acme/api', status: 'failure' });
  jira.requiredFields = { customfield_10010: 'Severity' };

  const rule = ['--red-for', '2h', '--priorities', 'critical'];
  expect(
    (
      await tracker(
        'add',
        'jira',
        'OPS',
        '--url',
        jira.url,
        '--email',
        jira.email,
        '--token-env',
        'JIRA_TOKEN',
        ...rule,
      )
    ).stdout,
  ).toContain('Added the tracker OPS');
  await eventually(async () => expect((await tracker('create', 'acme/api')).stderr).toContain('Severity is required'));
  const edited = await tracker('edit', 'ops', '--fields', '{"customfield_10010":1}', '--red-for', '1h', '--json');
  expect(JSON.parse(edited.stdout)).toMatchObject({
    rule: { redFor: '1h', priorities: ['critical'] },
    isEnabled: true,
    allowPublic: false,
  });
  const line = `OPS-1 ${jira.url}/browse/OPS-1\n`;
  expect((await tracker('create', 'acme/api')).stdout).toBe(line);
  expect((await tracker('unlink', 'acme/api', 'ops-1')).stdout).toBe('Unlinked.\n');
  expect((await tracker('link', 'acme/api', 'OPS-1')).stdout).toBe(line);
  expect(jira.issues).toHaveLength(1);
  expect(program.stdout + program.stderr).not.toContain(jira.token);
});
