import { Cleanup } from '@crowsnest/platform';
import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import { GITHUB_ROUTES } from '@crowsnest/contracts';
import { PurgeJob } from '../purge/purge.job';
import { paginateScan } from '@aws-sdk/lib-dynamodb';
import { MirrorFixture } from '../testing/mirror-fixture';

const cleanup = new Cleanup();
let fixture, github, api;
beforeAll(async () => {
  fixture = await MirrorFixture.start(cleanup);
  ({ github, api } = fixture);
});
afterEach(async () => {
  await fixture.removeMirrors();
  expect(github.schemaErrors).toEqual([]);
});
afterAll(() => cleanup.run());

const read = async (path) => (await api.get(path)).body;

/** A body that every route accepts, so that no refusal is about the input. */
const ANY_BODY = {
  ...{ title: 'A title', body: 'A text', name: 'a-name', content: 'heart', head: 'topic', new_owner: 'admin' },
  ...{ labels: ['bug'], assignees: ['admin'], names: ['a-topic'], path: 'a.go', line: 1, commit_id: 'a'.repeat(40) },
};

describe('a mirror', () => {
  it('refuses every write with the upstream link, even from an admin', async () => {
    const { name, content } = github.addContentRepo();
    content.addThread();
    await fixture.mirror(name);
    const [owner, repo] = name.split('/');
    const writes = Object.values(GITHUB_ROUTES).filter(
      ({ method, path }) => method !== 'GET' && path.includes(':repo') && !path.includes('/collaborators/'),
    );
    expect(writes.length).toBeGreaterThan(30);
    const answers = [];
    for (const { method, path } of writes) {
      const { status, body } = await api.send(
        method,
        path.replace(':owner', owner).replace(':repo', repo).replace(/:\w+/g, '1'),
        ANY_BODY,
      );
      if (status !== 403 || !body.message.includes(`https://github.example/${name}`))
        answers.push(`${method} ${path}: ${status}`);
    }
    expect(answers).toEqual([]);
    expect((await read(`/api/v3/repos/${name}`)).permissions).toMatchObject({
      pull: true,
      triage: false,
      admin: false,
    });
    expect((await api.post(`/api/v3/orgs/${owner}/repos`, { name: 'mine' })).status).toBe(403);
    expect((await api.send('PUT', `/api/v3/orgs/${owner}/memberships/admin`, {})).status).toBe(403);
  });

  it('that is private is seen only by admins, and by those whom they let in', async () => {
    const [guest, other] = [await api.createUser('guest'), await api.createUser('other')];
    const adminAsMember = api.as((await api.post('/api/v1/tokens', { name: 'less', role: 'member' })).body.token);
    github.addContentRepo({ name: 'secret/plans', isPrivate: true });
    await fixture.mirror('secret/plans');
    const base = '/api/v3/repos/secret/plans';
    const getStatuses = () =>
      Promise.all(
        [api, guest, other, adminAsMember].map(async (client) => (await client.get(`${base}/issues`)).status),
      );
    expect(await getStatuses()).toEqual([200, 404, 404, 404]);
    expect((await other.get('/api/v3/users/secret/repos')).body).toEqual([]);

    await api.send('PUT', `${base}/collaborators/guest`, { permission: 'admin' });
    expect((await guest.send('PUT', `${base}/collaborators/other`, {})).status).toBe(403);
    expect(await getStatuses()).toEqual([200, 200, 404, 404]);
    expect([await guest.get('/api/v1/mirror-owners'), await other.get('/api/v1/mirror-owners')]).toMatchObject([
      { body: { items: [{ login: 'secret' }] } },
      { body: { items: [] } },
    ]);
    await api.send('DELETE', `${base}/collaborators/guest`);
    expect(await getStatuses()).toEqual([200, 404, 404, 404]);
  });

  it("lists its owner to someone who may see only one of the owner's repositories, whichever that is", async () => {
    const reader = await api.createUser('reader');
    const names = Array.from({ length: 6 }, (_, index) => `many/repo-${index}`);
    for (const name of names) github.addContentRepo({ name, isPrivate: true });
    await fixture.mirror('many/*');
    const listOwners = async () => (await reader.get('/api/v1/mirror-owners')).body.items;
    for (const name of names) {
      expect(await listOwners()).toEqual([]);
      await api.send('PUT', `/api/v3/repos/${name}/collaborators/reader`, {});
      expect(await listOwners()).toEqual([{ login: 'many' }]);
      await api.send('DELETE', `/api/v3/repos/${name}/collaborators/reader`);
    }
  });

  it('does not claim that an open pull request can be merged', async () => {
    const { name, content } = github.addContentRepo();
    content.addThread({ pull: { head: 'topic', sha: 'a'.repeat(40) } });
    await fixture.mirror(name);
    const [owner, repo] = name.split('/');
    const { data } = await fixture.octokit.pulls.get({ owner, repo, pull_number: 1 });
    expect(data).toMatchObject({ state: 'open', mergeable: null, mergeable_state: 'unknown' });
  });

  it('is refused if GitHub does not show it, if it exists, or if its name is taken', async () => {
    await api.createUser('local');
    for (const name of ['local/api', 'twice/api']) github.addContentRepo({ name });
    await fixture.mirror('twice/*');
    const add = async (body) => (await api.post('/api/v1/mirrors', body)).body;
    expect(await add({ target: 'nobody/nothing' })).toMatchObject({
      status: 422,
      detail: expect.stringContaining('404'),
    });
    expect(await add({ target: 'gitlab:acme' })).toMatchObject({ status: 400 });
    expect(await add({ target: 'TWICE' })).toMatchObject({ code: 'already-mirrored' });
    expect(await add({ target: 'twice/api', owner: 'again' })).toMatchObject({ code: 'already-mirrored' });
    const taken = { code: 'name-taken', detail: expect.stringContaining('--owner') };
    expect(await add({ target: 'local/api' })).toMatchObject(taken);
    expect(await add({ target: 'local/api', owner: 'twice' })).toMatchObject(taken);

    await fixture.mirror('https://github.com/local/api/issues', 'local-github');
    expect(await read('/api/v3/repos/local-github/api')).toMatchObject({
      mirror_url: 'https://github.example/local/api',
    });
  });

  it('leaves no item of its content behind when it is removed', async () => {
    const { name, content } = github.addContentRepo({ name: 'removed/api' });
    content.addMilestone(1, 'v1');
    content.addComment(
      content.addThread({ number: 300, labels: [content.addLabel('bug')], pull: { head: 'a', sha: 'a'.repeat(40) } }),
    );
    const path = await fixture.mirror(name);
    expect((await api.send('DELETE', path)).status).toBe(204);
    await fixture.service.runJob(PurgeJob);

    const { documentClient: client, tablePrefix } = fixture.service.host.dynamo;
    const kinds = [];
    for await (const { Items } of paginateScan(
      { client },
      { TableName: `${tablePrefix}content`, ConsistentRead: true },
    ))
      kinds.push(...Items.filter(({ scope }) => scope === 'removed#api').map((item) => item._et));
    expect(kinds).toEqual(['RepoName']);
    for (const gone of [path, `/api/v3/repos/${name}`, '/api/v3/users/removed'])
      expect((await api.get(gone)).status).toBe(404);
  });
});

describe('a detached repository', () => {
  it('goes on from the highest number, and gives a namesake of an author no right', async () => {
    const octocat = await api.createUser('octocat');
    const { name, content } = github.addContentRepo({ name: 'detached/api' });
    const issue = content.addThread({ number: 41, body: 'Ask @octocat', assignees: ['octocat'] });
    const comment = content.addComment(issue, { body: 'Yes, @octocat', reactions: { heart: 2 } });
    content.addThread({ number: 5 });
    const [path, base] = [await fixture.mirror(name), `/api/v3/repos/${name}`];
    expect((await api.post(`${path}/detach`)).status).toBe(204);

    expect((await octocat.send('PATCH', `${base}/issues/41`, { title: 'Mine' })).status).toBe(403);
    expect((await octocat.send('DELETE', `${base}/issues/comments/${comment.id}`)).status).toBe(403);
    const reply = (await api.post(`${base}/issues/41/comments`, { body: 'A local reply' })).body;
    expect((await octocat.post(`${base}/issues`, { title: 'New' })).body).toMatchObject({ number: 42 });
    for (const filter of ['created', 'assigned', 'mentioned']) {
      const own = (await octocat.get(`/api/v3/issues?filter=${filter}`)).body;
      expect(own.map(({ number }) => number)).toEqual(filter === 'created' ? [42] : []);
    }
    expect((await read(`${base}/issues?mentioned=octocat`)).map(({ number }) => number)).toEqual([41]);

    expect((await fixture.list(name, 'issues/comments')).map(({ id }) => id)).toEqual([comment.id, reply.id]);
    expect((await api.send('DELETE', `${base}/issues/comments/${comment.id}`)).status).toBe(204);
    const { assignees } = (await api.post(`${base}/issues/41/assignees`, { assignees: ['octocat'] })).body;
    expect(assignees.map(({ login, placeholder }) => [login, placeholder])).toEqual([
      ['octocat', true],
      ['octocat', undefined],
    ]);

    content.update(issue, { title: 'Changed on GitHub' });
    await fixture.sync({ minutes: 1 });
    expect(await read(`${base}/issues/41`)).toMatchObject({ title: 'Issue 41' });
    expect((await api.post(`${base}/transfer`, { new_owner: 'octocat' })).status).toBe(202);
    expect((await octocat.get('/api/v3/repos/octocat/api')).body).toMatchObject({
      mirror_url: null,
      permissions: { admin: true },
    });
  });

  it('takes the login of an assignee from GitHub to mean that assignee, and not a local namesake', async () => {
    await api.createUser('mona');
    const { name, content } = github.addContentRepo();
    content.addThread({ assignees: ['mona', 'foo-', 'name_corp'] });
    await api.post(`${await fixture.mirror(name)}/detach`);
    const change = async (method, path, assignees) => {
      const { body } = await api.send(method, `/api/v3/repos/${name}/issues/1${path}`, { assignees });
      return body.assignees.map(({ login, placeholder }) => (placeholder ? `${login} on GitHub` : login));
    };
    expect(await change('DELETE', '/assignees', ['Name_Corp'])).toEqual(['mona on GitHub', 'foo- on GitHub']);
    expect(await change('PATCH', '', ['mona', 'foo-', 'admin'])).toEqual(['mona on GitHub', 'foo- on GitHub', 'admin']);
    await change('POST', '/assignees', ['mona']);
    expect(await change('DELETE', '/assignees', ['mona', 'foo-'])).toEqual(['mona on GitHub', 'admin']);
  });

  it("is not copied again by its owner's mirror, and outlives it", async () => {
    for (const name of ['partly/one', 'partly/two']) github.addContentRepo({ name });
    const { id } = (await api.post('/api/v1/mirrors', { target: 'partly/*' })).body;
    const path = `/api/v1/mirrors/${id}`;
    expect((await api.post(`${path}/detach`, {})).body).toMatchObject({ code: 'import-incomplete' });
    await fixture.sync();
    expect((await api.post(`${path}/detach`, { repo: 'partly/one' })).status).toBe(204);
    await fixture.sync({ minutes: 5 });
    expect(await read(path)).toMatchObject({ status: 'ok', repoCount: 1, skipped: [] });
    await api.send('DELETE', path);
    expect(await read('/api/v3/users/partly/repos')).toMatchObject([{ name: 'one', mirror_url: null }]);
  });
});
