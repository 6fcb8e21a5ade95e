import { Cleanup, createOctokit, createRepo, createTestUser, getStatus, withHalfTransaction } from '@crowsnest/testing';
import { afterAll, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { omit } from 'es-toolkit/object';
import { ContentFixture } from '../testing/content-fixture';

const cleanup = new Cleanup();
let content, owner, guest, first, second, firstGuest, secondGuest, repo, issue;
beforeAll(async () => {
  content = await ContentFixture.open(cleanup);
  const replicas = [await content.startReplica(), await content.startReplica()];
  [owner, guest] = [await createTestUser(replicas[0]), await createTestUser(replicas[0])];
  [first, second] = replicas.map((replica) => createOctokit(replica.as(owner.api.token)).rest);
  [firstGuest, secondGuest] = replicas.map((replica) => createOctokit(replica.as(guest.api.token)).rest);
  await guest.users.getAuthenticated();
});
beforeEach(async () => {
  repo = await createRepo(owner);
  issue = { ...repo, issue_number: (await first.issues.create({ ...repo, title: 'Old' })).data.number };
});
afterAll(() => cleanup.run());

/** The second step runs on another replica, while the first one's items with this start of a sort key are late. */
const race = (late, ...steps) => withHalfTransaction(content.host.dynamo, ({ SK }) => SK.startsWith(late), ...steps);

describe('a replica that sees half of a transaction', () => {
  const retitle = () => first.issues.update({ ...issue, title: 'New' });
  const comment = () => second.issues.createComment({ ...issue, body: 'Hello' });

  it('does not undo an edit with a comment', async () => {
    await race('ISSUE#', retitle, comment);
    expect((await first.issues.get(issue)).data).toMatchObject({ title: 'New', comments: 1 });
  });

  it('does not undo the first edit of an item that format 1 wrote', async () => {
    const stored = (await content.items()).find(({ _et, repo_name }) => _et === 'Issue' && repo_name === repo.repo);
    await content.put(omit(stored, ['revision']));
    await race('ISSUE#', retitle, comment);
    expect((await first.issues.get(issue)).data).toMatchObject({ title: 'New', comments: 1 });
  });

  it('does not undo the edit of a comment with a reaction', async () => {
    const target = { ...repo, comment_id: (await comment()).data.id };
    await race(
      'ISSUECOMMENT#',
      () => first.issues.updateComment({ ...target, body: 'Edited' }),
      () => second.reactions.createForIssueComment({ ...target, content: '+1' }),
    );
    expect((await first.issues.getComment(target)).data).toMatchObject({ body: 'Edited', reactions: { '+1': 1 } });
  });

  it('gives no number twice', async () => {
    const create = (client) => async () => (await client.issues.create({ ...repo, title: 'Next' })).data.number;
    expect(await race('COUNTER#', create(first), create(second))).toEqual([2, 3]);
  });

  it('loses no label', async () => {
    const create = (client, name) => () => client.issues.createLabel({ ...repo, name });
    await race('LABELS', create(first, 'bug'), create(second, 'docs'));
    expect((await first.issues.listLabelsForRepo(repo)).data.map(({ name }) => name)).toEqual(['bug', 'docs']);
  });

  it('counts a star, and its removal, once', async () => {
    const counts = [];
    for (const action of ['starRepoForAuthenticatedUser', 'unstarRepoForAuthenticatedUser']) {
      await race(
        'STAR#',
        () => first.activity[action](repo),
        () => second.activity[action](repo),
      );
      counts.push((await first.repos.get(repo)).data.stargazers_count);
    }
    expect(counts).toEqual([1, 0]);
  });

  it.each([
    ['a new repository', (name) => first.repos.createForAuthenticatedUser({ name })],
    ['a renamed repository', (name) => first.repos.update({ ...repo, name })],
  ])('does not take the name of %s', async (_, takeName) => {
    const name = `${repo.repo}-wanted`;
    const create = () => getStatus(second.repos.createForAuthenticatedUser({ name }));
    expect((await race('REPO#', () => takeName(name), create))[1]).toBe(422);
  });

  it('makes no second fork', async () => {
    const fork = (client, name) => async () => (await client.repos.createFork({ ...repo, name })).data.id;
    const ids = await race(
      `REPO#${guest.login.toLowerCase()}#`,
      fork(firstGuest, `${repo.repo}-a`),
      fork(secondGuest, `${repo.repo}-b`),
    );
    expect(ids[1]).toBe(ids[0]);
    expect((await first.repos.get(repo)).data.forks_count).toBe(1);
  });

  it('stops counting a fork that is deleted while its link is late', async () => {
    await race(
      'FORK#',
      () => firstGuest.repos.createFork(repo),
      () => secondGuest.repos.delete({ ...repo, owner: guest.login }),
    );
    expect((await first.repos.get(repo)).data.forks_count).toBe(0);
  });
});
