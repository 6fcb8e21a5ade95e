import { Cleanup, createRepo, createTestUser, getStatus } from '@crowsnest/testing';
import { afterAll, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { ContentFixture } from '../testing/content-fixture';

const cleanup = new Cleanup();
let admin, mona, hubot, repo;
beforeAll(async () => void (admin = await ContentFixture.start(cleanup)));
beforeEach(async () => {
  [mona, hubot] = [await createTestUser(admin, 'Mona'), await createTestUser(admin, 'hubot')];
  repo = await createRepo(mona, { name: 'App' });
  await mona.issues.create({ ...repo, title: 'First' });
  await hubot.activity.starRepoForAuthenticatedUser(repo);
});
afterAll(() => cleanup.run());

const listTitles = async (name) => (await mona.issues.listForRepo(name)).data.map(({ title }) => title);
const starred = async () =>
  (await hubot.activity.listReposStarredByAuthenticatedUser()).data.map(({ full_name }) => full_name);

describe('a name', () => {
  it('is found in any letter case, shown as typed, and taken once', async () => {
    expect((await hubot.repos.get({ owner: mona.login.toUpperCase(), repo: 'aPP' })).data.full_name).toBe(
      `${mona.login}/App`,
    );
    const statuses = await Promise.all(
      ['APP', 'twin', 'Twin'].map((name) => getStatus(mona.repos.createForAuthenticatedUser({ name }))),
    );
    expect(statuses.sort()).toEqual([201, 422, 422]);
    expect((await mona.repos.update({ ...repo, name: 'APP' })).data.name).toBe('APP');
    expect(await getStatus(mona.repos.update({ ...repo, name: 'TWIN' }))).toBe(422);
  });

  it('redirects after a rename, until it is taken again', async () => {
    const { id } = (await mona.repos.update({ ...repo, name: 'New' })).data;
    const direct = (method) =>
      fetch(`${admin.url}/api/v3/repos/${mona.login}/App/issues?state=all`, {
        method,
        redirect: 'manual',
        headers: { authorization: `token ${mona.api.token}` },
      });
    const [read, write] = [await direct('GET'), await direct('POST')];
    expect([read.status, write.status, read.headers.get('location')]).toEqual([
      301,
      307,
      `${admin.url}/api/v3/repositories/${id}/issues?state=all`,
    ]);
    await mona.issues.create({ ...repo, title: 'Second' });
    expect([await listTitles(repo), await starred()]).toEqual([['Second', 'First'], [`${mona.login}/New`]]);

    await createRepo(mona, { name: 'App' });
    expect([await listTitles(repo), await listTitles({ ...repo, repo: 'New' })]).toEqual([[], ['Second', 'First']]);
    expect(await getStatus(hubot.activity.checkRepoIsStarredByAuthenticatedUser(repo))).toBe(404);
  });

  it('can be swapped between two repositories', async () => {
    const other = await createRepo(mona, { name: 'other' });
    for (const [from, name] of [
      ['App', 'spare'],
      ['other', 'App'],
      ['spare', 'other'],
    ])
      await mona.repos.update({ ...repo, repo: from, name });
    expect([await listTitles(repo), await listTitles(other)]).toEqual([[], ['First']]);
  });

  it('starts afresh after a deletion', async () => {
    await mona.repos.delete(repo);
    await createRepo(mona, { name: 'App' });
    expect((await mona.issues.create({ ...repo, title: 'Again' })).data.number).toBe(1);
    expect([await listTitles(repo), await starred()]).toEqual([['Again'], []]);
  });
});

describe("many of one owner's repositories", () => {
  it('can be deleted at once', async () => {
    const repos = await Promise.all(Array.from({ length: 300 }, () => createRepo(hubot)));
    await Promise.all(repos.map((name) => hubot.repos.delete(name)));
    expect((await hubot.users.getAuthenticated()).data.public_repos).toBe(0);
  });
});

describe('a transfer', () => {
  it('moves all content, and keeps the former owner as a collaborator', async () => {
    const { data } = await mona.repos.transfer({ ...repo, new_owner: hubot.login, new_name: 'Theirs' });
    expect(data).toMatchObject({ full_name: `${hubot.login}/Theirs`, permissions: { admin: false, push: true } });
    expect([await listTitles(repo), await starred()]).toEqual([['First'], [data.full_name]]);
    const ownedBy = async ({ login }) => (await mona.repos.listForUser({ username: login })).data.length;
    expect([await ownedBy(mona), await ownedBy(hubot)]).toEqual([0, 1]);
  });
});

describe('a fork', () => {
  it('is made once, under a name that is free, and followed through a rename and a transfer', async () => {
    await createRepo(hubot, { name: 'app' });
    const { id, name } = (await hubot.repos.createFork(repo)).data;
    expect(name).toBe('App-1');
    await hubot.repos.update({ owner: hubot.login, repo: name, name: 'mine' });
    expect(await hubot.repos.createFork(repo)).toMatchObject({ status: 202, data: { id, name: 'mine' } });

    const third = await createTestUser(admin);
    await hubot.repos.transfer({ owner: hubot.login, repo: 'mine', new_owner: third.login });
    expect((await third.repos.createFork(repo)).data.id).toBe(id);
    const again = (await hubot.repos.createFork(repo)).data;
    expect(again.parent.forks_count).toBe(2);
    expect(
      await getStatus(hubot.repos.transfer({ owner: hubot.login, repo: again.name, new_owner: third.login })),
    ).toBe(422);
  });
});
