import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Cleanup } from '@crowsnest/platform';
import { eventually, FakeGithub, Installation } from '@crowsnest/testing';
import { afterAll, expect, it } from 'vitest';

const cleanup = new Cleanup();
afterAll(() => cleanup.run());

it('crowsnest mirror imports, goes through a backup and a file of settings, syncs, is searched and detaches', async () => {
  const github = await FakeGithub.start(cleanup);
  const { content } = github.addContentRepo({ name: 'acme/api' });
  github.addContentRepo({ name: 'acme/web' });
  content.addComment(content.addThread({ number: 7, title: 'A segfault on start' }));
  const open = () => new Installation(cleanup, { GITHUB_API_URL: github.url, GITHUB_TOKEN: github.token });
  const [first, restored] = [open(), open()];
  let { api } = await first.up();
  const run = (...args) => first.run(args, { CROWSNEST_URL: api.url, CROWSNEST_TOKEN: api.token });

  await api.createUser('acme');
  expect(await run('mirror', 'acme/*')).toMatchObject({ code: 1, stderr: expect.stringContaining('--owner') });
  expect((await run('mirror', 'acme/*', '--owner', 'acme-github')).stdout).toBe(
    'Mirrored acme/* as acme-github/*: 1 issue, 0 pull requests and 1 comment. It now follows GitHub.\n',
  );
  const { stdout: yaml } = await run('export', '--only', 'mirrors');
  expect(yaml).toContain('- target: acme/*\n    owner: acme-github\n');

  const archive = join(first.home, 'backup.tar.gz');
  expect((await run('backup', archive)).code).toBe(0);
  expect((await restored.run(['restore', archive])).code).toBe(0);
  ({ api } = await restored.up());
  expect((await api.post('/api/v1/users', { login: 'acme-github' })).status).toBe(409);
  content.delete(content.comments[0]);
  expect((await run('mirror', 'sync', 'acme')).stdout).toBe(
    'Synced acme/*: 1 issue, 0 pull requests and 0 comments.\n',
  );

  expect((await run('search', '--rebuild')).code).toBe(0);
  expect((await run('search', 'segfault', 'is:open')).stdout).toMatch(
    /^acme-github\/api#7 {2}A segfault on start .*Showing 1 of 1\./s,
  );

  expect((await run('mirror', 'detach', 'acme/api')).stdout).toContain('Detached acme-github/api');
  expect((await api.post('/api/v3/repos/acme-github/api/issues', { title: 'Ours' })).body).toMatchObject({ number: 8 });

  github.addContentRepo({ name: 'other/tool' });
  const file = join(first.home, 'mirrors.yaml');
  writeFileSync(file, 'mirrors:\n  - target: other/tool\n');
  expect(JSON.parse((await run('apply', file, '--prune', '--json')).stdout)).toMatchObject([
    { action: 'create', name: 'other/tool' },
    { action: 'delete', name: 'acme/*' },
  ]);
  await eventually(async () =>
    expect(await api.all('/api/v1/mirrors')).toMatchObject([{ target: 'other/tool', status: 'ok' }]),
  );
});
