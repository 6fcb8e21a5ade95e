import { Cleanup, createRepo, createTestUser, eventually, getStatus, injectFault } from '@crowsnest/testing';
import { afterEach, describe, expect, it } from 'vitest';
import { ContentFixture } from '../testing/content-fixture';

const cleanup = new Cleanup();
afterEach(() => cleanup.run());

const times = (count, make) => Promise.all(Array.from({ length: count }, (_, index) => make(index + 1)));

describe('a deleted repository', () => {
  it('is hidden at once, and replicas that start after a crash remove all of it and nothing else', async () => {
    const content = await ContentFixture.open(cleanup);
    const crashing = new Cleanup();
    cleanup.add(() => crashing.run());
    const admin = await content.startReplica(crashing);
    const [mona, ...people] = await times(31, () => createTestUser(admin));
    const [repo, kept] = [await createRepo(mona, { name: 'app' }), await createRepo(mona, { name: 'app-2' })];
    const scope = `${mona.login.toLowerCase()}#app`;
    for (const [name, count] of [
      [repo, 60],
      [kept, 2],
    ]) {
      await times(count, (number) => mona.issues.createMilestone({ ...name, title: `v${number}` }));
      await times(count, () => mona.issues.create({ ...name, title: 'Issue', labels: ['bug'], milestone: 1 }));
      await times(count, () => mona.pulls.create({ ...name, title: 'Pull', head: 'fix' }));
      await times(count, async (number) => {
        const { id } = (await mona.issues.createComment({ ...name, issue_number: 2 * number, body: 'Hello' })).data;
        await mona.reactions.createForIssueComment({ ...name, comment_id: id, content: '+1' });
      });
      await mona.pulls.createReviewComment({
        ...name,
        pull_number: 2 * count,
        body: 'Why?',
        commit_id: 'abc123',
        path: 'a.ts',
      });
      await mona.request('DELETE /repos/{owner}/{repo}/pulls/{number}', { ...name, number: 2 * count });
      await mona.repos.addCollaborator({ ...name, username: people[0].login });
      await Promise.all(people.map((person) => person.activity.starRepoForAuthenticatedUser(name)));
    }
    await Promise.all(people.map((person) => person.repos.createFork(repo)));
    const itemsOf = async (wanted) =>
      (await content.items()).filter((item) => item.scope === wanted || item.parent === wanted);
    const keptBefore = await itemsOf(`${scope}-2`);

    // The store goes down after the deletion and two steps of the clean-up.
    let commits = 0;
    const outage = injectFault(content.host.dynamo, 'TransactWriteItems', Infinity, (input, send) =>
      ++commits > 3 ? Promise.reject(new Error('down')) : send(input),
    );
    await mona.repos.delete(repo);
    expect(await getStatus(mona.issues.get({ ...repo, issue_number: 1 }))).toBe(404);
    await eventually(() => expect(commits).toBeGreaterThan(3));
    await crashing.run();
    outage.left = 0;
    expect((await itemsOf(scope)).length).toBeGreaterThan(300);

    await Promise.all([content.startReplica(), content.startReplica()]);
    await eventually(async () => expect((await itemsOf(scope)).map((item) => item._et)).toEqual(['RepoName']));
    expect(await itemsOf(`${scope}-2`)).toEqual(keptBefore);
    expect((await content.items()).filter((item) => item._et === 'Repository')).toHaveLength(31);
  });
});
