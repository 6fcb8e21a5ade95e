import { contentEventSchema, TOPICS } from '@crowsnest/contracts';
import {
  cancelTransaction,
  Cleanup,
  createOctokit,
  createRepo,
  createTestUser,
  eventually,
  getStatus,
  injectFault,
  loseResponse,
  parseRecords,
  recordTopic,
} from '@crowsnest/testing';
import { groupBy, sleep } from '@crowsnest/utils';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import fc from 'fast-check';
import { ContentFixture } from '../testing/content-fixture';

const cleanup = new Cleanup();
let content, replicas, published;
beforeAll(async () => {
  content = await ContentFixture.open(cleanup);
  replicas = [await content.startReplica(), await content.startReplica()];
  published = recordTopic(content.host.bus, TOPICS.contentEvents, cleanup);
});
afterAll(() => cleanup.run());

const range = (length) => Array.from({ length }, (_, index) => index + 1);

/** As a consumer sees them, which skips the numbers that it has applied. */
function getEvents(id) {
  const events = [];
  for (const event of parseRecords(published)) {
    if (event.subject === String(id) && event.subjectsequence > (events.at(-1)?.subjectsequence ?? 0))
      events.push(contentEventSchema.parse(event));
  }
  return events;
}

describe('through two replicas', () => {
  it('500 concurrent creates get the numbers 1 to 500, and share transactions', async () => {
    const mona = await createTestUser(replicas[0]);
    const repo = await createRepo(mona);
    const clients = replicas.map((gateway) => createOctokit(gateway.as(mona.api.token)));
    // A store that takes its time, so that creates wait for each other.
    const transactions = injectFault(content.host.dynamo, 'TransactWriteItems', 10_000, (input, send) =>
      sleep(100).then(() => send(input)),
    );
    const answers = await Promise.all(
      range(500).map((index) => {
        const { issues, pulls } = clients[index % 2];
        return index % 3
          ? issues.create({ ...repo, title: 'Issue' })
          : pulls.create({ ...repo, title: 'Pull', head: `fix-${index}` });
      }),
    );
    expect(answers.map(({ data }) => data.number).sort((a, b) => a - b)).toEqual(range(500));
    expect(new Set(answers.map(({ data }) => data.id)).size).toBe(500);
    expect(10_000 - transactions.left).toBeLessThan(250);
    transactions.left = 0;
    expect((await mona.repos.get(repo)).data.open_issues_count).toBe(500);
  });

  it('any operations, racing, leave every count equal to a recount, and no orphan', async () => {
    const people = await Promise.all(range(3).map(() => createTestUser(replicas[0])));
    const commentIds = [];
    const anyComment = (pick) => commentIds.at(-1 - (pick % 3)) ?? 1;
    const word = (pick) => ['+1', 'heart'][pick % 2];
    const OPERATIONS = [
      (R) => ['POST', `${R}/issues`, { title: 'Issue' }],
      (R) => ['POST', `${R}/pulls`, { title: 'Pull', head: 'fix' }],
      (R, n, pick) => ['PATCH', `${R}/issues/${n}`, { state: pick % 2 ? 'open' : 'closed' }],
      (R, n) => ['PUT', `${R}/pulls/${n}/merge`],
      (R, n, pick) => ['DELETE', `${R}/issues/${pick % 4 ? 99 : n}`],
      (R, n) => ['POST', `${R}/issues/${n}/comments`, { body: 'Hello' }],
      (R, n) => ['POST', `${R}/issues/${n}/comments`, { body: 'Again' }],
      (R, n) => ['POST', `${R}/pulls/${n}/comments`, { body: 'Why?', commit_id: 'abc123', path: 'a.ts' }],
      (R, _, pick) => ['DELETE', `${R}/issues/comments/${anyComment(pick)}`],
      (R, n, pick) => ['POST', `${R}/issues/${n}/reactions`, { content: word(pick) }],
      (R, _, pick) => ['POST', `${R}/issues/comments/${anyComment(pick)}/reactions`, { content: word(pick) }],
      (R, _, pick) => [pick % 3 ? 'PUT' : 'DELETE', R.replace('/repos', '/user/starred')],
      (R) => ['POST', `${R}/forks`],
      (R, _, pick, me) => [
        'DELETE',
        R.replace(people[0].login, pick % 10 ? me.login.replace(people[0].login, 'nobody') : me.login),
      ],
      (R, _, pick, me) => ['PATCH', R.replace(people[0].login, me.login), { private: pick % 2 === 0 }],
    ];
    const operation = fc.record({
      kind: fc.nat(OPERATIONS.length - 1),
      who: fc.nat(2),
      gateway: fc.nat(1),
      number: fc.integer({ min: 1, max: 4 }),
      pick: fc.nat(99),
    });
    const waves = fc.array(fc.array(operation, { minLength: 8, maxLength: 16 }), { minLength: 8, maxLength: 8 });
    const succeeded = new Set();

    for (const scenario of fc.sample(waves, { seed: 20_261_204, numRuns: 10, unbiased: true })) {
      const repo = await createRepo(people[0]);
      for (const { login } of people.slice(1)) await people[0].repos.addCollaborator({ ...repo, username: login });
      const perform = async ({ kind, who, gateway, number, pick }) => {
        const [method, path, body] = OPERATIONS[kind](`/repos/${repo.owner}/${repo.repo}`, number, pick, people[who]);
        const response = await replicas[gateway].as(people[who].api.token).send(method, `/api/v3${path}`, body);
        expect(response.status).toBeLessThan(500);
        if (response.status < 300) succeeded.add(kind);
        if (response.body.issue_url && !response.body.number) commentIds.push(response.body.id);
      };
      for (const wave of scenario) await Promise.all(wave.map(perform));
    }
    expect(succeeded.size).toBe(OPERATIONS.length);

    await eventually(async () => expect((await content.items()).filter((item) => item._et === 'Purge')).toEqual([]));
    const items = await content.items();
    const of = (...kinds) => items.filter((item) => kinds.includes(item._et));
    const repos = of('Repository');
    const numberOf = (item) => item.issue_number ?? item.pr_number;
    for (const [scope, inside] of groupBy(
      items.filter((item) => item.scope && item._et !== 'RepoName'),
      (item) => item.scope,
    )) {
      const all = (...kinds) => inside.filter((item) => kinds.includes(item._et));
      const living = (kind, isOpen) =>
        all(kind).filter((item) => !item.deleted_at && (item.status === 'open') === isOpen).length;
      const [[repo], threads, comments] = [
        all('Repository'),
        all('Issue', 'PullRequest'),
        all('IssueComment', 'PRComment'),
      ];
      expect(repo).toMatchObject({
        ...{ open_issues: living('Issue', true), closed_issues: living('Issue', false), stars: all('Star').length },
        ...{
          open_pulls: living('PullRequest', true),
          closed_pulls: living('PullRequest', false),
          forks: all('Fork').length,
        },
      });
      expect(threads.map(numberOf).sort((a, b) => a - b)).toEqual(range(all('Counter')[0]?.current_number ?? 0));
      expect(
        all('Fork')
          .map((link) => link.fork_scope)
          .sort(),
      ).toEqual(
        repos
          .filter(({ parent }) => parent === scope)
          .map((fork) => fork.scope)
          .sort(),
      );
      expect(comments.map((comment) => numberOf(comment) + (comment.file_path ? ' line' : '')).sort()).toEqual(
        threads
          .flatMap((thread) => [
            ...range(thread.comments).map(() => `${numberOf(thread)}`),
            ...range(thread.review_comments ?? 0).map(() => `${numberOf(thread)} line`),
          ])
          .sort(),
      );
      const counted = [...threads, ...comments].flatMap((target) =>
        Object.entries(target.reactions ?? {}).flatMap(([emoji, count]) =>
          range(count).map(() => `${target.comment_id ?? numberOf(target)} ${emoji}`),
        ),
      );
      for (const kind of ['Reaction', 'ReactionById'])
        expect(
          all(kind)
            .map((found) => `${found.target_id} ${found.reaction_type}`)
            .sort(),
        ).toEqual(counted.sort());
      expect(all('CommentId')).toHaveLength(comments.length);

      await eventually(() =>
        expect(getEvents(repo.id).map(({ subjectsequence }) => subjectsequence)).toEqual(range(repo.events)),
      );
      expect(getEvents(repo.id).at(-1).data.repository).toMatchObject({
        stars: repo.stars,
        forks: repo.forks,
        openIssues: repo.open_issues,
      });
    }
    expect(repos.filter(({ parent }) => parent && !repos.some(({ scope }) => scope === parent))).toEqual([]);
    for (const user of of('User')) {
      const owned = (isPrivate) =>
        repos.filter(({ owner, is_private }) => owner === user.username && is_private === isPrivate).length;
      expect([user.public_repos, user.private_repos]).toEqual([owned(false), owned(true)]);
    }
  });
});

describe('a write', () => {
  it('is retried after conflicts, and leaves no gap when its response is lost', async () => {
    const mona = await createTestUser(replicas[0]);
    const repo = await createRepo(mona);
    const create = () => mona.issues.create({ ...repo, title: 'Issue' });
    injectFault(content.host.dynamo, 'TransactWriteItems', 2, cancelTransaction('TransactionConflict'));
    await create();
    injectFault(content.host.dynamo, 'TransactWriteItems', 1, loseResponse);
    expect(await getStatus(create())).toBe(503);
    const { id } = (await mona.repos.get(repo)).data;
    expect((await create()).data.number).toBe(3);
    await eventually(() => expect(getEvents(id).map(({ data }) => data.thread?.number)).toEqual([undefined, 1, 2, 3]));
  });

  it('emits an event with the resulting state, unless it changed nothing', async () => {
    const [mona, hubot] = [await createTestUser(replicas[0]), await createTestUser(replicas[0])];
    const repo = await createRepo(mona);
    const { id } = (await mona.repos.get(repo)).data;
    const issue = { ...repo, issue_number: 1 };
    await mona.issues.create({ ...repo, title: 'Issue', body: 'x'.repeat(200_000), labels: ['bug'] });
    for (let repeat = 0; repeat < 2; repeat++) {
      await mona.issues.update({ ...issue, state: 'closed', labels: ['bug'] });
      await hubot.reactions.createForIssue({ ...issue, content: '+1' });
      await hubot.activity.starRepoForAuthenticatedUser(repo);
      await hubot.repos.createFork(repo);
      await mona.repos.update({ ...repo, name: 'renamed' });
    }
    await hubot.issues.createComment({ ...issue, body: 'Hello' });
    await mona.repos.delete(repo);

    await eventually(() =>
      expect(getEvents(id).map(({ type }) => type.slice('crowsnest.'.length, -'.v1'.length))).toEqual([
        ...['repository.created', 'label.created', 'issue.opened', 'issue.closed', 'reaction.created', 'star.created'],
        ...['fork.created', 'repository.renamed', 'comment.created', 'repository.deleted'],
      ]),
    );
    expect(getEvents(id)[3].data).toMatchObject({
      actor: mona.login,
      repository: { id, openIssues: 0, closedIssues: 1 },
      thread: {
        number: 1,
        status: 'closed',
        stateReason: 'completed',
        labels: ['bug'],
        excerpt: `${'x'.repeat(499)}…`,
      },
    });
  });
});

describe('a user who has never called', () => {
  it('becomes known through account-events', async () => {
    const { body: user } = await replicas[0].post('/api/v1/users', { login: 'Quiet' });
    await eventually(async () =>
      expect((await content.items()).find(({ username }) => username === 'Quiet')).toMatchObject({
        account_id: user.id,
      }),
    );
  });
});
