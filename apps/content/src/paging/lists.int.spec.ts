import { Cleanup, createOrganization, createRepo, createTestUser, getStatus } from '@crowsnest/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { ContentFixture } from '../testing/content-fixture';

const cleanup = new Cleanup();
let admin, mona, hubot, repo;

/** Paged two at a time, by Octokit. */
const all = async (method, parameters, name) =>
  (await mona.paginate(method, { ...parameters, per_page: 2 })).map((item) => item[name]);
const parseLinks = ({ link = '' }) =>
  Object.fromEntries(
    [...link.matchAll(/page=(\d+)>; rel="(\w+)"/g)].map(([, page, relation]) => [relation, Number(page)]),
  );

// Odd numbers are issues and even ones pull requests; 3 and 4 are closed; the order of updates is 1 7 3 4 6 2 5.
beforeAll(async () => {
  admin = await ContentFixture.start(cleanup);
  [mona, hubot] = [await createTestUser(admin, 'Mona'), await createTestUser(admin, 'hubot')];
  repo = await createRepo(mona);
  for (const number of [1, 2, 3, 4, 5, 6, 7]) {
    const author = number > 5 ? hubot : mona;
    const labels = number === 1 ? ['bug', 'ui'] : ['bug'];
    if (number % 2) await author.issues.create({ ...repo, title: 'Issue', labels });
    else
      await author.pulls.create({
        ...repo,
        title: 'Pull',
        head: `${author.login}:fix-${number}`,
        base: number === 2 ? 'next' : 'main',
      });
  }
  await mona.issues.update({ ...repo, issue_number: 3, state: 'closed', assignees: [hubot.login] });
  await mona.pulls.merge({ ...repo, pull_number: 4 });
  for (const issue_number of [6, 2, 2, 5, 5, 5])
    await mona.issues.createComment({ ...repo, issue_number, body: `on ${issue_number}` });
});
afterAll(() => cleanup.run());

describe('the list of issues', () => {
  it.each([
    [{}, [7, 6, 5, 2, 1]],
    [{ direction: 'asc' }, [1, 2, 5, 6, 7]],
    [{ state: 'closed' }, [4, 3]],
    [{ state: 'closed', direction: 'asc' }, [3, 4]],
    [{ state: 'all' }, [7, 6, 5, 4, 3, 2, 1]],
    [{ sort: 'updated' }, [5, 2, 6, 7, 1]],
    [{ sort: 'updated', state: 'all', direction: 'asc' }, [1, 7, 3, 4, 6, 2, 5]],
    [{ sort: 'comments' }, [5, 2, 6, 7, 1]],
    [{ sort: 'comments', direction: 'asc' }, [1, 7, 6, 2, 5]],
    [{ labels: 'BUG', state: 'all' }, [5, 3, 1]],
    [{ labels: 'bug, ui' }, [1]],
    [{ labels: 'unknown' }, []],
    [{ assignee: '*', state: 'all' }, [3]],
    [{ assignee: 'none', state: 'closed' }, [4]],
    [{ since: '2000-01-01T00:00:00+01:00', sort: 'updated' }, [5, 2, 6, 7, 1]],
    [{ since: '2999-01-01', sort: 'updated' }, []],
    [{ since: '2999-01-01' }, []],
  ])('with %j is %j', async (query, numbers) => {
    expect(await all(mona.issues.listForRepo, { ...repo, ...query }, 'number')).toEqual(numbers);
  });

  it('filters by people in any letter case', async () => {
    expect(await all(mona.issues.listForRepo, { ...repo, creator: hubot.login.toUpperCase() }, 'number')).toEqual([
      7, 6,
    ]);
    expect(
      await all(mona.issues.listForRepo, { ...repo, assignee: hubot.login.toUpperCase(), state: 'all' }, 'number'),
    ).toEqual([3]);
  });
});

describe('the list of pull requests', () => {
  it.each([
    [{}, [6, 2]],
    [{ state: 'closed' }, [4]],
    [{ state: 'all', direction: 'asc' }, [2, 4, 6]],
    [{ state: 'all', sort: 'updated' }, [4, 6, 2]],
    [{ state: 'all', sort: 'popularity', direction: 'desc' }, [2, 6, 4]],
    [{ base: 'next' }, [2]],
  ])('with %j is %j', async (query, numbers) => {
    expect(await all(mona.pulls.list, { ...repo, ...query }, 'number')).toEqual(numbers);
  });

  it('filters by head', async () => {
    const numbersFor = (head) => all(mona.pulls.list, { ...repo, head }, 'number');
    expect([
      await numbersFor(`${hubot.login}:fix-6`),
      await numbersFor(`${mona.login}:fix-6`),
      await numbersFor(`${mona.login}:fix-2`),
    ]).toEqual([[6], [], [2]]);
  });
});

describe('comments', () => {
  it('come by rising id, or by update', async () => {
    const ids = await all(mona.issues.listCommentsForRepo, repo, 'id');
    expect([ids.length, ids]).toEqual([6, [...ids].sort()]);
    expect(await all(mona.issues.listComments, { ...repo, issue_number: 5 }, 'id')).toEqual(ids.slice(3));
    expect(await all(mona.issues.listComments, { ...repo, issue_number: 5, since: '2999-01-01' }, 'id')).toEqual([]);

    await mona.issues.updateComment({ ...repo, comment_id: ids[0], body: 'edited' });
    const byUpdate = await all(mona.issues.listCommentsForRepo, { ...repo, sort: 'updated', direction: 'desc' }, 'id');
    expect(byUpdate).toEqual([ids[0], ...ids.slice(1).reverse()]);
  });
});

describe('repositories, forks and stars', () => {
  it('are sorted and filtered as requested', async () => {
    const [me, friend] = [await createTestUser(admin, 'a'), await createTestUser(admin, 'c')];
    const org = await createOrganization(admin, me);
    const shared = await createRepo(friend, { name: 'shared', private: true });
    await friend.repos.addCollaborator({ ...shared, username: me.login });
    for (const name of ['beta', 'Alpha']) await createRepo(me, { name });
    for (const name of ['one', 'two', 'three']) await me.repos.createInOrg({ org, name });
    await me.repos.createFork({ ...repo, name: 'copy' });
    await me.repos.update({ owner: me.login, repo: 'beta', description: 'Latest' });

    const names = async (method, query) =>
      (await me.paginate(method, { ...query, per_page: 2 })).map(({ name }) => name).join(' ');
    const { listForAuthenticatedUser: mine, listForUser, listForOrg } = me.repos;
    expect(await names(mine)).toBe('Alpha beta copy shared one three two');
    expect(await names(mine, { sort: 'created' })).toBe('copy three two one Alpha beta shared');
    expect(await names(mine, { sort: 'updated', type: 'owner' })).toBe('beta copy Alpha');
    expect(await names(mine, { affiliation: 'collaborator' })).toBe('shared');
    expect(await names(mine, { visibility: 'private' })).toBe('shared');
    expect(await names(listForUser, { username: me.login, direction: 'desc' })).toBe('copy beta Alpha');
    expect(await names(listForUser, { username: me.login, type: 'member' })).toBe('shared one three two');
    expect(await names(listForOrg, { org })).toBe('three two one');
    expect(await names(listForOrg, { org, type: 'forks' })).toBe('');

    for (const person of [hubot, friend]) await person.repos.createFork(repo);
    for (const name of ['copy', 'beta', 'Alpha'])
      await mona.activity.starRepoForAuthenticatedUser({ owner: me.login, repo: name });
    const forkers = async (sort) =>
      (await all(mona.repos.listForks, { ...repo, sort }, 'owner')).map(({ login }) => login);
    expect(await forkers('newest')).toEqual([friend.login, hubot.login, me.login]);
    expect(await forkers('oldest')).toEqual([me.login, hubot.login, friend.login]);
    expect(await forkers('stargazers')).toEqual([me.login, friend.login, hubot.login]);
    expect(await all(mona.activity.listReposStarredByAuthenticatedUser, {}, 'name')).toEqual(['Alpha', 'beta', 'copy']);
    expect(await all(mona.activity.listReposStarredByAuthenticatedUser, { sort: 'updated' }, 'name')).toEqual([
      'beta',
      'copy',
      'Alpha',
    ]);
  });
});

describe('paging', () => {
  const page = (query) => mona.issues.listForRepo({ ...repo, state: 'all', per_page: 3, ...query });

  it('has the links that GitHub has, and takes a bare page number', async () => {
    const pages = await Promise.all([1, 2, 3, 4].map((number) => page({ page: number })));
    expect(pages.map(({ data }) => data.map(({ number }) => number))).toEqual([[7, 6, 5], [4, 3, 2], [1], []]);
    expect(pages.slice(0, 3).map(({ headers }) => parseLinks(headers))).toEqual([
      { next: 2, last: 3 },
      { prev: 1, next: 3, last: 3, first: 1 },
      { prev: 2, first: 1 },
    ]);
    for (const per_page of [7, 1_000, 'many']) expect((await page({ per_page })).headers.link).toBeUndefined();
  });

  it('neither repeats nor skips when the list grows, nor when a client counts pages beside the cursor', async () => {
    const own = await createRepo(mona);
    const create = () => mona.issues.create({ ...own, title: 'Issue' });
    for (let count = 0; count < 5; count++) await create();
    const next = /<([^>]+)>; rel="next"/.exec((await mona.issues.listForRepo({ ...own, per_page: 2 })).headers.link)[1];
    const numbersAt = async (url) => (await mona.request(`GET ${url}`)).data.map(({ number }) => number);
    expect(await numbersAt(next.replace(/page=2$/, 'page=3'))).toEqual([1]);
    await create();
    expect(await numbersAt(next)).toEqual([3, 2]);
  });

  it('answers 304 until the answer changes', async () => {
    const own = await createRepo(mona);
    for (const [index, read] of [mona.repos.get, mona.issues.listForRepo].entries()) {
      const headers = { 'if-none-match': (await read(own)).headers.etag };
      expect(await getStatus(read({ ...own, headers }))).toBe(304);
      await mona.issues.create({ ...own, title: `Issue ${index}` });
      expect(await getStatus(read({ ...own, headers }))).toBe(200);
    }
  });
});

describe('a label with a comma', () => {
  it('can be filtered by, even if its parts are labels too', async () => {
    const own = await createRepo(mona);
    const find = async (filter) =>
      (await mona.issues.listForRepo({ ...own, ...filter })).data.map(({ title }) => title);
    await mona.issues.create({ ...own, title: 'Whole', labels: ['bug, urgent'] });
    expect(await find({ labels: 'bug, urgent' })).toEqual(['Whole']);
    await mona.issues.create({ ...own, title: 'Parts', labels: ['bug', 'urgent'] });
    expect([await find({ labels: 'bug, urgent' }), await find({ label: 'bug, urgent' })]).toEqual([
      ['Parts'],
      ['Whole'],
    ]);
  });
});
