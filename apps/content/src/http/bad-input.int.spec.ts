import { MEGABYTE } from '@crowsnest/contracts';
import { Cleanup, createRepo, createTestUser } from '@crowsnest/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { ContentFixture } from '../testing/content-fixture';

const cleanup = new Cleanup();
let admin, mona, repo;
beforeAll(async () => {
  admin = await ContentFixture.start(cleanup);
  mona = await createTestUser(admin);
  repo = await createRepo(mona, { name: 'app' });
  await mona.issues.create({ ...repo, title: 'Issue' });
  await mona.pulls.create({ ...repo, title: 'Pull', head: 'fix' });
  await mona.issues.createLabel({ ...repo, name: 'bug' });
});
afterAll(() => cleanup.run());

function send(request, body, api = mona.api) {
  const [method, path] = request.split(' ');
  return api.send(method, `/api/v3${path.replace(/^R/, `/repos/${repo.owner}/app`)}`, body);
}

const snapshot = () =>
  Promise.all(
    ['R', 'R/issues?state=all', 'R/labels', '/user/repos'].map(async (path) => (await send(`GET ${path}`)).body),
  );

describe('a refused write changes nothing', () => {
  it.each([
    ['POST R/issues', {}, 'Issue', 'title', 'missing_field'],
    ['POST R/issues', { title: ' \n' }, 'Issue', 'title', 'missing_field'],
    ['POST R/issues', { title: '😀'.repeat(256) }, 'Issue', 'title', 'invalid'],
    ['POST R/issues', { title: 'x', body: '€'.repeat(87_382) }, 'Issue', 'body', 'invalid'],
    ['POST R/issues', { title: 'x', labels: ['fresh'], assignees: ['no#body'] }, 'Issue', 'assignees', 'invalid'],
    ['POST R/issues', { title: 'x', labels: ['x'.repeat(51)] }, 'Issue', 'labels', 'invalid'],
    ['POST R/issues', { title: 'x', milestone: 1 }, 'Issue', 'milestone', 'invalid'],
    ['POST R/issues', { title: 'x', milestone: 'v1' }, 'Issue', 'milestone', 'invalid'],
    ['POST R/milestones', { title: ' ' }, 'Milestone', 'title', 'missing_field'],
    ['POST R/milestones', { title: 'v1', due_on: 'Friday' }, 'Milestone', 'due_on', 'invalid'],
    ['PUT R/issues/1/lock', { lock_reason: 'boring' }, 'Issue', 'lock_reason', 'invalid'],
    ['PUT R/topics', { names: ['two words'] }, 'Repository', 'names', 'invalid'],
    [
      'PUT R/topics',
      { names: Array.from({ length: 21 }, (_, index) => `t${index}`) },
      'Repository',
      'names',
      'invalid',
    ],
    ['PATCH R/issues/1', { title: 'New', state: 'merged' }, 'Issue', 'state', 'invalid'],
    ['POST R/pulls', { title: 'x' }, 'PullRequest', 'head', 'missing_field'],
    ['POST R/pulls', { title: 'x', head: 'no body' }, 'PullRequest', 'head', 'invalid'],
    ['POST R/pulls', { title: 'x', head: 'nobody:fix' }, 'PullRequest', 'head', 'invalid'],
    ['POST R/pulls', { title: 'x', head: 'main' }, 'PullRequest', 'base', 'custom'],
    ['POST R/pulls', { title: 'x', head: 'fix', body: 'x'.repeat(65_537) }, 'PullRequest', 'body', 'invalid'],
    ['PUT R/pulls/2/merge', { merge_commit_sha: 'main' }, 'PullRequest', 'merge_commit_sha', 'invalid'],
    ['POST R/issues/1/comments', { body: '' }, 'IssueComment', 'body', 'missing_field'],
    [
      'POST R/pulls/2/comments',
      { body: 'x', commit_id: 'abc123' },
      'PullRequestReviewComment',
      'path',
      'missing_field',
    ],
    ['POST R/issues/1/reactions', { content: 'shrug' }, 'Reaction', 'content', 'invalid'],
    ['POST R/labels', { name: '..' }, 'Label', 'name', 'invalid'],
    [
      'POST R/pulls/2/comments',
      { body: 'x', commit_id: '', path: 'a', line: 1, start_line: 9 },
      'PullRequestReviewComment',
      'start_line',
      'invalid',
    ],
    ['POST R/labels', { name: 'BUG' }, 'Label', 'name', 'already_exists'],
    ['POST /user/repos', { name: '..' }, 'Repository', 'name', 'invalid'],
    ['POST /user/repos', { name: 'x'.repeat(101) }, 'Repository', 'name', 'invalid'],
    ['POST /user/repos', { name: 'App.git' }, 'Repository', 'name', 'custom'],
    ['PATCH R', { name: 'new', homepage: 'javascript:alert(1)' }, 'Repository', 'homepage', 'invalid'],
    ['POST R/transfer', { new_owner: 'nobody' }, 'Repository', 'new_owner', 'invalid'],
    ['PATCH /user', { email: 'mona' }, 'User', 'email', 'invalid'],
    ['GET R/issues?state=merged', undefined, 'Issue', 'state', 'invalid'],
    ['GET R/issues?since=yesterday', undefined, 'Issue', 'since', 'invalid'],
    ['GET R/issues?milestone=soon', undefined, 'Issue', 'milestone', 'invalid'],
    ['GET R/issues?after=rubbish', undefined, 'List', 'after', 'invalid'],
  ])('%s names the field (%#)', async (request, body, resource, field, code) => {
    const before = await snapshot();
    expect((await send(request, body)).body).toEqual({
      message: 'Validation Failed',
      errors: [{ resource, field, code, message: expect.stringContaining(field) }],
      documentation_url: `${admin.url}/docs`,
      status: '422',
    });
    expect(await snapshot()).toEqual(before);
  });

  it.each([
    ['POST R/issues', '{"title":', 400, 'Problems parsing JSON'],
    ['POST R/issues', '"title"', 400, 'Body should be a JSON object'],
    ['POST R/issues', ' '.repeat(5 * MEGABYTE + 1), 413, 'limit of 5 MB'],
    ['POST R/issues/99/comments', { body: 'x' }, 404, 'Not Found'],
    ['POST R/issues/comments/1/reactions', { content: '+1' }, 404, 'Not Found'],
    ['GET R/pulls/1', undefined, 404, 'Not Found'],
    ['GET R/issues/1.0', undefined, 404, 'Not Found'],
    ['GET R/issues/99999999999999999999', undefined, 404, 'Not Found'],
    ['GET R%23000001/issues', undefined, 404, 'Not Found'],
    ['GET /users/a%23b', undefined, 404, 'Not Found'],
    ['GET R/git/refs', undefined, 404, 'Nothing answers'],
  ])("%s gets GitHub's error body (%#)", async (request, body, status, message) => {
    expect(await send(request, body)).toMatchObject({
      status,
      body: { status: String(status), message: expect.stringContaining(message) },
    });
  });

  it('and uses no number', async () => {
    const own = await createRepo(mona);
    await expect(mona.issues.create({ ...own, title: 'x', assignees: ['nobody'] })).rejects.toThrow(
      'Validation Failed',
    );
    expect((await mona.issues.create({ ...own, title: 'x' })).data.number).toBe(1);
  });
});

describe('input as scripts send it', () => {
  it('works: text for flags, numbers for text, a bare list, and no body at all', async () => {
    const created = await send('POST /user/repos', '\ufeff{"name":"typed","private":"true","auto_init":true}');
    const path = `/repos/${created.body.full_name}`;
    expect(created.body.private).toBe(true);
    expect((await send(`POST ${path}/issues`, { title: 404, assignee: '', labels: null })).body.title).toBe('404');
    expect((await send(`POST ${path}/issues/1/labels`, ['bug'])).body).toMatchObject([{ name: 'bug' }]);
    expect((await send(`POST ${path}/issues/1/reactions`, { content: 1 })).body.content).toBe('+1');
    expect((await send(`GET ${path}/issues/1/reactions?content=+1`)).body).toHaveLength(1);
    expect(
      (
        await send('POST R/pulls/2/comments', {
          body: 'x',
          commit_id: '',
          path: 'a',
          start_line: null,
          in_reply_to: null,
        })
      ).status,
    ).toBe(201);
    expect((await send(`PUT ${path}/collaborators/admin`)).status).toBe(204);
  });
});
