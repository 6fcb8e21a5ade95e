import { getRoutePaths, GITHUB_ROUTES } from '@crowsnest/contracts';
import { Cleanup, createOctokit, createOrganization, createRepo, createTestUser, getStatus } from '@crowsnest/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { ContentFixture } from '../testing/content-fixture';

const cleanup = new Cleanup();
let admin, mona, stranger;
beforeAll(async () => {
  admin = await ContentFixture.start(cleanup);
  [mona, stranger] = [await createTestUser(admin, 'Mona'), await createTestUser(admin, 'stranger')];
});
afterAll(() => cleanup.run());

const getStatuses = (...calls) => Promise.all(calls.map(getStatus));

describe('a private repository', () => {
  it('returns 404 to others on every route, by name, former name and id, as if it did not exist', async () => {
    const repo = await createRepo(mona, { private: true });
    const { id } = (await mona.repos.update({ ...repo, name: 'secret' })).data;
    await mona.pulls.create({ ...repo, title: 'Fix', head: 'fix' });
    const never = (await stranger.api.get('/api/v3/repos/nobody/nothing')).body;
    const routes = Object.values(GITHUB_ROUTES).filter(({ path }) => path.includes(':repo'));
    expect(routes.length).toBeGreaterThan(60);

    for (const [outsider, name] of [
      [stranger.api, 'secret'],
      [admin, repo.repo],
    ]) {
      const values = { owner: mona.login, repo: name, repository_id: id, username: mona.login };
      for (const route of routes) {
        for (const path of getRoutePaths(route)) {
          const { status, body } = await outsider.send(
            route.method,
            path.replace(/:(\w+)/g, (_, parameter) => values[parameter] ?? 1),
          );
          expect([route.method, path, status, body]).toEqual([route.method, path, 404, never]);
        }
      }
    }
  });

  it('is left out of lists of repositories, stars and forks, and is no parent or head', async () => {
    const [forker, source] = [await createTestUser(admin), await createRepo(mona)];
    const fork = { ...source, owner: forker.login };
    await forker.repos.createFork(source);
    await forker.activity.starRepoForAuthenticatedUser(fork);
    await forker.pulls.create({ ...source, title: 'Fix', head: `${forker.login}:fix` });
    const seenBy = async (viewer) => [
      (await viewer.repos.listForUser({ username: forker.login })).data.length,
      (await viewer.activity.listReposStarredByUser({ username: forker.login })).data.length,
      (await viewer.repos.listForks(source)).data.length,
      Number((await viewer.pulls.get({ ...source, pull_number: 1 })).data.head.repo.fork),
    ];
    await forker.repos.update({ ...fork, private: true });
    expect([await seenBy(stranger), await seenBy(forker)]).toEqual([
      [0, 0, 0, 0],
      [1, 1, 1, 1],
    ]);

    await mona.repos.update({ ...source, visibility: 'private' });
    expect((await forker.repos.get(fork)).data).not.toHaveProperty('parent');
    expect(await getStatus(forker.repos.update({ ...fork, private: false }))).toBe(422);
  });

  it('is hidden from its creator after they leave the organization, who is not its admin if they rejoin', async () => {
    const org = await createOrganization(admin, mona);
    const [repo, member] = [
      { owner: org, repo: 'secret' },
      { org, username: stranger.login },
    ];
    await mona.orgs.setMembershipForUser(member);
    expect((await stranger.repos.createInOrg({ org, name: 'secret', private: true })).data.permissions.admin).toBe(
      true,
    );
    await mona.orgs.removeMember(member);
    expect(await getStatus(stranger.repos.get(repo))).toBe(404);
    await mona.orgs.setMembershipForUser(member);
    expect((await stranger.repos.get(repo)).data.permissions).toMatchObject({ admin: false, push: true });
  });

  it('is visible only to current collaborators and members', async () => {
    const org = await createOrganization(admin, mona);
    await mona.repos.createInOrg({ org, name: 'secret', private: true });
    const [repo, username] = [{ owner: org, repo: 'secret' }, stranger.login];
    const seen = [];
    for (const step of [
      mona.repos.addCollaborator,
      mona.repos.removeCollaborator,
      mona.orgs.setMembershipForUser,
      mona.orgs.removeMember,
    ]) {
      await step({ ...repo, org, username });
      seen.push(await getStatus(stranger.repos.get(repo)));
    }
    expect(seen).toEqual([200, 404, 200, 404]);
  });
});

describe('in a public repository', () => {
  it.each([
    ['anyone', undefined, [403, 403, 403, 403, 403, 403, 403]],
    ['a triager', 'triage', [200, 200, 403, 403, 403, 403, 403]],
    ['a collaborator', 'push', [200, 200, 200, 204, 200, 204, 403]],
    ['a member of the organization', 'member', [200, 200, 200, 204, 200, 204, 403]],
    ['an admin collaborator', 'admin', [200, 200, 200, 204, 200, 204, 200]],
  ])(
    "%s may label, close, reword, moderate, merge, delete and administer others' work so far",
    async (_, permission, statuses) => {
      const org = await createOrganization(admin, mona);
      const [repo, username] = [{ owner: org, repo: 'app' }, stranger.login];
      await mona.repos.createInOrg({ org, name: 'app' });
      if (permission === 'member') await mona.orgs.setMembershipForUser({ org, username });
      else if (permission) await mona.repos.addCollaborator({ ...repo, username, permission });
      const issue = { ...repo, issue_number: (await mona.issues.create({ ...repo, title: 'Issue' })).data.number };
      const comment_id = (await mona.issues.createComment({ ...issue, body: 'Hello' })).data.id;
      await mona.pulls.create({ ...repo, title: 'Fix', head: 'fix' });

      expect([
        await getStatus(stranger.issues.addLabels({ ...issue, labels: ['bug'] })),
        await getStatus(stranger.issues.update({ ...issue, state: 'closed' })),
        await getStatus(stranger.issues.update({ ...issue, title: 'Mine' })),
        await getStatus(stranger.issues.deleteComment({ ...repo, comment_id })),
        await getStatus(stranger.pulls.merge({ ...repo, pull_number: 2 })),
        await getStatus(stranger.request('DELETE /repos/{owner}/{repo}/issues/{issue_number}', issue)),
        await getStatus(stranger.repos.update({ ...repo, description: 'Mine' })),
      ]).toEqual(statuses);
    },
  );

  it('anyone edits their own, but their labels and assignees are silently ignored', async () => {
    const repo = await createRepo(mona);
    const triage = { labels: ['bug'], assignees: [mona.login] };
    const issue = { ...repo, issue_number: 1 };
    expect((await stranger.issues.create({ ...repo, title: 'Issue', ...triage })).data).toMatchObject({
      labels: [],
      assignees: [],
    });
    expect((await stranger.issues.update({ ...issue, title: 'New', state: 'closed', ...triage })).data).toMatchObject({
      title: 'New',
      state: 'closed',
      labels: [],
    });
    expect((await mona.issues.listLabelsForRepo(repo)).data).toEqual([]);

    expect((await stranger.issues.addAssignees({ ...issue, ...triage })).data.assignees).toEqual([]);
    const reopen = () => getStatus(stranger.issues.update({ ...issue, state: 'open' }));
    expect(await reopen()).toBe(200);
    await mona.issues.update({ ...issue, state: 'closed' });
    expect(await reopen()).toBe(403);

    const reaction_id = (await stranger.reactions.createForIssue({ ...issue, content: 'eyes' })).data.id;
    expect(await getStatus(mona.reactions.deleteForIssue({ ...issue, reaction_id }))).toBe(403);
  });

  it('an author reopens a pull request that they closed, but not one that a maintainer did', async () => {
    const repo = await createRepo(mona);
    await stranger.pulls.create({ ...repo, title: 'Fix', head: 'fix' });
    const setBy = (person, state) => getStatus(person.pulls.update({ ...repo, pull_number: 1, state }));
    expect([await setBy(stranger, 'closed'), await setBy(stranger, 'open')]).toEqual([200, 200]);
    expect([await setBy(mona, 'closed'), await setBy(stranger, 'open')]).toEqual([200, 403]);
  });

  it('nothing is written while it is archived, and no issue while issues are off', async () => {
    const repo = await createRepo(mona);
    const create = () => getStatus(mona.issues.create({ ...repo, title: 'Issue' }));
    const seen = [];
    for (const settings of [{ archived: true }, { archived: false, has_issues: false }, { has_issues: true }]) {
      await mona.repos.update({ ...repo, ...settings });
      seen.push(await create());
    }
    expect(seen).toEqual([403, 410, 201]);
  });
});

describe('an organization', () => {
  it('is made by an admin, managed by its owners, and never loses the last', async () => {
    const org = await createOrganization(admin, mona);
    const repo = await createRepo(stranger);
    expect(
      await getStatuses(
        mona.request('POST /admin/organizations', { login: 'mine', admin: mona.login }),
        stranger.orgs.update({ org, description: 'Mine' }),
        stranger.orgs.setMembershipForUser({ org, username: stranger.login }),
        stranger.repos.createInOrg({ org, name: 'mine' }),
        stranger.repos.createFork({ ...repo, organization: org }),
        stranger.repos.transfer({ ...repo, new_owner: org }),
        mona.orgs.removeMember({ org, username: mona.login }),
        mona.orgs.setMembershipForUser({ org, username: mona.login, role: 'member' }),
      ),
    ).toEqual([403, 403, 403, 403, 403, 403, 422, 422]);
  });

  it("is managed by an admin's token only if that token has the admin's role", async () => {
    const org = await createOrganization(admin, mona);
    const lesser = admin.as((await admin.post('/api/v1/tokens', { name: 'lesser', role: 'member' })).body.token);
    const add = (api) => createOctokit(api).orgs.setMembershipForUser({ org, username: stranger.login });
    expect([await getStatus(add(admin)), await getStatus(add(lesser))]).toEqual([200, 403]);
  });
});
