import { Cleanup, createRepo, createTestUser, eventually, getStatus, injectFault } from '@crowsnest/testing';
import { UnavailableError } from '@crowsnest/utils';
import { afterAll, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { ContentFixture } from '../testing/content-fixture';

const cleanup = new Cleanup();
let content, admin, mona, hubot, repo;
beforeAll(async () => {
  content = await ContentFixture.open(cleanup);
  admin = await content.startReplica();
  [mona, hubot] = [await createTestUser(admin), await createTestUser(admin)];
});
beforeEach(async () => void (repo = await createRepo(mona)));
afterAll(() => cleanup.run());

const open = (author, where, count = 1) =>
  Promise.all(Array.from({ length: count }, () => author.issues.create({ ...where, title: 'Issue' })));
const stillOpen = async (where, reader = mona) =>
  (await reader.issues.listForRepo({ ...where, per_page: 100, direction: 'asc' })).data.map(({ number }) => number);
const propose = async (body, base) => ({
  ...repo,
  pull_number: (await mona.pulls.create({ ...repo, title: 'Fix', head: 'fix', base, body })).data.number,
});
const fixes = (count) => Array.from({ length: count }, (_, index) => `Fixes #${index + 1}`).join('\n');

describe('a merge', () => {
  it('closes what its body and its commit say they fix, and leaves closed issues as they are', async () => {
    await open(hubot, repo, 5);
    await mona.issues.update({ ...repo, issue_number: 3, state: 'closed', state_reason: 'not_planned' });
    const { html_url } = (await mona.issues.get({ ...repo, issue_number: 2 })).data;
    const pull = await propose(
      `Fixes #1, fixes #1, closes ${html_url}, fixes #3, fixes #6, fixes #99, fixes a/b#1. See #5`,
    );
    await mona.pulls.merge({ ...pull, commit_message: 'Resolves #4' });

    expect(await stillOpen(repo)).toEqual([5]);
    const get = async (issue_number) => (await mona.issues.get({ ...repo, issue_number })).data;
    expect(await get(1)).toMatchObject({ state_reason: 'completed', closed_by: { login: mona.login } });
    expect((await get(3)).state_reason).toBe('not_planned');
    expect((await mona.repos.get(repo)).data.open_issues_count).toBe(1);
  });

  it('closes nothing from another branch, nor does closing a pull request', async () => {
    await open(mona, repo);
    await mona.pulls.merge(await propose('Fixes #1', 'release'));
    await mona.pulls.update({ ...(await propose('Fixes #1')), state: 'closed' });
    expect(await stillOpen(repo)).toEqual([1]);
  });

  it('closes issues elsewhere only if the person who merges could close them', async () => {
    const [triaged, foreign, hidden, archived] = await Promise.all(
      [false, false, true, false].map((isPrivate) => createRepo(hubot, { private: isPrivate })),
    );
    const all = [triaged, foreign, hidden, archived];
    for (const where of all) await open(hubot, where);
    await open(mona, foreign);
    for (const where of [triaged, archived])
      await hubot.repos.addCollaborator({ ...where, username: mona.login, permission: 'triage' });
    await hubot.repos.update({ ...archived, archived: true });

    const body = all.flatMap((where) => [1, 2].map((number) => `Fixes ${where.owner}/${where.repo}#${number}`));
    await mona.pulls.merge(await propose(body.join('\n')));
    expect(await Promise.all(all.map((where) => stillOpen(where, hubot)))).toEqual([[], [1], [1], [1]]);
  });

  it('closes more issues than one transaction holds, and refuses too many', async () => {
    await open(mona, repo, 40);
    const pull = await propose(fixes(201));
    expect(await getStatus(mona.pulls.merge(pull))).toBe(422);
    expect(await stillOpen(repo)).toHaveLength(41);
    await mona.pulls.update({ ...pull, body: fixes(39) });
    await mona.pulls.merge(pull);
    expect(await stillOpen(repo)).toEqual([40]);
  });

  it('is finished by the next replica that starts, which does not close an issue again', async () => {
    await open(mona, repo, 20);
    const pull = await propose(fixes(20));
    const outage = injectFault(content.host.dynamo, 'TransactWriteItems', Infinity, (input, send) => {
      if (input.TransactItems.some(({ Delete }) => Delete?.Key.PK === 'CLOSINGS'))
        throw new UnavailableError('It is down');
      return send(input);
    });
    await mona.pulls.merge(pull);
    await mona.issues.update({ ...repo, issue_number: 1, state: 'open' });
    expect(await stillOpen(repo)).toEqual([1, 16, 17, 18, 19, 20]);

    outage.left = 0;
    await content.startReplica();
    await eventually(async () => expect(await stillOpen(repo)).toEqual([1]));
  });
});
