import { generateKeyPairSync } from 'node:crypto';
import { Cleanup, FakeGithub, TestClock } from '@crowsnest/testing';
import { afterEach, beforeEach, describe, expect, it } from 'vitest';
import { GithubClients } from './clients';

const cleanup = new Cleanup();
let clock, github, app, repo, installation;
beforeEach(async () => {
  clock = TestClock.frozen();
  github = await FakeGithub.start(cleanup, clock.now);
  app = github.registerApp(cleanup);
  repo = github.addRepo({ name: 'acme/api', isPrivate: true });
  installation = app.install('Acme');
});
afterEach(async () => {
  await cleanup.run();
  expect(github.schemaErrors).toEqual([]);
});

function connect({ token, apiUrl = github.url, ...fields } = {}) {
  const credentials = { id: String(app.id), privateKey: app.privateKey, allowedOwners: [], ...fields };
  const clients = new GithubClients({ apiUrl, token, app: credentials }, clock.now);
  cleanup.add(() => clients.close());
  return clients;
}
const read = async (clients, name = repo.name) =>
  (await (await clients.forRepo(name)).get(`/repos/${name}`)).body.full_name;
const describeClient = async (clients, name) => {
  const { installation, hasToken } = await clients.forRepo(name);
  return installation?.owner ?? (hasToken ? 'token' : 'anonymous');
};
const countCalls = (ending) => github.calls.filter((call) => call.endsWith(ending)).length;

describe("the App's JWT", () => {
  it('may name the Client ID', async () => {
    expect(await read(connect({ id: app.clientId }))).toBe('acme/api');
  });

  it.each([-3_600, 3_600])('is accepted if the system clock is off by %i s', async (seconds) => {
    app.clockSkewSeconds = seconds;
    expect(await read(connect())).toBe('acme/api');
    expect(github.calls).toContain('401 /app/installations');
  });

  it('gives a clear error with the wrong id or key, even if there is a personal token', async () => {
    const privateKey = generateKeyPairSync('rsa', { modulusLength: 2_048 }).privateKey.export({
      type: 'pkcs8',
      format: 'pem',
    });
    for (const wrong of [{ id: '7' }, { privateKey }])
      await expect(read(connect({ ...wrong, token: github.token }))).rejects.toThrow(
        /^GitHub does not accept the App \(A JSON web token could not be decoded\): check GITHUB_APP_ID/,
      );
  });

  it('is sent to the API of GitHub Enterprise Server, like every other call', async () => {
    const client = await connect({ apiUrl: `${github.url}/api/v3` }).forRepo(repo.name);
    await client.get('/repos/acme/api');
    await client.graphql('{ __typename }', {});
    expect(github.calls).toEqual([
      '200 /api/v3/app/installations',
      `201 /api/v3/app/installations/${installation.id}/access_tokens`,
      '200 /api/v3/repos/acme/api',
      '200 /api/graphql',
    ]);
  });
});

describe("an installation's token", () => {
  const readMany = (clients) => Promise.all(Array.from({ length: 8 }, () => read(clients)));

  it('is shared by concurrent calls, and renewed before it expires', async () => {
    const clients = connect();
    await readMany(clients);
    clock.advance({ minutes: 54 });
    await readMany(clients);
    expect(installation.tokenCount).toBe(1);
    clock.advance({ minutes: 7 });
    await readMany(clients);
    expect([installation.tokenCount, countCalls('401 /repos/acme/api')]).toEqual([2, 0]);
  });

  it('is replaced once when concurrent calls get 401', async () => {
    const clients = connect();
    await read(clients);
    app.expireTokensAt = /^\/repos/;
    expect(await readMany(clients)).toEqual(Array(8).fill('acme/api'));
    expect(installation.tokenCount).toBe(2);
  });

  it('is replaced for a re-run, which starts once', async () => {
    const run = github.addRun(repo, 'failure');
    app.expireTokensAt = /rerun/;
    await (await connect().forRepo(repo.name)).post(`/repos/acme/api/actions/runs/${run.id}/rerun-failed-jobs`);
    expect([run.attempts.length, installation.tokenCount]).toEqual([2, 2]);
  });

  it('is not replaced again if the new one gets 401 too', async () => {
    app.rejectsTokens = true;
    await expect(read(connect())).rejects.toMatchObject({
      status: 401,
      message: expect.stringMatching(/new token.*Acme/),
    });
    expect(installation.tokenCount).toBe(2);
  });

  it('can be handed to another program', async () => {
    const token = await (await connect().forRepo(repo.name)).getToken();
    expect(app.authenticate(token, '')).toBe(installation);
  });

  it.each([
    ['is suspended', () => void (installation.isSuspended = true)],
    ['is no longer installed', () => app.uninstall(installation)],
  ])('fails like a bad credential, and not like a missing resource, when the App %s', async (message, change) => {
    const clients = connect();
    await read(clients);
    change();
    await expect(read(clients)).rejects.toMatchObject({ status: 401, message: expect.stringContaining(message) });
  });
});

describe('the credential for a repository', () => {
  it('is the personal token wherever the App is not installed', async () => {
    github.addRepo({ name: 'acme/web', isPrivate: true });
    installation.selected = [repo];
    const clients = connect({ token: github.token });
    const names = ['ACME/api', 'acme/web', 'other/api', 'acme/web'];
    expect(await Promise.all(names.map((name) => describeClient(clients, name)))).toEqual([
      'Acme',
      'token',
      'token',
      'token',
    ]);
    expect(countCalls('/acme/web/installation')).toBe(1);

    installation.selected = [];
    clock.advance({ minutes: 5 });
    expect(await describeClient(clients, 'acme/api')).toBe('token');
  });

  it("is otherwise a trusted installation's, and never a stranger's", async () => {
    app.install('initech', { isSuspended: true });
    app.install('globex');
    expect(await describeClient(connect(), 'other/api')).toBe('anonymous');
    expect(await describeClient(connect({ allowedOwners: ['initech', 'GLOBEX'] }), 'other/api')).toBe('globex');
    app.owner = 'acme';
    expect(await describeClient(connect(), 'initech/api')).toBe('Acme');
  });

  it('follows a later installation within a minute, on any page of the list', async () => {
    const clients = connect();
    expect(await describeClient(clients, 'org-150/api')).toBe('anonymous');
    for (let index = 1; index <= 150; index++) app.install(`org-${index}`);
    clock.advance({ seconds: 59 });
    expect(await describeClient(clients, 'org-150/api')).toBe('anonymous');
    clock.advance({ seconds: 1 });
    expect(await describeClient(clients, 'org-150/api')).toBe('org-150');
  });

  it('stays the same while GitHub is down, and is not guessed if it was never known', async () => {
    const [clients, started] = [connect(), connect()];
    await read(clients);
    github.outage = 'down';
    clock.advance({ minutes: 2 });
    expect(await describeClient(clients, repo.name)).toBe('Acme');
    await expect(started.forRepo(repo.name)).rejects.toThrow('GitHub does not answer');
    github.outage = undefined;
    clock.advance({ seconds: 5 });
    expect(await read(started)).toBe('acme/api');
  });
});
