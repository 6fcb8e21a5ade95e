import { Cleanup, createRepo, createTestUser, getStatus } from '@crowsnest/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { ContentFixture } from '../testing/content-fixture';

const cleanup = new Cleanup();
let mona, triager, repo, issue, comment;
beforeAll(async () => {
  const admin = await ContentFixture.start(cleanup);
  [mona, triager] = [await createTestUser(admin), await createTestUser(admin)];
  repo = await createRepo(mona);
  await mona.repos.addCollaborator({ ...repo, username: triager.login, permission: 'triage' });
  await triager.pulls.create({ ...repo, title: 'Pull', head: 'fix' });
  issue = { ...repo, issue_number: 1 };
  comment = { ...repo, comment_id: (await triager.issues.createComment({ ...issue, body: 'Hello' })).data.id };
});
afterAll(() => cleanup.run());

async function tryEverything({ issues, pulls, reactions }) {
  const line = { ...repo, pull_number: 1, body: 'Why?', commit_id: 'abcd', path: 'a.ts' };
  return [
    await getStatus(issues.createComment({ ...issue, body: 'More' })),
    await getStatus(pulls.createReviewComment(line)),
    await getStatus(issues.updateComment({ ...comment, body: 'Edited' })),
    await getStatus(reactions.createForIssue({ ...issue, content: 'eyes' })),
    await getStatus(reactions.createForIssueComment({ ...comment, content: 'eyes' })),
  ];
}

describe('a locked conversation', () => {
  it('takes comments only from people with write rights, and reactions from nobody, until it is unlocked', async () => {
    expect(await getStatus(triager.issues.lock(issue))).toBe(403);
    await mona.issues.lock(issue);
    expect((await mona.pulls.get({ ...repo, pull_number: 1 })).data).toMatchObject({
      locked: true,
      active_lock_reason: null,
    });
    expect(await tryEverything(triager)).toEqual([403, 403, 403, 403, 403]);
    expect(await getStatus(triager.issues.deleteComment(comment))).toBe(403);
    expect(await tryEverything(mona)).toEqual([201, 201, 200, 403, 403]);

    expect(await getStatus(triager.issues.unlock(issue))).toBe(403);
    await mona.issues.unlock(issue);
    expect(await tryEverything(triager)).toEqual([201, 201, 200, 201, 201]);
  });
});
