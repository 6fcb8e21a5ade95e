import { Cleanup, createOrganization, createRepo, createTestUser } from '@crowsnest/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { ContentFixture } from '../testing/content-fixture';

const cleanup = new Cleanup();
let mona, hubot, names;

// Every list has some items that its filter, a deletion or the caller's rights leave out.
beforeAll(async () => {
  const admin = await ContentFixture.start(cleanup);
  const people = await Promise.all([1, 2, 3, 4, 5].map(() => createTestUser(admin)));
  [mona, hubot] = people;
  const [repo, org] = [await createRepo(mona), await createOrganization(admin, mona)];
  names = { ...repo, org, hubot: hubot.login };
  for (const [index, person] of people.entries()) {
    const issue = { ...repo, issue_number: index + 1 };
    const isOdd = index % 2 === 1;
    await mona.issues.create({ ...repo, title: 'Issue', labels: isOdd ? [] : ['bug'] });
    for (const issue_number of [1, index + 1])
      await person.issues.createComment({ ...issue, issue_number, body: 'Hi' });
    await person.reactions.createForIssue({ ...repo, issue_number: 1, content: isOdd ? 'eyes' : '+1' });
    await person.activity.starRepoForAuthenticatedUser(repo);
    await mona.repos.createInOrg({ org, name: `app-${index}`, private: isOdd });
    await mona.activity.starRepoForAuthenticatedUser({ owner: org, repo: `app-${index}` });
    if (index === 0) continue;
    await person.repos.createFork(repo);
    if (index > 1) await mona.orgs.setMembershipForUser({ org, username: person.login });
  }
  await people[4].repos.update({ ...repo, owner: people[4].login, private: true });
  await mona.repos.addCollaborator({ owner: org, repo: 'app-1', username: people[2].login });
  await mona.request('DELETE /repos/{owner}/{repo}/issues/2', repo);
  await mona.repos.delete({ owner: org, repo: 'app-4' });
  names.member = people[2].login;
});
afterAll(() => cleanup.run());

const getLink = ({ headers }, relation) => new RegExp(`<([^>]+)>; rel="${relation}"`).exec(headers.link ?? '')?.[1];
const ids = ({ data }) => data.map(({ id }) => id);
const R = '/repos/{owner}/{repo}';

describe('the links of a list', () => {
  it.each([
    [`${R}/issues`, 'hubot', 4],
    [`${R}/issues?labels=bug`, 'hubot', 3],
    [`${R}/issues?sort=comments`, 'hubot', 4],
    [`${R}/issues?sort=updated&since=2000-01-01`, 'hubot', 4],
    [`${R}/issues/1/comments?since=2000-01-01`, 'hubot', 6],
    [`${R}/issues/comments`, 'hubot', 9],
    [`${R}/issues/comments?since=2000-01-01`, 'hubot', 9],
    [`${R}/issues/comments?since=2000-01-01&sort=updated&direction=desc`, 'hubot', 9],
    [`${R}/issues/1/reactions?content=%2B1`, 'hubot', 3],
    [`${R}/stargazers`, 'hubot', 5],
    [`${R}/forks`, 'hubot', 3],
    [`${R}/forks?sort=stargazers`, 'hubot', 3],
    ['/orgs/{org}/repos', 'hubot', 2],
    ['/orgs/{org}/repos', 'mona', 4],
    ['/orgs/{org}/repos?type=private', 'mona', 2],
    ['/orgs/{org}/members?role=member', 'hubot', 3],
    ['/user/repos', 'mona', 5],
    ['/user/repos?sort=updated', 'mona', 5],
    ['/users/{member}/repos?type=all', 'mona', 5],
    ['/users/{owner}/starred', 'hubot', 3],
  ])('%s, for %s, count %d items and lead back through them all', async (path, caller, total) => {
    const client = { mona, hubot }[caller];
    const url = path.replace(/\{(\w+)\}/g, (_, name) => names[name]) + (path.includes('?') ? '&' : '?');
    const get = (target) => client.request(`GET ${target}`);
    const all = ids(await get(`${url}per_page=100`));
    expect(all).toHaveLength(total);
    expect(getLink(await get(`${url}per_page=1`), 'last')).toMatch(new RegExp(`page=${total}$`));

    const size = Math.min(2, total - 1);
    const backwards = [];
    for (let link = getLink(await get(`${url}per_page=${size}`), 'last'); link;) {
      const page = await get(link);
      backwards.unshift(...ids(page));
      link = getLink(page, 'prev');
    }
    expect(backwards).toEqual(all);
  });

  it('neither repeat nor skip an item on the way back when the list grows', async () => {
    const repo = await createRepo(mona);
    const create = () => mona.issues.create({ ...repo, title: 'Issue' });
    for (let count = 0; count < 5; count++) await create();
    const numbers = [];
    let link = getLink(await mona.issues.listForRepo({ ...repo, per_page: 2 }), 'last');
    while (link) {
      const page = await mona.request(`GET ${link}`);
      if (numbers.length === 0) await create();
      numbers.unshift(...page.data.map(({ number }) => number));
      link = getLink(page, 'prev');
    }
    expect(numbers).toEqual([6, 5, 4, 3, 2, 1]);
  });
});
