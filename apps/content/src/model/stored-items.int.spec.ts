import { ContentEntities } from '@crowsnest/entities';
import {
  Cleanup,
  createOrganization,
  createRepo,
  createTestUser,
  eventually,
  getStatus,
  injectFault,
} from '@crowsnest/testing';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { EntityFormatter } from 'dynamodb-toolbox/entity/actions/format';
import { ContentFixture } from '../testing/content-fixture';

const cleanup = new Cleanup();
let content, admin, mona, hubot, repo, scope;
beforeAll(async () => {
  content = await ContentFixture.open(cleanup);
  admin = await content.startReplica();
});
beforeEach(async () => {
  [mona, hubot] = [await createTestUser(admin, 'Mona'), await createTestUser(admin, 'Hubot')];
  repo = await createRepo(mona, { name: 'App' });
  scope = `${lower(mona)}#app`;
});
afterEach(async () => {
  // Whatever was written is a valid item of its dynamodb-toolbox entity.
  const entities = new ContentEntities(content.host.dynamo);
  for (const item of await content.items()) entities.named(item._et).build(EntityFormatter).format(item);
});
afterAll(() => cleanup.run());

const lower = ({ login }) => login.toLowerCase();
const stored = async (kind) =>
  (await content.items())
    .filter((item) => item._et === kind && item.scope === scope)
    .sort((a, b) => (a.PK + a.SK < b.PK + b.SK ? -1 : 1));
const at = async (PK, SK = PK) => (await content.items()).find((item) => item.PK === PK && item.SK === SK);
const issue = (fields) => mona.issues.create({ ...repo, title: 'Issue', ...fields });
const pull = (fields) => mona.pulls.create({ ...repo, title: 'Pull', head: 'fix', ...fields });
const comment = async (issue_number, body = 'Hello') =>
  (await hubot.issues.createComment({ ...repo, issue_number, body })).data.id;
const UUID_V7 = /^[\da-f]{8}-[\da-f]{4}-7/;

describe('the stored items', () => {
  it('of accounts and repositories have the documented keys, in lower case', async () => {
    const org = await createOrganization(admin, mona);
    await mona.users.updateAuthenticated({ email: 'mona@acme.example', bio: 'Hi', payment_plan_id: 'pro' });
    const under = (key, ...indexes) =>
      Object.fromEntries(
        indexes.flatMap((index) => [
          [`${index}PK`, key],
          [`${index}SK`, key],
        ]),
      );
    const [user, organization, repository] = [
      `ACCOUNT#${lower(mona)}`,
      `ACCOUNT#${org.toLowerCase()}`,
      `REPO#${scope}`,
    ];
    expect(await at(user)).toMatchObject({
      ...under(user, 'GSI1', 'GSI3'),
      username: mona.login,
      email: 'mona@acme.example',
      bio: 'Hi',
      payment_plan_id: 'pro',
    });
    expect(await at(organization)).toMatchObject({ ...under(organization, 'GSI1', 'GSI3'), org_name: org });
    expect(await at(repository)).toMatchObject({
      ...under(repository, 'GSI1', 'GSI2'),
      GSI3PK: user,
      owner: mona.login,
      repo_name: 'App',
      is_private: false,
    });
  });

  it("an issue is in its repository's partition, under its padded number", async () => {
    await issue({ body: 'Text', labels: ['bug'], assignees: [hubot.login] });
    expect(await at(`REPO#${scope}`, 'ISSUE#000001')).toMatchObject({
      ...{ repo_owner: mona.login, repo_name: 'App', issue_number: 1, title: 'Issue', body: 'Text', status: 'open' },
      ...{ author: mona.login, assignees: [hubot.login], labels: ['bug'] },
    });
  });

  it("a pull request has its own partition, and is in its repository's GSI1", async () => {
    await pull();
    await mona.pulls.merge({ ...repo, pull_number: 1, merge_commit_sha: 'abc123' });
    expect(await at(`PR#${scope}#000001`)).toMatchObject({
      ...{ GSI1PK: `PR#${scope}`, GSI1SK: 'PR#000001', pr_number: 1, status: 'merged' },
      ...{ source_branch: 'fix', target_branch: 'main', merge_commit_sha: 'abc123' },
    });
  });

  it('comments are item collections under their parent, in the order of their ids', async () => {
    await issue();
    await pull();
    const ids = await Promise.all(Array.from({ length: 12 }, () => comment(1)));
    await comment(2);
    await hubot.pulls.createReviewComment({
      ...repo,
      pull_number: 2,
      body: 'Why?',
      commit_id: 'abc123',
      path: 'a.ts',
      line: 7,
    });

    const [onIssue, onPull] = [await stored('IssueComment'), await stored('PRComment')];
    expect(onIssue.map(({ id }) => id)).toEqual(ids.sort());
    expect(onIssue[0]).toMatchObject({
      ...{
        PK: `ISSUECOMMENT#${scope}#1`,
        SK: `ISSUECOMMENT#${onIssue[0].comment_id}`,
        comment_id: expect.stringMatching(UUID_V7),
      },
      ...{ issue_number: 1, content: 'Hello', author: hubot.login },
    });
    expect(
      onPull.map((item) => [item.PK, item.SK === `PRCOMMENT#${item.comment_id}`, item.file_path, item.line_number]),
    ).toEqual([
      [`PRCOMMENT#${scope}#2`, true, undefined, undefined],
      [`PRCOMMENT#${scope}#2`, true, 'a.ts', 7],
    ]);
  });

  it('each kind of target is a partition of reactions, several to a user', async () => {
    await issue();
    await pull();
    for (const number of [1, 2]) {
      for (const content of ['+1', 'heart'])
        await hubot.reactions.createForIssue({ ...repo, issue_number: number, content });
      await hubot.reactions.createForIssueComment({ ...repo, comment_id: await comment(number), content: 'rocket' });
    }
    const [[onIssue], [onPull]] = [await stored('IssueComment'), await stored('PRComment')];
    const row = (prefix, target_type, id, emoji) => [
      `${prefix}REACTION#${scope}#${id}`,
      `USER#${lower(hubot)}#${emoji}`,
      target_type,
      id,
      emoji,
    ];
    expect(
      (await stored('Reaction')).map((item) => [
        item.PK,
        item.SK,
        item.target_type,
        item.target_id,
        item.reaction_type,
      ]),
    ).toEqual([
      row('ISSUECOMMENT', 'issue_comment', onIssue.comment_id, '🚀'),
      row('ISSUE', 'issue', '1', '❤️'),
      row('ISSUE', 'issue', '1', '👍'),
      row('PRCOMMENT', 'pr_comment', onPull.comment_id, '🚀'),
      row('PR', 'pr', '2', '❤️'),
      row('PR', 'pr', '2', '👍'),
    ]);
  });

  it("a fork is under its source and in GSI2, and a star is in its user's partition", async () => {
    await hubot.repos.createFork(repo);
    await hubot.activity.starRepoForAuthenticatedUser(repo);
    expect(await at(`REPO#${scope}`, `FORK#${lower(hubot)}`)).toMatchObject({
      ...{ GSI2PK: `REPO#${scope}`, GSI2SK: `FORK#${lower(hubot)}` },
      ...{ original_owner: mona.login, original_repo: 'App', fork_owner: hubot.login, fork_repo: 'App' },
    });
    expect(await at(`ACCOUNT#${lower(hubot)}`, `STAR#${scope}`)).toMatchObject({
      username: hubot.login,
      repo_owner: mona.login,
      repo_name: 'App',
    });
  });

  it('keep their key prefix after a rename, and a later owner of the name gets a suffix', async () => {
    await mona.repos.update({ ...repo, name: 'Moved' });
    await createRepo(mona, { name: 'App' });
    await issue({ title: 'Later' });
    await issue({ repo: 'Moved', title: 'First' });
    expect([
      (await at(`REPO#${scope}`, 'ISSUE#000001')).title,
      (await at(`REPO#${scope}~2`, 'ISSUE#000001')).title,
    ]).toEqual(['First', 'Later']);
  });
});

describe('the rules', () => {
  it('issues are numbered from 1 in each repository, up to 999,999', async () => {
    const other = await createRepo(mona);
    expect([(await issue()).data.number, (await issue()).data.number, (await issue(other)).data.number]).toEqual([
      1, 2, 1,
    ]);
    await content.put({ ...(await at(`COUNTER#${scope}`)), current_number: 999_998 });
    expect((await issue()).data.number).toBe(999_999);
    for (const create of [issue, pull]) await expect(create()).rejects.toThrow('cannot pass 999,999');
    expect((await mona.issues.listForRepo(repo)).data.map(({ number }) => number)).toEqual([999_999, 2, 1]);
  });

  it('pull requests share that sequence, and one counter', async () => {
    expect([(await pull()).data.number, (await issue()).data.number, (await pull()).data.number]).toEqual([1, 2, 3]);
    expect(await at(`COUNTER#${scope}`)).toMatchObject({ current_number: 3 });
  });

  it('a comment needs a parent, and is hidden with it', async () => {
    await issue();
    const comment_id = await comment(1);
    await mona.request('DELETE /repos/{owner}/{repo}/issues/1', repo);
    await expect(comment(1)).rejects.toMatchObject({ status: 410 });
    await expect(comment(2)).rejects.toMatchObject({ status: 404 });
    expect([
      await getStatus(mona.issues.getComment({ ...repo, comment_id })),
      (await mona.issues.listCommentsForRepo(repo)).data,
    ]).toEqual([404, []]);
    expect([(await stored('IssueComment')).length, (await stored('Issue')).length]).toEqual([1, 1]);
  });

  it('a reaction needs a target, is unique for a user and type, and is deleted with its comment', async () => {
    await issue();
    const target = { ...repo, comment_id: await comment(1) };
    const people = await Promise.all(Array.from({ length: 7 }, () => createTestUser(admin)));
    const words = ['+1', '-1', 'laugh', 'confused', 'heart', 'hooray', 'rocket', 'eyes', 'eyes'];
    await Promise.all(
      people.flatMap((person) =>
        words.map((word) => person.reactions.createForIssueComment({ ...target, content: word })),
      ),
    );
    expect([
      (await stored('Reaction')).length,
      (await mona.issues.getComment(target)).data.reactions.total_count,
    ]).toEqual([56, 56]);

    await mona.issues.deleteComment(target);
    expect(await getStatus(mona.reactions.createForIssueComment({ ...target, content: '+1' }))).toBe(404);
    for (const kind of ['Reaction', 'ReactionById', 'IssueComment', 'CommentId'])
      expect(await stored(kind)).toEqual([]);
  });

  it('a fork has both ends: deleting it removes its item, and deleting its source detaches it', async () => {
    const fork = { ...repo, owner: hubot.login };
    await hubot.repos.createFork(repo);
    await hubot.repos.delete(fork);
    expect([await stored('Fork'), (await mona.repos.get(repo)).data.forks_count]).toEqual([[], 0]);

    await hubot.repos.createFork(repo);
    await mona.repos.delete(repo);
    expect([
      await stored('Fork'),
      (await hubot.repos.get(fork)).data.fork,
      await getStatus(hubot.repos.createFork(repo)),
    ]).toEqual([[], false, 404]);
  });

  it('stars are many to many, and each keeps the time when it was first given', async () => {
    const repos = [repo, await createRepo(hubot)];
    const starAll = () =>
      Promise.all(
        [mona, hubot].flatMap((person) =>
          repos.map((starred) => person.activity.starRepoForAuthenticatedUser(starred)),
        ),
      );
    await starAll();
    const stars = await stored('Star');
    await starAll();
    expect([await stored('Star'), stars.map(({ created_at }) => Date.parse(created_at) > 0)]).toEqual([
      stars,
      [true, true],
    ]);
    expect(
      (await mona.activity.listReposStarredByAuthenticatedUser()).data.map(({ stargazers_count }) => stargazers_count),
    ).toEqual([2, 2]);
  });

  it('GSI4 follows an issue as it opens, closes and is deleted', async () => {
    const place = async () => (await stored('Issue')).map(({ GSI4PK, GSI4SK }) => [GSI4PK, GSI4SK])[0];
    await issue();
    expect(await place()).toEqual([`REPO#${scope}`, 'ISSUE#OPEN#999998']);
    await mona.issues.update({ ...repo, issue_number: 1, state: 'closed' });
    expect(await place()).toEqual([`REPO#${scope}`, '#ISSUE#CLOSED#000001']);
    await mona.request('DELETE /repos/{owner}/{repo}/issues/1', repo);
    expect(await place()).toEqual([undefined, undefined]);
  });
});

describe('the table', () => {
  it('holds the largest allowed issues, many at once', async () => {
    const assignees = (await Promise.all(Array.from({ length: 10 }, () => createTestUser(admin, 'x'.repeat(30))))).map(
      ({ login }) => login,
    );
    const labels = Array.from({ length: 100 }, (_, index) => `${index}`.padStart(2, '0') + '😀'.repeat(48));
    const largest = { title: '😀'.repeat(255), body: '\u0001'.repeat(262_144), labels, assignees };
    await Promise.all(Array.from({ length: 16 }, () => issue(largest)));
    const { data } = await mona.issues.get({ ...repo, issue_number: 16 });
    expect([data.title, data.body === largest.body, data.labels.length, data.assignees.length]).toEqual([
      largest.title,
      true,
      100,
      10,
    ]);
    await mona.repos.delete(repo);
    await eventually(async () => expect(await stored('Issue')).toEqual([]));
  });

  it('allocates unique, increasing ids across blocks', async () => {
    const item = await at(`REPO#${scope}`);
    const neighbour = (await mona.repos.get(await createRepo(mona))).data.id;
    await content.put({ ...item, last_id: item.id + 99_998 });
    const ids = [(await issue()).data.id, (await issue()).data.id, (await issue()).data.id];
    expect([ids[0] < neighbour, ids[1] > neighbour, ids[2] - ids[1]]).toEqual([true, true, 1]);
  });

  it('is trusted over an index that lags', async () => {
    await issue();
    await issue();
    const answers = [];
    const recording = injectFault(content.host.dynamo, 'Query', Infinity, async (input, send) => {
      if (input.IndexName !== 'GSI4') return send(input);
      const known = answers.find(([asked]) => asked === JSON.stringify(input));
      if (!known) answers.push([JSON.stringify(input), await send(input)]);
      return (known ?? answers.at(-1))[1];
    });
    const open = async () => (await mona.issues.listForRepo(repo)).data.map(({ number, title }) => [number, title]);
    await open();
    await mona.issues.update({ ...repo, issue_number: 1, title: 'Fresh' });
    await mona.issues.update({ ...repo, issue_number: 2, state: 'closed' });
    const seen = await open();
    recording.left = 0;
    expect(seen).toEqual([[1, 'Fresh']]);
  });
});
