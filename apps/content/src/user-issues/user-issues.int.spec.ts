import { DeleteCommand } from '@aws-sdk/lib-dynamodb';
import { SummaryBackfill } from '@crowsnest/entities';
import { Cleanup, createOctokit, createOrganization, createRepo, createTestUser } from '@crowsnest/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { omit } from 'es-toolkit/object';
import { ContentFixture } from '../testing/content-fixture';

const cleanup = new Cleanup();
let content, mona, hubot, org, own, foreign;

beforeAll(async () => {
  content = await ContentFixture.open(cleanup);
  const admin = await content.startReplica();
  [mona, hubot] = [await createTestUser(admin, 'Mona'), await createTestUser(admin, 'hubot')];
  org = await createOrganization(admin, hubot);
  await hubot.orgs.setMembershipForUser({ org, username: mona.login });
  await hubot.repos.createInOrg({ org, name: 'app', private: true });
  [own, foreign] = [await createRepo(mona), await createRepo(hubot)];
  const [ofOrg, left] = [{ owner: org, repo: 'app' }, await createRepo(hubot, { private: true })];
  await hubot.repos.addCollaborator({ ...left, username: mona.login });

  const assignees = [mona.login];
  await mona.issues.create({ ...own, title: 'own', assignees, labels: ['bug'] });
  await hubot.issues.create({ ...own, title: 'visitor' });
  await hubot.issues.create({ ...ofOrg, title: 'org', assignees, labels: ['Bug'] });
  await hubot.issues.create({ ...ofOrg, title: 'colleague', body: `Not \`@${mona.login}\`` });
  await hubot.issues.create({ ...foreign, title: 'asked', assignees });
  await hubot.issues.create({ ...foreign, title: 'named', body: `Ask @${mona.login.toUpperCase()}` });
  await hubot.pulls.create({ ...foreign, title: 'pinged', head: 'fix' });
  await hubot.issues.create({ ...foreign, title: 'answered' });
  await hubot.issues.create({ ...foreign, title: 'unrelated' });
  await mona.issues.create({ ...foreign, title: 'closed' });
  await mona.issues.update({ ...foreign, issue_number: 6, state: 'closed' });
  await mona.issues.createComment({ ...foreign, issue_number: 4, body: 'Same here' });
  await hubot.issues.createComment({ ...foreign, issue_number: 3, body: `cc @${mona.login}` });
  await mona.issues.create({ ...left, title: 'secret', assignees, body: `@${mona.login}` });
  await hubot.repos.removeCollaborator({ ...left, username: mona.login });
  // So many logins that they do not fit in one transaction.
  for (const issue_number of [1, 2, 5]) {
    const body = Array.from({ length: 40 }, (_, index) => `@user-${issue_number}-${index}`).join(' ');
    await hubot.issues.createComment({ ...foreign, issue_number, body });
  }
});
afterAll(() => cleanup.run());

const titles = async (client, path, query) =>
  (await client.paginate(`GET ${path}`, { org, per_page: 2, ...query })).map(({ title }) => title).join(' ');

const CASES = [
  ['/issues', {}, 'asked org own'],
  ['/issues', { direction: 'asc', labels: 'bug' }, 'own org'],
  ['/issues', { filter: 'created', state: 'all' }, 'closed own'],
  ['/issues', { filter: 'mentioned' }, 'pinged named'],
  ['/issues', { filter: 'subscribed', sort: 'updated' }, 'named asked pinged answered org own'],
  ['/issues', { filter: 'all' }, 'answered pinged named asked colleague org visitor own'],
  ['/issues', { filter: 'all', since: '2999-01-01' }, ''],
  ['/user/issues', {}, 'own'],
  ['/user/issues', { filter: 'repos' }, 'visitor own'],
  ['/orgs/{org}/issues', {}, 'org'],
  ['/orgs/{org}/issues', { filter: 'all' }, 'colleague org'],
];

describe('the lists across repositories', () => {
  it.each(CASES)('%s with %j has %j', async (path, query, expected) => {
    expect(await titles(mona, path, query)).toBe(expected);
  });

  it('count only what the caller may read', async () => {
    expect((await mona.issues.list({ per_page: 1 })).headers.link).toContain('page=3>; rel="last"');
  });

  it('have what format 1 stored, without summaries', async () => {
    const items = await content.items();
    const derived = items.filter(({ _et }) => _et === 'SummaryBlock' || _et === 'Participant');
    for (const { PK, SK } of [...derived, SummaryBackfill.getKey({})])
      await content.host.dynamo.documentClient.send(
        new DeleteCommand({ TableName: content.tableName, Key: { PK, SK } }),
      );
    for (const item of items) if (item._et === 'Repository') await content.put(omit(item, ['summaries']));
    // A write may come before the backfill.
    await hubot.reactions.createForIssue({ ...foreign, issue_number: 3, content: '+1' });

    const upgraded = createOctokit((await content.startReplica()).as(mona.api.token));
    for (const [path, query, expected] of CASES) expect(await titles(upgraded, path, query)).toBe(expected);
    const participants = (all) =>
      all
        .filter(({ _et }) => _et === 'Participant')
        .map(({ PK, SK }) => PK + SK)
        .sort();
    expect(participants(await content.items())).toEqual(participants(items));
  });
});

describe('the filter `mentioned`', () => {
  it('follows the edits of bodies and comments', async () => {
    const repo = await createRepo(hubot);
    const issue = { ...repo, issue_number: 1 };
    const isFound = async () => (await hubot.issues.listForRepo({ ...repo, mentioned: 'Octocat' })).data.length === 1;
    const comment = async () => ({
      ...repo,
      comment_id: (await hubot.issues.createComment({ ...issue, body: '@octocat' })).data.id,
    });
    await hubot.issues.create({ ...repo, title: 'Issue', body: 'Hello @octocat' });
    expect(await isFound()).toBe(true);
    await hubot.issues.update({ ...issue, body: 'Hello @octocats' });
    expect(await isFound()).toBe(false);

    const [first, second] = [await comment(), await comment()];
    await hubot.issues.deleteComment(first);
    expect(await isFound()).toBe(true);
    await hubot.issues.updateComment({ ...second, body: 'Never mind' });
    expect(await isFound()).toBe(false);
  });
});
