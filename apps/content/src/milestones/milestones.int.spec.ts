import { Cleanup, createOctokit, createRepo, createTestUser, getStatus, withHalfTransaction } from '@crowsnest/testing';
import { afterAll, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { ContentFixture } from '../testing/content-fixture';

const cleanup = new Cleanup();
let content, mona, monaElsewhere, hubot, repo;
beforeAll(async () => {
  content = await ContentFixture.open(cleanup);
  const [admin, secondReplica] = [await content.startReplica(), await content.startReplica()];
  [mona, hubot] = [await createTestUser(admin), await createTestUser(admin)];
  monaElsewhere = createOctokit(secondReplica.as(mona.api.token));
});
beforeEach(async () => {
  repo = await createRepo(mona);
  for (const title of ['v1', 'v2']) await mona.issues.createMilestone({ ...repo, title });
});
afterAll(() => cleanup.run());

const counts = async () =>
  (await mona.issues.listMilestones(repo)).data.map(({ open_issues, closed_issues }) => [open_issues, closed_issues]);
const numbers = async (milestone) =>
  (await mona.issues.listForRepo({ ...repo, state: 'all', milestone })).data.map(({ number }) => number);
const update = (issue_number, patch) => mona.issues.update({ ...repo, issue_number, ...patch });

describe('a milestone', () => {
  it('counts its issues and pull requests through every change', async () => {
    for (const milestone of [1, 1, 2]) await mona.issues.create({ ...repo, title: 'Issue', milestone });
    await mona.pulls.create({ ...repo, title: 'Pull', head: 'fix' });
    await update(4, { milestone: 1 });
    expect(await counts()).toEqual([
      [3, 0],
      [1, 0],
    ]);

    await update(1, { state: 'closed', milestone: 2 });
    await mona.pulls.merge({ ...repo, pull_number: 4 });
    expect(await counts()).toEqual([
      [1, 1],
      [1, 1],
    ]);
    expect((await mona.pulls.get({ ...repo, pull_number: 4 })).data.milestone.title).toBe('v1');

    await update(2, { milestone: null });
    await update(1, { state: 'open' });
    await mona.request('DELETE /repos/{owner}/{repo}/issues/3', repo);
    expect(await counts()).toEqual([
      [0, 1],
      [1, 0],
    ]);
  });

  it('loses no count to a replica that sees half of a transaction', async () => {
    const create = (client) => () => client.issues.create({ ...repo, title: 'Issue', milestone: 1 });
    for (const late of ['MILESTONE#', 'SUMMARIES#'])
      await withHalfTransaction(
        content.host.dynamo,
        ({ SK }) => SK.startsWith(late),
        create(mona),
        create(monaElsewhere),
      );
    expect([(await counts())[0], await numbers(1)]).toEqual([
      [4, 0],
      [4, 3, 2, 1],
    ]);
  });

  it('filters the list, and leaves its issues when it is deleted', async () => {
    for (const milestone of [1, 2, undefined]) await mona.issues.create({ ...repo, title: 'Issue', milestone });
    const lists = () => Promise.all([1, 2, 9, '*', 'none'].map(numbers));
    expect(await lists()).toEqual([[1], [2], [], [2, 1], [3]]);

    await mona.issues.deleteMilestone({ ...repo, milestone_number: 2 });
    expect((await mona.issues.createMilestone({ ...repo, title: 'v2' })).data.number).toBe(3);
    expect(await lists()).toEqual([[1], [], [], [1], [3, 2]]);
    expect((await update(2, { state: 'closed' })).data.milestone).toBeNull();
    expect(await counts()).toEqual([
      [1, 0],
      [0, 0],
    ]);
  });

  it('has a title of its own, in any letter case', async () => {
    const rename = (title) => getStatus(mona.issues.updateMilestone({ ...repo, milestone_number: 1, title }));
    const create = (title) => getStatus(mona.issues.createMilestone({ ...repo, title }));
    expect([await create('V1'), await rename('v2'), await rename('V1')]).toEqual([422, 422, 200]);
    expect([await rename('v0'), await create('v1')]).toEqual([200, 201]);
  });

  it('is managed with write rights, and set with triage rights', async () => {
    const open = async () => (await hubot.issues.create({ ...repo, title: 'Issue', milestone: 1 })).data.milestone;
    expect(await open()).toBeNull();
    await mona.repos.addCollaborator({ ...repo, username: hubot.login, permission: 'triage' });
    expect(await open()).toMatchObject({ number: 1 });
    expect(await getStatus(hubot.issues.createMilestone({ ...repo, title: 'v3' }))).toBe(403);
    expect(await getStatus(hubot.issues.deleteMilestone({ ...repo, milestone_number: 1 }))).toBe(403);
  });

  it('is listed by due date or by completeness', async () => {
    for (const [title, due_on] of [
      ['late', '2031-01-01'],
      ['soon', '2030-01-01'],
    ])
      await mona.issues.createMilestone({ ...repo, title, due_on });
    await mona.issues.createMilestone({ ...repo, title: 'done', state: 'closed' });
    for (const milestone of [2, 2, 3]) await mona.issues.create({ ...repo, title: 'Issue', milestone });
    for (const number of [1, 3]) await update(number, { state: 'closed' });
    const titles = async (query) =>
      (await mona.paginate(mona.issues.listMilestones, { ...repo, per_page: 3, ...query })).map(({ title }) => title);
    expect(await titles()).toEqual(['soon', 'late', 'v1', 'v2']);
    expect(await titles({ sort: 'completeness', direction: 'desc' })).toEqual(['late', 'v2', 'soon', 'v1']);
    expect(await titles({ state: 'closed' })).toEqual(['done']);
  });
});
