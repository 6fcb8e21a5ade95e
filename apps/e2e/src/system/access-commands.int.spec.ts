import { Cleanup, eventually, Installation } from '@crowsnest/testing';
import { afterAll, expect, it } from 'vitest';

const cleanup = new Cleanup();
afterAll(() => cleanup.run());

it('the commands manage roles, teams and expiring tokens, and print the audit log', async () => {
  const installation = new Installation(cleanup);
  const api = await installation.start();
  const run = async (...args) => {
    const { code, stdout, stderr } = await installation.run(args, {
      CROWSNEST_URL: api.url,
      CROWSNEST_TOKEN: api.token,
    });
    if (code !== 0) throw new Error(stderr);
    return stdout;
  };
  await run('user', 'create', 'mona', '--role', 'viewer');
  expect(await run('user', 'edit', 'mona', '--role', 'member', '--email', 'mona@acme.example')).toContain(
    'has the role member',
  );
  await run('team', 'create', 'a/b');
  await run('team', 'add', 'a/b', 'mona', '--maintainer');
  expect(JSON.parse(await run('team', 'list', '--json'))).toMatchObject([{ name: 'a/b', maintainers: ['mona'] }]);
  await run('team', 'remove', 'a/b', 'mona');
  const { createdAt, expiresAt } = JSON.parse(await run('token', 'create', 'short', '--expires', '1d', '--json'));
  expect(Date.parse(expiresAt) - Date.parse(createdAt)).toBe(86_400_000);

  await eventually(async () => expect(await api.all('/api/v1/audit?action=token')).toHaveLength(1));
  expect(await run('audit', '--action', 'user.updated')).toContain('role: viewer → member');
  const lines = (await run('audit', '--action', 'team', '--format', 'ndjson')).trim().split('\n');
  expect(lines.map((line) => JSON.parse(line).action)).toEqual([
    'team.member-removed',
    'team.member-added',
    'team.created',
  ]);
});
