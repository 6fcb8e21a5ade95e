import { MirrorSyncJob } from '@crowsnest/content';
import { TOPICS } from '@crowsnest/contracts';
import { Cleanup } from '@crowsnest/platform';
import {
  eventually,
  recordTopic,
  scrape,
  sendGithubWebhook,
  signInWithGithub,
  sumMetric,
  toContentWebhook,
} from '@crowsnest/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { AllServicesFixture, PUBLIC_URL } from './all-services-fixture';

const SECRET = 'the-webhook-secret';
const cleanup = new Cleanup();
let fixture, api, github, githubApp;
beforeAll(async () => {
  fixture = await AllServicesFixture.open(cleanup, ['ingest', 'content'], (fake) => ({
    ...(githubApp = fake.registerApp(cleanup)).settings,
    GITHUB_TOKEN: fake.token,
    CROWSNEST_GITHUB_WEBHOOK_SECRET: SECRET,
    CROWSNEST_GITHUB_CLIENT_ID: fake.app.id,
    CROWSNEST_GITHUB_CLIENT_SECRET: fake.app.secret,
    CROWSNEST_GITHUB_ALLOW: 'visitor',
  }));
  ({ api, github } = fixture);
});
afterAll(() => cleanup.run());

async function mirror(name) {
  const repo = github.addContentRepo({ name, isPrivate: true });
  const { status, body } = await api.post('/api/v1/mirrors', { target: name });
  expect(status).toBe(201);
  await fixture.runJob('content', MirrorSyncJob);
  return { repo, path: `/api/v1/mirrors/${body.id}` };
}

const createUser = async (login) => (await api.post('/api/v1/users', { login })).status;

describe("the name of a mirror's owner", () => {
  it('cannot be taken by a user, an organization or someone who signs in', async () => {
    await mirror('Visitor/api');
    expect(await createUser('visitor')).toBe(409);
    expect((await api.post('/api/v3/admin/organizations', { login: 'visitor', admin: 'admin' })).status).toBe(422);
    const toGateway = (callback) => ({ ...callback, url: callback.url.replace(PUBLIC_URL, api.url) });
    const { me } = await signInWithGithub(api, github, github.addUser({ login: 'visitor' }), toGateway);
    expect(await me()).toBe('visitor-2');
  });

  it('is refused if a local account has it, or if it is reserved', async () => {
    await createUser('ada');
    for (const target of ['ada/api', 'admin/api', 'ghost/*']) {
      expect((await api.post('/api/v1/mirrors', { target })).body).toMatchObject({
        code: 'name-taken',
        detail: expect.stringContaining('another owner'),
      });
    }
  });

  it('is free again after a refusal, and once its last mirror is removed, but not after a detach', async () => {
    expect((await api.post('/api/v1/mirrors', { target: 'typo/nothing' })).status).toBe(422);
    expect(await createUser('typo')).toBe(201);

    const [one, two, kept] = [await mirror('freed/one'), await mirror('freed/two'), await mirror('kept/api')];
    await api.send('DELETE', one.path);
    expect(await createUser('freed')).toBe(409);
    await api.send('DELETE', two.path);
    const user = await api.createUser('freed');
    expect((await user.post('/api/v3/user/repos', { name: 'one' })).body.owner).not.toHaveProperty('placeholder');
    expect((await user.get('/api/v3/repos/freed/one')).body).toMatchObject({
      mirror_url: null,
      permissions: { admin: true },
    });

    await api.post(`${kept.path}/detach`);
    expect(await createUser('kept')).toBe(409);
    await eventually(async () => {
      const entries = await api.all('/api/v1/audit?action=mirror&target=kept');
      expect(entries.map(({ action, actor }) => `${actor} ${action}`)).toEqual([
        'admin mirror.detached',
        'admin mirror.created',
      ]);
    });
  });
});

it("an owner who has installed the GitHub App is mirrored with that installation's quota", async () => {
  const installation = githubApp.install('installed');
  github.addContentRepo({ name: 'installed/api', isPrivate: true }).content.addThread();
  fixture.clock.advance({ minutes: 1 });
  const { id } = (await api.post('/api/v1/mirrors', { target: 'installed/*' })).body;
  await fixture.runJob('content', MirrorSyncJob);
  expect((await api.get(`/api/v1/mirrors/${id}`)).body).toMatchObject({ status: 'ok', repoCount: 1, issueCount: 1 });
  expect(installation.hour.used).toBeGreaterThan(6);
});

describe("GitHub's webhooks", () => {
  const send = ({ event, payload }, secret = SECRET) =>
    sendGithubWebhook(api, secret, payload, { 'x-github-event': event });

  it('reach the mirror only with a valid signature', async () => {
    const { repo } = await mirror('hooks/api');
    const [forged, issue] = [repo.content.addThread(), repo.content.addThread()];
    expect((await send(toContentWebhook(repo, 'opened', forged), 'another-secret')).status).toBe(401);
    expect((await send(toContentWebhook(repo, 'opened', issue))).body).toEqual({ accepted: 1, ignored: [] });
    await eventually(async () =>
      expect((await api.get('/api/v3/repos/hooks/api/issues')).body).toMatchObject([{ number: 2 }]),
    );
    expect((await send({ event: 'issues', payload: { action: 'opened' } })).body).toMatchObject({ accepted: 0 });
    expect(sumMetric(await scrape(api), 'crowsnest_mirrored_repos', { status: 'failing' })).toBe(0);
    expect(sumMetric(await scrape(api), 'crowsnest_mirror_calls_total', { cost: 'paid' })).toBeGreaterThan(0);
  });

  it('that are too large for an event lead to a poll, and a deletion is never too large', async () => {
    const { repo } = await mirror('large/api');
    const records = recordTopic(fixture.host.bus, TOPICS.githubEvents, cleanup);
    const body = 'é'.repeat(130_000);
    const issue = repo.content.addThread({ body });
    const comment = repo.content.addComment(issue, { body });
    const getComments = async () => (await api.get('/api/v3/repos/large/api/issues/1/comments')).body;
    await send(toContentWebhook(repo, 'created', issue, comment));
    await eventually(async () => {
      await fixture.runJob('content', MirrorSyncJob);
      expect(await getComments()).toMatchObject([{ body }]);
    });
    await send(toContentWebhook(repo, 'deleted', issue, comment));
    await eventually(async () => expect(await getComments()).toEqual([]));
    expect((await api.get('/api/v3/repos/large/api/issues/1')).body).toMatchObject({ body });
    await eventually(() => expect(records.filter(({ value }) => value.includes('large/api'))).toHaveLength(2));
    expect(Math.max(...records.map(({ value }) => value.length))).toBeLessThan(300_000);
  });
});
