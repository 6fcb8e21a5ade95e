import { Cleanup, eventually, FakeGithub, Installation, uniqueName } from '@crowsnest/testing';
import { afterEach, describe, expect, it } from 'vitest';

const cleanup = new Cleanup();
afterEach(() => cleanup.run());

describe('the built product with a GitHub App', () => {
  it('watches an organization on which the App was installed before the start', async () => {
    const github = await FakeGithub.start(cleanup);
    const [app, owner] = [github.registerApp(cleanup), uniqueName('org')];
    const repo = github.addRepo({ name: `${owner}/api`, isPrivate: true });
    github.addRun(repo, 'failure');
    app.install(owner);
    const settings = { ...app.settings, GITHUB_API_URL: github.url, CROWSNEST_GITHUB_APP_ALLOWED_OWNERS: owner };
    const api = await new Installation(cleanup, settings).start();
    expect((await api.waitForTicket(repo.name)).status).toBe('open');
    await eventually(async () =>
      expect(await api.all('/api/v1/watches')).toMatchObject([{ target: `${owner}/*`, status: 'ok' }]),
    );
  });

  it('refuses to start without its key', async () => {
    const installation = new Installation(cleanup, { GITHUB_APP_ID: '42', GITHUB_APP_PRIVATE_KEY_FILE: 'missing.pem' });
    const { code, stderr } = await installation.run(['up']);
    expect(code).not.toBe(0);
    expect(stderr).toMatch(/^.*GITHUB_APP_PRIVATE_KEY_FILE cannot be read: ENOENT.*\n$/);
  });
});
