import { GITHUB_API_PATH, GITHUB_ROUTES } from '@crowsnest/contracts';
import {
  Cleanup,
  createOctokit,
  createOrganization,
  createRepo,
  createTestUser,
  getGithubSchemas,
  getStatus,
  operationsCalled,
} from '@crowsnest/testing';
import { afterAll, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { ContentFixture } from './testing/content-fixture';

const cleanup = new Cleanup();
let admin, mona, hubot, repo;
beforeAll(async () => void (admin = await ContentFixture.start(cleanup)));
beforeEach(async () => {
  [mona, hubot] = [await createTestUser(admin, 'Mona'), await createTestUser(admin, 'hubot')];
  repo = await createRepo(mona);
});
afterAll(() => cleanup.run());

const data = async (call) => (await call).data;
const field = async (name, call) => (await data(call)).map((item) => item[name]);

function expectAllOperationsCalled(section) {
  const ids = Object.keys(GITHUB_ROUTES).filter(
    (id) => GITHUB_ROUTES[id].tag === `Content: ${section}` && GITHUB_ROUTES[id].service === 'content',
  );
  expect(ids).not.toHaveLength(0);
  expect(ids.filter((id) => !operationsCalled.has(id))).toEqual([]);
}

describe("GitHub's description", () => {
  it('has each route under the same id, method and path, but the two soft deletes', () => {
    const own = Object.entries(GITHUB_ROUTES).filter(([id, { method, path }]) => {
      return (
        getGithubSchemas(id).getRequest(id) !==
        `${method} ${path.slice(GITHUB_API_PATH.length).replace(/:(\w+)/g, '{$1}')}`
      );
    });
    expect(own.map(([id]) => id)).toEqual(['issues/delete', 'pulls/delete']);
  });

  it('rejects a response that violates the schema', async () => {
    const response = await data(mona.repos.get(repo));
    expect(
      getGithubSchemas('').validateResponse('repos/get', 200, { ...response, owner: null, homepage: 'no uri' }),
    ).not.toEqual([]);
  });
});

describe('Octokit drives every route of', () => {
  it('accounts', async () => {
    const username = hubot.login;
    const profile = {
      name: 'Mona',
      email: 'mona@acme.example',
      bio: 'Hello',
      blog: 'https://acme.example',
      hireable: true,
    };
    await mona.users.updateAuthenticated({ ...profile, blog: 'acme.example', payment_plan_id: 'pro' });
    expect(await data(mona.users.getAuthenticated())).toMatchObject({
      ...profile,
      login: mona.login,
      public_repos: 1,
      payment_plan_id: 'pro',
    });
    const seen = await data(hubot.users.getByUsername({ username: mona.login.toUpperCase() }));
    expect([seen.login, seen.bio, seen.payment_plan_id]).toEqual([mona.login, 'Hello', undefined]);
    expect((await data(mona.users.updateAuthenticated({ bio: '' }))).bio).toBeNull();
    expect((await data(createOctokit(admin).users.getAuthenticated())).site_admin).toBe(true);

    const org = await createOrganization(admin, mona);
    await mona.orgs.update({ org, description: 'We build', payment_plan_id: 'team' });
    expect(await data(mona.orgs.get({ org }))).toMatchObject({
      login: org,
      description: 'We build',
      payment_plan_id: 'team',
    });
    expect(await data(hubot.orgs.get({ org }))).not.toHaveProperty('payment_plan_id');
    expect((await data(hubot.users.getByUsername({ username: org }))).type).toBe('Organization');

    expect(await data(mona.orgs.setMembershipForUser({ org, username }))).toMatchObject({
      role: 'member',
      state: 'active',
    });
    expect(await field('login', mona.orgs.listMembers({ org }))).toEqual([username, mona.login]);
    expect(await field('login', mona.orgs.listMembers({ org, role: 'admin' }))).toEqual([mona.login]);
    expect(await field('login', hubot.orgs.listForAuthenticatedUser())).toEqual([org]);
    expect(await field('login', mona.orgs.listForUser({ username }))).toEqual([org]);
    expect((await data(mona.orgs.getMembershipForAuthenticatedUser({ org }))).role).toBe('admin');
    expect((await data(mona.orgs.getMembershipForUser({ org, username }))).user.login).toBe(username);
    expect(await getStatus(mona.orgs.checkMembershipForUser({ org, username }))).toBe(204);
    await mona.orgs.removeMember({ org, username });
    expect(await getStatus(mona.orgs.checkMembershipForUser({ org, username }))).toBe(404);
    await mona.orgs.setMembershipForUser({ org, username, role: 'admin' });
    await mona.orgs.removeMembershipForUser({ org, username: mona.login });
    expect(await field('login', mona.orgs.listMembers({ org }))).toEqual([username]);
    expectAllOperationsCalled('accounts');
  });

  it('repositories', async () => {
    const username = hubot.login;
    const org = await createOrganization(admin, mona);
    const created = await mona.repos.createInOrg({
      org,
      name: ' My app #1 ',
      private: true,
      description: 'Ours',
      language: 'Go',
    });
    expect(created.data).toMatchObject({
      full_name: `${org}/My-app-1`,
      private: true,
      language: 'Go',
      owner: { type: 'Organization' },
    });
    expect([created.status, created.headers.location]).toEqual([201, created.data.url]);
    expect(Number.isSafeInteger(created.data.id) && created.data.id >= 1e15).toBe(true);
    expect(await data(mona.request('GET /repositories/{id}', created.data))).toEqual(created.data);
    expect(await field('name', mona.repos.listForOrg({ org }))).toEqual(['My-app-1']);
    expect(await field('name', mona.repos.listForAuthenticatedUser())).toEqual([repo.repo, 'My-app-1']);
    expect(await field('name', hubot.repos.listForUser({ username: mona.login }))).toEqual([repo.repo]);
    expect(
      await data(mona.repos.update({ ...repo, language: 'Rust', homepage: 'https://acme.example/é' })),
    ).toMatchObject({ language: 'Rust', description: null });

    await mona.repos.addCollaborator({ ...repo, username, permission: 'triage' });
    expect(await field('role_name', mona.repos.listCollaborators(repo))).toEqual(['triage', 'admin']);
    expect(await data(mona.repos.getCollaboratorPermissionLevel({ ...repo, username }))).toMatchObject({
      permission: 'read',
      role_name: 'triage',
    });
    expect(await getStatus(mona.repos.checkCollaborator({ ...repo, username }))).toBe(204);
    await mona.repos.removeCollaborator({ ...repo, username });
    expect(await getStatus(mona.repos.checkCollaborator({ ...repo, username }))).toBe(404);

    const fork = await hubot.repos.createFork(repo);
    expect(fork).toMatchObject({
      status: 202,
      data: { fork: true, language: 'Rust', parent: { forks_count: 1 }, source: { name: repo.repo } },
    });
    expect(await field('id', mona.repos.listForks(repo))).toEqual([fork.data.id]);

    await hubot.activity.starRepoForAuthenticatedUser(repo);
    const headers = { accept: 'application/vnd.github.star+json' };
    expect(await getStatus(hubot.activity.checkRepoIsStarredByAuthenticatedUser(repo))).toBe(204);
    expect(await field('login', mona.activity.listStargazersForRepo(repo))).toEqual([username]);
    expect(await data(mona.activity.listStargazersForRepo({ ...repo, headers }))).toMatchObject([
      { starred_at: expect.any(String), user: { login: username } },
    ]);
    expect(await data(hubot.activity.listReposStarredByAuthenticatedUser())).toMatchObject([
      { stargazers_count: 1, watchers_count: 1 },
    ]);
    expect(await data(mona.activity.listReposStarredByUser({ username, headers }))).toMatchObject([
      { repo: { name: repo.repo } },
    ]);
    await hubot.activity.unstarRepoForAuthenticatedUser(repo);
    expect(await data(mona.request('GET /repos/{owner}/{repo}/stargazers/count', repo))).toEqual({ count: 0 });

    expect(await mona.repos.transfer({ ...repo, new_owner: org })).toMatchObject({
      status: 202,
      data: { owner: { login: org } },
    });
    await mona.repos.delete({ ...repo, owner: org });
    expect(await getStatus(mona.repos.get({ ...repo, owner: org }))).toBe(404);
    expect(await data(mona.orgs.get({ org }))).toMatchObject({ public_repos: 0, total_private_repos: 1 });
    const tagged = await createRepo(mona);
    const names = ['web', 'c99'];
    expect(await data(mona.repos.replaceAllTopics({ ...tagged, names: [' Web', 'c99', 'web'] }))).toEqual({ names });
    expect(await getStatus(hubot.repos.replaceAllTopics({ ...tagged, names: [] }))).toBe(403);
    expect(await data(hubot.repos.getAllTopics(tagged))).toEqual({ names });
    expect((await data(hubot.repos.get(tagged))).topics).toEqual(names);
    expect(await data(mona.repos.replaceAllTopics({ ...tagged, names: [] }))).toEqual({ names: [] });
    expectAllOperationsCalled('repositories');
  });

  it('issues', async () => {
    const issue = { ...repo, issue_number: 1 };
    const created = await data(
      mona.issues.create({
        ...repo,
        title: ' Crash ',
        body: ' a\u0000\r\n',
        labels: ['Bug', { name: 'bug' }],
        assignee: hubot.login,
      }),
    );
    expect(created).toMatchObject({
      ...{
        number: 1,
        title: 'Crash',
        body: ' a\u0000\r\n',
        state: 'open',
        state_reason: null,
        author_association: 'OWNER',
      },
      ...{ user: { login: mona.login }, assignee: { login: hubot.login }, labels: [{ name: 'Bug', color: 'ededed' }] },
    });
    expect(await data(hubot.issues.get(issue))).toEqual(created);
    expect(await data(hubot.issues.listForRepo(repo))).toEqual([created]);
    expect(
      await data(mona.issues.update({ ...issue, state: 'closed', state_reason: 'not_planned', body: null })),
    ).toMatchObject({
      ...{ title: 'Crash', body: null, state: 'closed', state_reason: 'not_planned', closed_by: { login: mona.login } },
    });
    expect(await data(mona.issues.update({ ...issue, state: 'open' }))).toMatchObject({
      state_reason: 'reopened',
      closed_at: null,
    });

    expect(await field('login', mona.issues.listAssignees(repo))).toEqual([mona.login]);
    for (const [assignee, status] of [
      [hubot.login, 204],
      ['nobody', 404],
      ['crowsnest', 404],
    ])
      expect(await getStatus(mona.issues.checkUserCanBeAssigned({ ...repo, assignee }))).toBe(status);
    expect(
      (await data(mona.issues.addAssignees({ ...issue, assignees: [mona.login.toLowerCase()] }))).assignees,
    ).toHaveLength(2);
    expect((await data(mona.issues.removeAssignees({ ...issue, assignees: [hubot.login] }))).assignees).toMatchObject([
      { login: mona.login },
    ]);

    const name = 'área/ui #1 🎨';
    await mona.issues.createLabel({ ...repo, name, color: '#ff0000' });
    expect(await data(mona.issues.getLabel({ ...repo, name }))).toMatchObject({ name, color: 'ff0000' });
    expect(await field('name', mona.issues.addLabels({ ...issue, labels: [name, 'new'] }))).toEqual([
      'Bug',
      name,
      'new',
    ]);
    expect(await field('name', mona.issues.removeLabel({ ...issue, name }))).toEqual(['Bug', 'new']);
    await mona.issues.updateLabel({ ...repo, name: 'BUG', new_name: 'defect' });
    await mona.issues.deleteLabel({ ...repo, name: 'new' });
    expect(await field('name', mona.issues.listLabelsOnIssue(issue))).toEqual(['defect']);
    expect(
      (await mona.paginate(mona.issues.listLabelsForRepo, { ...repo, per_page: 1 })).map((label) => label.name),
    ).toEqual(['defect', name]);
    expect(await field('name', mona.issues.setLabels({ ...issue, labels: ['new'] }))).toEqual(['new']);
    await mona.issues.removeAllLabels(issue);
    expect((await data(mona.issues.get(issue))).labels).toEqual([]);

    await mona.request('DELETE /repos/{owner}/{repo}/issues/{issue_number}', issue);
    expect([
      await getStatus(mona.issues.get(issue)),
      await getStatus(mona.issues.update({ ...issue, title: 'x' })),
    ]).toEqual([410, 410]);
    expect((await data(mona.issues.create({ ...repo, title: 'Next' }))).number).toBe(2);
    expect(await field('number', mona.issues.listForRepo({ ...repo, state: 'all' }))).toEqual([2]);
    const org = await createOrganization(admin, hubot);
    await hubot.repos.createInOrg({ org, name: 'app' });
    const heated = { owner: org, repo: 'app', issue_number: 1 };
    await hubot.issues.create({ ...heated, title: 'Heated' });
    await hubot.issues.lock({ ...heated, lock_reason: 'too heated' });
    const [locked] = await data(hubot.issues.listForOrg({ org, filter: 'created' }));
    expect(locked).toMatchObject({ locked: true, active_lock_reason: 'too heated', repository: { name: 'app' } });
    await hubot.issues.unlock(heated);
    const [unlocked] = await data(hubot.issues.list({ filter: 'created' }));
    expect(unlocked).toMatchObject({ title: 'Heated', locked: false, active_lock_reason: null });
    expect(await field('title', hubot.issues.listForAuthenticatedUser({ filter: 'created' }))).not.toContain('Heated');
    expectAllOperationsCalled('issues');
  });

  it('milestones', async () => {
    const milestone = { ...repo, milestone_number: 1 };
    const made = await data(
      mona.issues.createMilestone({ ...repo, title: ' v1 ', description: 'First', due_on: '2030-01-02' }),
    );
    expect(made).toMatchObject({
      number: 1,
      title: 'v1',
      state: 'open',
      due_on: '2030-01-02T00:00:00Z',
      closed_at: null,
    });
    expect(await data(hubot.issues.getMilestone(milestone))).toEqual(made);
    expect(await data(hubot.issues.listMilestones(repo))).toEqual([made]);

    const issue = await data(mona.issues.create({ ...repo, title: 'Issue', milestone: 1, labels: ['bug'] }));
    expect(issue.milestone).toEqual({ ...made, open_issues: 1 });
    await mona.issues.create({ ...repo, title: 'Elsewhere', labels: ['docs'] });
    expect(await field('name', hubot.issues.listLabelsForMilestone(milestone))).toEqual(['bug']);

    const closed = await data(mona.issues.updateMilestone({ ...milestone, state: 'closed', due_on: null }));
    expect(closed).toMatchObject({ description: 'First', due_on: null, closed_at: expect.any(String), open_issues: 1 });
    expect((await data(mona.issues.updateMilestone({ ...milestone, state: 'open' }))).closed_at).toBeNull();
    await mona.issues.deleteMilestone(milestone);
    expect(await getStatus(mona.issues.getMilestone(milestone))).toBe(404);
    expectAllOperationsCalled('milestones');
  });

  it('pull requests', async () => {
    const pull = { ...repo, pull_number: 1 };
    const fork = await data(hubot.repos.createFork(repo));
    const created = await data(
      hubot.pulls.create({ ...repo, title: 'Fix', head: `${hubot.login}:fix`, head_sha: 'abc123', draft: true }),
    );
    expect(created).toMatchObject({
      ...{ number: 1, draft: true, merged: false, author_association: 'NONE' },
      head: { label: `${hubot.login}:fix`, sha: 'abc123', repo: { id: fork.id } },
      base: { ref: 'main', sha: '' },
    });
    expect(await field('id', mona.pulls.list(repo))).toEqual([created.id]);
    const asIssue = await data(mona.issues.update({ ...repo, issue_number: 1, labels: ['ready'] }));
    expect([asIssue.pull_request.url, asIssue.id === created.id]).toEqual([created.url, false]);

    expect([await getStatus(mona.pulls.merge(pull)), await getStatus(mona.pulls.checkIfMerged(pull))]).toEqual([
      405, 404,
    ]);
    await hubot.pulls.update({ ...pull, draft: false, base: 'next' });
    expect(await getStatus(mona.pulls.merge({ ...pull, sha: 'def456' }))).toBe(409);
    expect(await data(mona.pulls.merge({ ...pull, sha: 'abc123', merge_commit_sha: '0123abcd' }))).toMatchObject({
      merged: true,
      sha: '0123abcd',
    });
    expect(await data(mona.pulls.get(pull))).toMatchObject({
      ...{
        state: 'closed',
        merged: true,
        merged_at: expect.any(String),
        merged_by: { login: mona.login },
        merge_commit_sha: '0123abcd',
      },
      ...{ base: { ref: 'next' }, labels: [{ name: 'ready' }] },
    });
    expect([await getStatus(mona.pulls.merge(pull)), await getStatus(mona.pulls.checkIfMerged(pull))]).toEqual([
      405, 204,
    ]);

    await mona.pulls.create({ ...repo, title: 'No SHA', head: 'docs' });
    expect((await data(mona.pulls.merge({ ...repo, pull_number: 2 }))).sha).toBe('');
    expect((await data(mona.pulls.get({ ...repo, pull_number: 2 }))).merge_commit_sha).toBeNull();
    await mona.request('DELETE /repos/{owner}/{repo}/pulls/{pull_number}', pull);
    expect([
      await getStatus(mona.pulls.get(pull)),
      await getStatus(mona.issues.get({ ...repo, issue_number: 1 })),
    ]).toEqual([410, 410]);
    expect(await field('number', mona.pulls.list({ ...repo, state: 'all' }))).toEqual([2]);
    expectAllOperationsCalled('pull requests');
  });

  it('comments and reactions', async () => {
    await mona.pulls.create({ ...repo, title: 'Fix', head: 'fix' });
    const [issue, pull] = [
      { ...repo, issue_number: 1 },
      { ...repo, pull_number: 1 },
    ];
    const said = { ...repo, comment_id: (await data(hubot.issues.createComment({ ...issue, body: 'Hello' }))).id };
    const spot = { commit_id: 'abc123', path: 'src/a.ts', line: 7, side: 'LEFT' };
    const noted = {
      ...repo,
      comment_id: (await data(hubot.pulls.createReviewComment({ ...pull, ...spot, body: 'Why?' }))).id,
    };
    const reply = await data(mona.pulls.createReplyForReviewComment({ ...pull, ...noted, body: 'Because' }));
    expect(reply).toMatchObject({ ...spot, in_reply_to_id: noted.comment_id });

    await hubot.issues.updateComment({ ...said, body: 'Hi' });
    await hubot.pulls.updateReviewComment({ ...noted, body: 'How?' });
    for (const call of [mona.issues.listComments(issue), mona.issues.listCommentsForRepo(repo)])
      expect(await field('body', call)).toEqual(['Hi']);
    for (const call of [mona.pulls.listReviewComments(pull), mona.pulls.listReviewCommentsForRepo(repo)])
      expect(await field('body', call)).toEqual(['How?', 'Because']);
    expect(await data(mona.pulls.get(pull))).toMatchObject({ comments: 1, review_comments: 2 });
    expect([
      await getStatus(mona.issues.getComment(noted)),
      await getStatus(mona.pulls.getReviewComment(said)),
    ]).toEqual([404, 404]);

    const { reactions, issues, pulls } = mona;
    for (const [target, get, create, list, remove] of [
      [issue, issues.get, reactions.createForIssue, reactions.listForIssue, reactions.deleteForIssue],
      [
        said,
        issues.getComment,
        reactions.createForIssueComment,
        reactions.listForIssueComment,
        reactions.deleteForIssueComment,
      ],
      [
        noted,
        pulls.getReviewComment,
        reactions.createForPullRequestReviewComment,
        reactions.listForPullRequestReviewComment,
        reactions.deleteForPullRequestComment,
      ],
    ]) {
      const [first, repeat] = [await create({ ...target, content: '+1' }), await create({ ...target, content: '+1' })];
      expect([first.status, repeat.status, repeat.data]).toEqual([201, 200, first.data]);
      await create({ ...target, content: 'heart' });
      expect(await field('content', list(target))).toEqual(['+1', 'heart']);
      expect(await data(list({ ...target, content: '+1' }))).toEqual([first.data]);
      await remove({ ...target, reaction_id: first.data.id });
      expect((await data(get(target))).reactions).toMatchObject({ total_count: 1, '+1': 0, heart: 1 });
    }

    await hubot.issues.deleteComment(said);
    await hubot.pulls.deleteReviewComment(noted);
    expect(await data(mona.pulls.get(pull))).toMatchObject({ comments: 0, review_comments: 1 });
    expectAllOperationsCalled('comments and reactions');
  });
});
