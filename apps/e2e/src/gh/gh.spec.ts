import { execFileSync } from 'node:child_process';
import { Cleanup, eventually, FakeGithub } from '@crowsnest/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { range } from 'es-toolkit';
import { Gh } from './gh-fixture';

const cleanup = new Cleanup();
let github, admin, alice, bob, viewer;

beforeAll(async () => {
  github = await FakeGithub.start(cleanup);
  admin = await Gh.start(cleanup, { GITHUB_API_URL: github.url, GITHUB_TOKEN: github.token });
  [alice, bob, viewer] = [
    await admin.createUser('alice'),
    await admin.createUser('bob'),
    await admin.createUser('vera', 'viewer'),
  ];
  await admin.api('POST', 'admin/organizations', { login: 'acme', admin: 'alice' });
});
afterAll(() => cleanup.run());

/** Returns Alice's `gh` for a new repository of the organization, with two labels and two milestones. */
async function createRepo(name, settings = {}) {
  const { node_id: id } = await alice.api('POST', 'orgs/acme/repos', { name, ...settings });
  const path = `repos/acme/${name}`;
  await alice.api('POST', `${path}/labels`, { name: 'bug', color: 'ff0000', description: 'It is broken' });
  await alice.api('POST', `${path}/labels`, { name: 'area: web' });
  for (const title of ['Version 1', 'Version 2']) await alice.api('POST', `${path}/milestones`, { title });
  return {
    id,
    path,
    gh: alice.with({ GH_REPO: `acme/${name}` }),
    as: (user) => user.with({ GH_REPO: `acme/${name}` }),
  };
}

const numbers = async (gh, words, ...rest) =>
  (await gh.json(`${words} --json number`, ...rest)).map(({ number }) => number);
const names = (list) => list.map(({ name, login }) => login ?? name);

describe('gh auth', () => {
  it('shows who is signed in, and that a token is wrong', async () => {
    expect(await bob.ok('auth status')).toMatch(/Logged in to \S+ account bob/);
    expect(await viewer.ok('auth status')).toContain('account vera');
    expect(await bob.with({ GH_ENTERPRISE_TOKEN: 'wrong' }).fails('auth status')).toContain('is invalid');
  });
});

describe('gh repo and gh label', () => {
  let repo;
  beforeAll(async () => {
    repo = await createRepo('site', { description: 'The web site', language: 'Go' });
    await alice.api('PUT', `${repo.path}/topics`, { names: ['web'] });
    await bob.api('POST', `${repo.path}/forks`);
    await bob.api('POST', 'user/repos', { name: 'secret', private: true, language: 'Rust' });
    await bob.api('POST', 'user/repos', { name: 'old' });
    await bob.api('PUT', 'repos/bob/old/topics', { names: ['legacy'] });
    await bob.api('PATCH', 'repos/bob/old', { archived: true });
  });

  it('views a repository', async () => {
    expect(await bob.ok('repo view acme/site')).toMatch(/name:\tacme\/site\ndescription:\tThe web site/);
    expect(await bob.atTerminal().ok('repo view acme/site')).toContain('This repository does not have a README');
    const all = await bob.allFields('repo view acme/site');
    expect(all).toMatchObject({
      ...{ id: repo.id, nameWithOwner: 'acme/site', isInOrganization: true, forkCount: 1, viewerPermission: 'READ' },
      ...{ primaryLanguage: { name: 'Go' }, repositoryTopics: [{ name: 'web' }], defaultBranchRef: { name: 'main' } },
      milestones: [{ title: 'Version 1' }, { title: 'Version 2' }],
    });
    expect(names(all.assignableUsers)).toEqual(['admin', 'alice', 'bob']);
    expect(await alice.fails('repo view bob/secret')).toContain(
      "Could not resolve to a Repository with the name 'bob/secret'",
    );
  });

  it.each([
    ['', ['old', 'secret', 'site']],
    [' --limit 2', ['old', 'secret']],
    [' --fork', ['site']],
    [' --source', ['old', 'secret']],
    [' --visibility private', ['secret']],
    [' --language rust', ['secret']],
    [' --topic legacy', ['old']],
    [' --archived', ['old']],
    [' --no-archived', ['secret', 'site']],
  ])('lists repositories with "%s"', async (flags, expected) => {
    expect(names(await bob.json(`repo list --json name${flags}`))).toEqual(expected);
  });

  it("lists another owner's repositories, as far as they are visible", async () => {
    expect(await alice.atTerminal().ok('repo list bob')).toContain('Showing 2 of 2 repositories in @bob');
    expect(await alice.allFields('repo list bob')).toMatchObject([{ isArchived: true }, { parent: { name: 'site' } }]);
    expect(await alice.ok('repo list acme')).toContain('acme/site\tThe web site\tpublic');
    expect(await alice.fails('repo list nobody')).toContain('not recognized');
  });

  it('lists labels', async () => {
    expect(await repo.gh.ok('label list')).toBe('bug\tIt is broken\t#ff0000\narea: web\t\t#ededed\n');
    expect(await repo.gh.atTerminal().ok('label list --limit 1')).toContain('Showing 1 of 2 labels');
    expect(names(await repo.gh.allFields('label list --sort name'))).toEqual(['area: web', 'bug']);
    expect(names(await repo.gh.json('label list --search BROKEN --json name'))).toEqual(['bug']);
  });
});

describe('gh issue', () => {
  it('creates, edits, closes and reopens an issue', async () => {
    const { gh, as, path } = await createRepo('lifecycle');
    const view = () => gh.allFields('issue view 1');
    const url = await gh.ok(
      'issue create --label bug --assignee @me,bob --title',
      'Crash – 日本語',
      '--body',
      'It "fails"',
      '-m',
      'Version 1',
    );
    const { html_url, node_id } = await gh.json(`api ${path}/issues/1`);
    expect(url).toBe(`${html_url}\n`);
    expect(await view()).toMatchObject({
      ...{
        id: node_id,
        title: 'Crash – 日本語',
        body: 'It "fails"',
        state: 'OPEN',
        author: { login: 'alice', is_bot: false },
      },
      ...{
        labels: [{ name: 'bug' }],
        assignees: [{ login: 'alice' }, { login: 'bob' }],
        milestone: { title: 'Version 1' },
      },
    });

    await gh.ok(
      'issue edit 1 --title New --remove-label bug --remove-assignee alice --add-assignee admin --add-label',
      'area: web',
      '-m',
      'Version 2',
    );
    const edited = await view();
    expect(edited).toMatchObject({ title: 'New', body: 'It "fails"', milestone: { number: 2 } });
    expect([names(edited.labels), names(edited.assignees).sort()]).toEqual([['area: web'], ['admin', 'bob']]);
    await gh.ok('issue edit 1 --remove-milestone --remove-assignee bob,admin --body', '');
    expect(await view()).toMatchObject({ milestone: null, assignees: [], body: '' });

    expect(await as(bob).fails('issue close 1')).toContain('Must have triage rights');
    await gh.ok('issue close 1 --comment Stale --reason', 'not planned');
    expect(await view()).toMatchObject({ state: 'CLOSED', stateReason: 'NOT_PLANNED', comments: [{ body: 'Stale' }] });
    await gh.ok('issue reopen 1 --comment Back');
    expect(await view()).toMatchObject({ state: 'OPEN', stateReason: 'REOPENED', closedAt: null });
    await gh.ok('issue lock 1 --reason too_heated');
    expect(await as(bob).fails('issue comment 1 --body Hello')).toContain('locked');
    await gh.ok('issue unlock 1');
    await gh.ok('issue delete 1 --yes');
    expect(await gh.fails('issue view 1')).toContain(
      'Could not resolve to an issue or pull request with the number of 1',
    );
  });

  it('writes and shows comments, also past one page', async () => {
    const { gh, as, path } = await createRepo('comments');
    const { node_id } = await gh.api('POST', `${path}/issues`, { title: 'Long' });
    await gh.api('POST', `${path}/issues/1/reactions`, { content: '+1' });
    expect(await as(bob).ok('issue comment 1 --body Mine')).toMatch(/\/issues\/1#issuecomment-\d+\n$/);
    await gh.ok('issue comment 1 --body Mistake');
    await as(bob).ok('issue comment 1 --edit-last --body Corrected');
    await gh.ok('issue comment 1 --delete-last --yes');
    await gh.mutate(range(105).map((index) => `addComment(input: { subjectId: "${node_id}", body: "Note ${index}" })`));
    await gh.ok('issue comment 1 --body Last');

    const { comments, reactionGroups } = await gh.json('issue view 1 --json comments,reactionGroups');
    expect(comments.map(({ body }) => body)).toEqual([
      'Corrected',
      ...range(105).map((index) => `Note ${index}`),
      'Last',
    ]);
    expect(reactionGroups).toEqual([{ content: 'THUMBS_UP', users: { totalCount: 1 } }]);
    expect(await gh.ok('issue view 1')).toMatch(/^title:\tLong\nstate:\tOPEN\nauthor:\talice.*comments:\t107\n/s);
    expect(await gh.ok('issue view 1 --comments')).toMatch(/author:\tbob\nassociation:\tnone\nedited:\ttrue/);
    expect(await gh.atTerminal().ok('issue view 1')).toMatch(/Not showing 106 comments.*Last/s);
    expect(await gh.atTerminal().ok('issue view 1 --comments')).toMatch(/Corrected.*Note 0.*Note 104/s);
  });

  describe('list and status', () => {
    let gh, as;
    beforeAll(async () => {
      const repo = await createRepo('lists');
      ({ gh, as } = repo);
      const create = (user, fields) => user.api('POST', `${repo.path}/issues`, fields);
      await create(alice, {
        title: 'Timeout in checkout',
        labels: ['bug', 'area: web'],
        assignees: ['bob'],
        milestone: 1,
      });
      await create(bob, { title: 'Question', body: 'Do you know, @alice?' });
      await create(alice, { title: 'Done', labels: ['bug'] });
      await alice.api('POST', `${repo.path}/pulls`, { title: 'Timeout fix', head: 'fix' });
      await gh.ok('issue close 3');
      await gh.ok('issue comment 1 --body @bob');
    });

    it.each([
      [[], [2, 1]],
      [['--state', 'closed'], [3]],
      [
        ['--state', 'all'],
        [3, 2, 1],
      ],
      [
        ['--label', 'bug', '--state', 'all'],
        [3, 1],
      ],
      [['--label', 'BUG', '--label', 'area: web', '--state', 'all'], [1]],
      [['--assignee', 'bob'], [1]],
      [['--author', '@me'], [1]],
      [['--mention', 'alice'], [2]],
      [['--mention', 'bob', '--label', 'bug'], [1]],
      [['--milestone', 'Version 1'], [1]],
      [['--milestone', '2'], []],
      [['--search', 'no:assignee'], [2]],
      [
        ['--search', 'author:bob OR assignee:bob sort:created-asc'],
        [1, 2],
      ],
      [['--search', 'reason:completed closed:>2020-01-01', '--state', 'all'], [3]],
    ])('lists %j', async (flags, expected) => {
      expect(await numbers(gh, 'issue list', ...flags)).toEqual(expected);
    });

    it('searches for words', async () => {
      await eventually(async () => expect(await numbers(gh, 'issue list --search timeout')).toEqual([1]));
      await eventually(async () => expect(await numbers(gh, 'pr list --search timeout')).toEqual([4]));
      expect(await gh.fails('issue list --search colour:red')).toContain('Unknown qualifier "colour:"');
    });

    it('serves gh search', async () => {
      const found = await eventually(async () => {
        const issues = await gh.allFields('search issues timeout --repo acme/lists --label bug --state open');
        expect(issues).toHaveLength(1);
        return issues;
      });
      expect(found).toMatchObject([{ number: 1, isPullRequest: false, repository: { nameWithOwner: 'acme/lists' } }]);
      await eventually(async () =>
        expect(await gh.allFields('search prs timeout --owner acme --author @me')).toMatchObject([{ number: 4 }]),
      );
      expect(await gh.atTerminal().ok('search issues timeout --include-prs')).toContain(
        'Showing 2 of 2 issues and pull requests',
      );
    });

    it('prints the list', async () => {
      expect(await gh.ok('issue list')).toMatch(
        /^2\tOPEN\tQuestion\t\t\S+\n1\tOPEN\tTimeout in checkout\tbug, area: web\t/,
      );
      expect(await gh.atTerminal().ok('issue list --limit 1')).toContain('Showing 1 of 2 open issues in acme/lists');
      expect(await gh.atTerminal().ok('issue list --author bob')).toContain('Showing 1 of 1 issue in acme/lists');
    });

    it('shows the status', async () => {
      expect(await as(bob).allFields('issue status')).toMatchObject({
        assigned: [{ number: 1 }],
        mentioned: [{ number: 1 }],
        createdBy: [{ number: 2 }],
      });
      expect(await gh.atTerminal().ok('issue status')).toMatch(
        /no issues assigned to you.*Question.*Timeout in checkout/s,
      );
    });
  });

  it('lists several pages, with every field', async () => {
    const { gh, id } = await createRepo('pages');
    await gh.mutate(
      range(130).map((index) => `createIssue(input: { repositoryId: "${id}", title: "Flaky ${index}" })`),
    );
    const newestFirst = range(130, 0, -1);
    expect((await gh.allFields('issue list --limit 200')).map(({ number }) => number)).toEqual(newestFirst);
    expect(await numbers(gh, 'issue list --author alice --limit 110')).toEqual(newestFirst.slice(0, 110));
    expect(await numbers(gh, 'issue list --search no:label --limit 200')).toEqual(newestFirst);
    await eventually(async () =>
      expect(await numbers(gh, 'issue list --limit 200', '--search', 'flaky sort:created-desc')).toEqual(newestFirst),
    );
  });

  it('lets a viewer read, and change nothing', async () => {
    const { gh, as } = await createRepo('viewed');
    await gh.ok('issue create --title First --body Text');
    expect(await numbers(as(viewer), 'issue list')).toEqual([1]);
    expect(await as(viewer).fails('issue comment 1 --body Hello')).toContain('the token has the role viewer');
    expect(await gh.fails('issue edit 1 --add-assignee vera')).toContain("'vera' not found");
  });
});

describe('gh pr', () => {
  let gh, as, path;
  const open = (user, fields) => user.api('POST', `${path}/pulls`, fields);

  it('edits, discusses, closes and reopens a pull request', async () => {
    ({ gh, as, path } = await createRepo('pulls'));
    await gh.ok('pr create --head feature --base main --draft --label bug --title Feature --body Text');
    await gh.ok(
      'pr edit 1 --title Better --base release --add-assignee bob --remove-label bug --add-label',
      'area: web',
      '-m',
      'Version 1',
    );
    await gh.ok('pr comment feature --body First');
    await gh.ok('pr comment 1 --edit-last --body Second');
    expect(await gh.allFields('pr view 1')).toMatchObject({
      ...{ title: 'Better', baseRefName: 'release', headRefName: 'feature', isDraft: true, isCrossRepository: false },
      ...{ labels: [{ name: 'area: web' }], assignees: [{ login: 'bob' }], milestone: { title: 'Version 1' } },
      ...{ comments: [{ body: 'Second' }], additions: 0, files: [], commits: [] },
      ...{ reviews: [], reviewDecision: '', statusCheckRollup: null, mergeStateStatus: 'DRAFT' },
    });
    expect(await gh.ok('pr view feature')).toMatch(/^title:\tBetter\nstate:\tDRAFT\n/);
    const shown = await gh.atTerminal().ok('pr view 1 --comments');
    expect(shown).toMatch(/Better acme\/pulls#1.*No checks.*Second/s);

    expect(await gh.fails('pr merge 1 --merge')).toContain('still a draft');
    await gh.ok('pr ready 1');
    await gh.ok('pr edit 1 --remove-milestone --remove-assignee bob');
    await gh.ok('pr close 1 --comment Later');
    expect(await gh.json('pr view 1 --json state,milestone,assignees')).toEqual({
      state: 'CLOSED',
      milestone: null,
      assignees: [],
    });
    await gh.ok('pr reopen 1');
    expect(await gh.json('pr view 1 --json state,isDraft')).toEqual({ state: 'OPEN', isDraft: false });
  });

  it('merges with each method, and closes the issues that are fixed', async () => {
    ({ gh, as, path } = await createRepo('merges'));
    for (const title of ['One', 'Two']) await gh.api('POST', `${path}/issues`, { title });
    await open(alice, { title: 'A', head: 'a', body: 'Fixes #1', head_sha: 'abc123' });
    for (const head of ['b', 'c']) await open(alice, { title: head, head });
    expect(await gh.json('issue view 1 --json closedByPullRequestsReferences')).toMatchObject({
      closedByPullRequestsReferences: [{ number: 3 }],
    });

    expect(await as(bob).fails('pr merge 3 --merge')).toContain('Must have write rights');
    expect(await gh.fails('pr merge 3 --merge --match-head-commit fff000')).toContain('Head branch was modified');
    await gh.ok('pr merge 3 --merge --match-head-commit abc123');
    await gh.ok('pr merge 4 --squash --delete-branch --subject Squashed --body', 'Closes #2');
    expect((await gh.atTerminal().run('pr merge c --rebase')).stderr).toContain(
      'Rebased and merged pull request acme/merges#5',
    );

    expect(await gh.allFields('pr list --state merged')).toMatchObject([
      { number: 5, state: 'MERGED', mergedBy: { login: 'alice' }, mergeCommit: null },
      { number: 4, closingIssuesReferences: [] },
      { number: 3, headRefOid: 'abc123', closingIssuesReferences: [{ number: 1 }] },
    ]);
    expect(await numbers(gh, 'issue list --state closed')).toEqual([2, 1]);
    expect(await gh.fails('pr reopen 3')).toContain('already merged');
  });

  describe('list', () => {
    beforeAll(async () => {
      ({ gh, as, path } = await createRepo('pull-lists'));
      await open(alice, { title: 'Draft', head: 'draft', draft: true });
      await open(bob, { title: 'From a fork', head: 'bob:fix', base: 'release' });
      for (const head of ['closed', 'merged']) await open(alice, { title: head, head });
      await gh.ok('pr edit 2 --add-label bug --add-assignee alice');
      await gh.ok('pr close 3');
      await gh.ok('pr merge 4 --merge');
    });

    it.each([
      ['--state open', [2, 1]],
      ['--state closed', [4, 3]],
      ['--state merged', [4]],
      ['--state all', [4, 3, 2, 1]],
      ['--base release', [2]],
      ['--head draft', [1]],
      ['--draft', [1]],
      ['--draft=false', [2]],
      ['--author bob --base release --head fix', [2]],
      ['--assignee @me --label bug', [2]],
      ['--author alice --state merged', [4]],
      ['--search is:unmerged --state closed', [3]],
    ])('lists %s', async (flags, expected) => {
      expect(await numbers(gh, `pr list ${flags}`)).toEqual(expected);
    });

    it('prints the list', async () => {
      expect(await gh.ok('pr list')).toMatch(/^2\tFrom a fork\tbob:fix\tOPEN\t\S+\n1\tDraft\tdraft\tDRAFT\t/);
      expect(await gh.atTerminal().ok('pr list')).toContain('Showing 2 of 2 open pull requests');
    });

    it('lists several pages, with every field', async () => {
      const many = await createRepo('many-pulls');
      const input = `repositoryId: "${many.id}", title: "Change", baseRefName: "main"`;
      await many.gh.mutate(
        range(110).map((index) => `createPullRequest(input: { ${input}, headRefName: "b${index}" })`),
      );
      for (const flags of ['', ' --author alice'])
        expect((await many.gh.allFields(`pr list --limit 150${flags}`)).map(({ number }) => number)).toEqual(
          range(110, 0, -1),
        );
    });
  });
});

describe('a mirror', () => {
  it('can be read with every field, and not changed', async () => {
    const { content } = github.addContentRepo({ name: 'upstream/api' });
    const issue = content.addThread({
      number: 40,
      user: 'name_corp',
      assignees: ['foo-'],
      labels: [content.addLabel('bug')],
    });
    content.addComment(issue, { user: null });
    content.addThread({
      number: 7,
      user: 'dependabot[bot]',
      pull: { head: 'bump', sha: 'a'.repeat(40), headOwner: 'someone' },
    });
    await admin.api('POST', '/api/v1/mirrors', { target: 'upstream/api' });
    const gh = bob.with({ GH_REPO: 'upstream/api' });
    await eventually(async () => {
      expect(await gh.allFields('issue list --label bug')).toMatchObject([
        {
          number: 40,
          author: { login: 'name_corp' },
          assignees: [{ login: 'foo-' }],
          comments: [{ author: { login: 'ghost' } }],
        },
      ]);
      expect(await gh.allFields('pr list --app dependabot')).toMatchObject([
        { number: 7, author: { login: 'app/dependabot', is_bot: true }, headRepositoryOwner: { login: 'someone' } },
      ]);
    });
    expect(await gh.atTerminal().ok('pr view 7')).toContain('wants to merge 0 commits');
    expect(await gh.ok('repo list upstream')).toContain('upstream/api');
    for (const command of ['issue comment 40 --body Hello', 'issue edit 40 --add-assignee @me', 'pr merge 7 --squash'])
      expect(await gh.fails(command)).toMatch(/read-only mirror\. Make changes at \S+\/upstream\/api/);
  });

  it("keeps GitHub's assignees apart from their local namesakes after a detach", async () => {
    const { content } = github.addContentRepo({ name: 'upstream/moved' });
    content.addThread({ title: 'Imported', user: 'bob', body: 'Ask @bob', assignees: ['bob', 'foo-', 'name_corp'] });
    const { id } = await admin.api('POST', '/api/v1/mirrors', { target: 'upstream/moved' });
    await eventually(() => admin.api('POST', `/api/v1/mirrors/${id}/detach`));
    await admin.ok('issue edit 1 -R upstream/moved --add-assignee @me --remove-assignee name_corp');
    const { assignees } = await admin.json('api repos/upstream/moved/issues/1');
    expect(assignees.map(({ login, placeholder }) => `${login} ${placeholder ?? false}`).sort()).toEqual([
      'admin false',
      'bob true',
      'foo- true',
    ]);
    expect(await bob.ok('issue status -R upstream/moved')).not.toContain('Imported');
    expect(await admin.ok('issue status -R upstream/moved')).toContain('Imported');
  });
});

describe('what Crowsnest lacks', () => {
  let gh;
  beforeAll(async () => {
    const repo = await createRepo('lacking');
    gh = repo.gh;
    await alice.api('POST', `${repo.path}/pulls`, { title: 'Pull', head: 'feature' });
    for (const title of ['One', 'Two']) await alice.api('POST', `${repo.path}/issues`, { title });
  });

  it.each([
    ['pr diff 1', 'Crowsnest has no git data'],
    ['pr diff 1 --patch', 'Crowsnest has no git data'],
    ['repo clone acme/lacking', 'Crowsnest has no git data'],
    ['pr checks 1', 'does not support checks'],
    ['pr review 1 --approve', 'does not support reviews'],
    ['pr edit 1 --add-reviewer bob', 'does not support reviews'],
    ['pr merge 1 --auto --merge', 'does not support auto-merge'],
    ['issue edit 2 --add-project Plan', 'does not support projects'],
    ['issue edit 2 --parent 3', 'does not support sub-issues'],
    ['issue edit 2 --add-blocked-by 3', 'does not support dependencies'],
    ['issue create --title Typed --body Text --type Bug', 'does not support issue types'],
    ['issue close 2 --duplicate-of 3', 'does not support links to the original'],
    ['issue pin 2', 'does not support pinning'],
  ])('refuses gh %s', async (command, reason) => {
    expect(await gh.fails(command)).toContain(reason);
  });

  it('refuses gh pr checkout', async () => {
    execFileSync('git', ['init', '--quiet'], { cwd: gh.home });
    execFileSync('git', ['remote', 'add', 'origin', `${gh.url}/acme/lacking.git`], { cwd: gh.home });
    // A git remote never matches a `GH_HOST` that has a port.
    const { host, hostname } = new URL(gh.url);
    const inClone = gh.with({ GH_HOST: hostname, GH_REPO: `${host}/acme/lacking` });
    expect(await inClone.fails('pr checkout 1')).toContain('Crowsnest has no git data');
  });
});
