import { Cleanup } from '@crowsnest/platform';
import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import { TOPICS } from '@crowsnest/contracts';
import { eventually } from '@crowsnest/testing';
import { range } from 'es-toolkit';
import { findMirrorOf, findPullByCommit } from '../model/mirror-lookups';
import { ContentTable } from '../store/content-table';
import { MirrorFixture } from '../testing/mirror-fixture';

const cleanup = new Cleanup();
let fixture, github, api;
beforeAll(async () => {
  fixture = await MirrorFixture.start(cleanup);
  ({ github, api } = fixture);
});
afterEach(async () => {
  await fixture.removeMirrors();
  expect(github.schemaErrors).toEqual([]);
});
afterAll(() => cleanup.run());

const read = async (path) => (await api.get(path)).body;

const hourOf = (index) => `${new Date(Date.UTC(2024, 0, 1, index)).toISOString().slice(0, 19)}Z`;

function addRepo(threads, comments = 0) {
  const repo = github.addContentRepo();
  const all = range(threads).map((index) => repo.content.addThread({ created_at: hourOf(index) }));
  for (const index of range(comments))
    repo.content.addComment(all[index % threads], { created_at: hourOf(threads + index) });
  return repo;
}

/** The copy has each of GitHub's issues and comments once, and its counts agree. */
async function expectComplete({ name, content }, path) {
  const [issues, comments] = [await fixture.list(name, 'issues'), await fixture.list(name, 'issues/comments')];
  const describeIssue = ({ number, title, updated_at }, count) => `${number} ${title} ${updated_at} ${count}`;
  const countComments = (thread) => content.comments.filter(({ number }) => number === thread.number).length;
  expect(issues.map((issue) => describeIssue(issue, issue.comments))).toEqual(
    content.threads.map((thread) => describeIssue(thread, countComments(thread))).reverse(),
  );
  expect(comments.map(({ id, body }) => [id, body])).toEqual(content.comments.map(({ id, body }) => [id, body]));
  expect(await read(path)).toMatchObject({
    status: 'ok',
    error: null,
    issueCount: issues.length,
    commentCount: comments.length,
  });
}

describe('an import', () => {
  it("keeps GitHub's numbers, authors, times, labels, milestones and reaction counts, and notifies nobody", async () => {
    await api.createUser('ada');
    const events = fixture.service.record(TOPICS.contentEvents);
    const { name, content } = github.addContentRepo({ name: 'whole/api', description: 'The API', topics: ['go'] });
    const [bug, milestone] = [content.addLabel('bug'), content.addMilestone(4, 'v2')];
    content.addLabel('unused');
    const times = { created_at: hourOf(1), updated_at: hourOf(9), closed_at: hourOf(5) };
    const issue = content.addThread({
      ...{
        number: 7,
        user: 'ada',
        body: 'Ask @ada',
        state: 'closed',
        state_reason: 'not_planned',
        locked: true,
        ...times,
      },
      ...{ labels: [bug], milestone, assignees: ['grace'], reactions: { '+1': 3, eyes: 1 } },
    });
    const [sha, merge_commit_sha] = ['a'.repeat(40), 'b'.repeat(40)];
    const pull = content.addThread({
      ...{ state: 'closed', ...times },
      pull: { head: 'fix', sha, headOwner: 'grace', merged_at: hourOf(5), merge_commit_sha },
    });
    const comment = content.addComment(issue, { user: 'grace', created_at: hourOf(2), reactions: { heart: 2 } });
    content.addComment(pull, { path: 'src/a.go', line: 12, created_at: hourOf(3) });
    const path = await fixture.mirror(name);

    const get = async (rest) => (await fixture.octokit.request(`GET /repos/${name}${rest}`)).data;
    expect(await get('')).toMatchObject({
      ...{ full_name: name, description: 'The API', topics: ['go'], created_at: '2020-01-01T00:00:00Z' },
      ...{ mirror_url: `https://github.example/${name}`, mirror_synced_at: content.time, open_issues_count: 0 },
    });
    expect(await get('/issues/7')).toMatchObject({
      ...{ state: 'closed', state_reason: 'not_planned', locked: true, comments: 1, ...times },
      user: { login: 'ada', placeholder: true, html_url: 'https://github.example/ada' },
      author_association: 'CONTRIBUTOR',
      assignees: [{ login: 'grace' }],
      labels: [{ name: 'bug', color: 'd73a4a' }],
      milestone: { number: 4, title: 'v2', closed_issues: 1 },
      reactions: { total_count: 4, '+1': 3, eyes: 1 },
    });
    expect(await get('/pulls/8')).toMatchObject({
      ...{ merged: true, merged_at: hourOf(5), merge_commit_sha, review_comments: 1, updated_at: hourOf(9) },
      head: { label: 'grace:fix', sha },
      base: { ref: 'main' },
    });
    expect(await get('/issues/7/comments')).toMatchObject([
      { id: comment.id, user: { login: 'grace' }, created_at: hourOf(2), reactions: { heart: 2 } },
    ]);
    expect(await get('/pulls/8/comments')).toMatchObject([{ path: 'src/a.go', line: 12 }]);
    expect((await get('/labels')).map((label) => label.name)).toEqual(['bug', 'unused']);
    expect(await read(path)).toMatchObject({ status: 'ok', issueCount: 1, pullCount: 1, commentCount: 2 });

    const reader = fixture.service.get(ContentTable).reader();
    const repo = await findMirrorOf(reader, 'WHOLE/api');
    const found = await Promise.all(
      [sha, merge_commit_sha, 'c'.repeat(40)].map((of) => findPullByCommit(reader, repo, of)),
    );
    expect(found.map((of) => of?.pr_number)).toEqual([8, 8, undefined]);

    const getOwn = () =>
      events.map(({ value }) => JSON.parse(value).data).filter((data) => data.repository?.fullName === name);
    await eventually(() => expect(getOwn().filter((data) => data.comment)).toHaveLength(2));
    expect(
      getOwn().filter((data) => !data.repository.isMirror || data.mentions || data.discussion || data.actor),
    ).toEqual([]);
  });

  it('takes gaps in numbers, no user, odd logins, NUL, long titles and the largest bodies', async () => {
    const { name, content } = github.addContentRepo({ name: 'name_corp/odd' });
    const logins = [null, 'dependabot[bot]', 'foo-', 'name_corp'];
    const [title, body] = ['é'.repeat(256), `a\0b${'\x01'.repeat(262_000)}`];
    for (const [index, user] of logins.entries())
      content.addComment(content.addThread({ number: 10 ** index + 2, user, title, body }), { user, body });
    content.addThread({ number: 1_000_000 });
    const path = await fixture.mirror(name);
    expect(await read(path)).toMatchObject({
      status: 'ok',
      error: expect.stringMatching(/left out: .*issues\/1000000 \(number/),
    });

    const shown = logins.map((login) => ({ user: { login: login ?? 'ghost' }, body }));
    expect((await fixture.list(name, 'issues')).reverse()).toMatchObject(
      shown.map((fields, index) => ({ ...fields, title, number: 10 ** index + 2 })),
    );
    expect(await fixture.list(name, 'issues/comments')).toMatchObject(shown);
    const [byBot] = await read(`/api/v3/repos/${name}/issues?creator=${encodeURIComponent('dependabot[bot]')}`);
    expect(await read(new URL(byBot.user.url).pathname)).toMatchObject({ login: 'dependabot[bot]', type: 'Bot' });
    expect((await api.get(`/api/v3/repos/${name}/issues/4`)).status).toBe(404);
  });

  it('goes on from page 2 of 3 after a failure and a restart, following cursors', async () => {
    const repo = addRepo(210, 30);
    repo.content.intercept = (list, query) => (list === 'issues' && query.has('after') ? 502 : undefined);
    const path = await fixture.mirror(repo.name);
    expect(await read(path)).toMatchObject({ status: 'importing', issueCount: 100, syncedAt: null });
    expect((await read(path)).error).toContain('GitHub does not answer');

    const pages = [];
    repo.content.intercept = (list, query) =>
      void (list === 'issues' && query.get('sort') === 'created' && pages.push(query.has('after')));
    await fixture.service.restart();
    await fixture.sync({ minutes: 1 });
    expect(pages).toEqual([true, true]);
    await expectComplete(repo, path);
  });

  it('waits out the rate limit', async () => {
    const repo = addRepo(3, 5);
    repo.content.intercept = (list) => void (list === 'pulls' && (github.outage = 'spent'));
    const path = await fixture.mirror(repo.name);
    expect(await read(path)).toMatchObject({ status: 'importing', error: expect.stringContaining('rate limit') });
    repo.content.intercept = github.outage = undefined;
    const calls = github.calls.length;
    await fixture.sync({ minutes: 29 });
    expect(github.calls).toHaveLength(calls);
    await fixture.sync({ minutes: 2 });
    await expectComplete(repo, path);
  });

  it('leaves most of the rate limit to watches and logs', async () => {
    await fixture.sync({ hours: 1 });
    const repo = addRepo(3, 5);
    const charged = github.charged;
    github.hourlyLimit = 30;
    const path = await fixture.mirror(repo.name);
    expect(github.charged - charged).toBe(9);
    expect(await read(path)).toMatchObject({ status: 'importing', error: expect.stringContaining('watches and logs') });
    github.hourlyLimit = 5_000;
    await fixture.sync({ hours: 1 });
    await expectComplete(repo, path);
  });

  it('misses nothing that changes while it pages, and gets past the deepest page that GitHub serves', async () => {
    const repo = addRepo(5, 320);
    const { content } = repo;
    content.maxPage = 2;
    content.intercept = (list, query) => {
      if (list !== 'issues/comments' || query.get('page') !== '2') return;
      content.intercept = undefined;
      content.update(content.comments[3], { body: 'Edited after its page was read' });
      content.update(content.threads[0], { title: 'Renamed after its list was read' });
      content.addComment(content.addThread());
    };
    await expectComplete(repo, await fixture.mirror(repo.name));
  });

  it('counts a list that GitHub does not serve as empty, and does not ask for it at every poll', async () => {
    const repo = addRepo(2);
    repo.content.intercept = (list) => (list === 'issues' ? undefined : 404);
    await expectComplete(repo, await fixture.mirror(repo.name));
    const charged = github.charged;
    await fixture.sync({ minutes: 10 });
    expect(github.charged).toBe(charged);
  });
});

describe('polling', () => {
  it('costs no quota in a quiet hour, even after a bulk change', async () => {
    const repo = github.addContentRepo();
    for (let count = 0; count < 120; count++) repo.content.addThread({ created_at: hourOf(0) });
    const path = await fixture.mirror(repo.name);
    const [charged, calls] = [github.charged, github.calls.length];
    for (let count = 0; count < 12; count++) await fixture.sync({ minutes: 5 });
    expect(github.charged).toBe(charged);
    expect(github.calls.length - calls).toBeGreaterThan(12 * 7);
    expect((await read(path)).syncedAt).toBe(fixture.service.clock.now().toISOString());
  });

  it('follows changes, also two within one second, and more than a page of them', async () => {
    const repo = addRepo(130, 2);
    const { content } = repo;
    const path = await fixture.mirror(repo.name);
    const edited = content.update(content.threads[0], { title: 'First' });
    await fixture.sync({ minutes: 1 });
    edited.title = 'Second, in the same second';
    content.update(content.comments[0], { body: 'Edited' });
    await fixture.sync({ minutes: 1 });
    await expectComplete(repo, path);

    for (const thread of content.threads) content.update(thread, { title: 'All at once' });
    await fixture.sync({ minutes: 1 });
    content.addComment(content.addThread());
    await fixture.sync({ minutes: 1 });
    await expectComplete(repo, path);
  });

  it('follows the rename of a label and the closing of a milestone, which change no issue', async () => {
    const { name, content } = github.addContentRepo();
    const [label, milestone] = [content.addLabel('bug'), content.addMilestone(1, 'v1')];
    content.addThread({ labels: [label], milestone });
    await fixture.mirror(name);
    [label.name, milestone.state] = ['defect', 'closed'];
    await fixture.sync({ minutes: 5 });
    expect(await fixture.list(name, 'issues')).toMatchObject([
      { labels: [{ name: 'defect' }], milestone: { state: 'closed' } },
    ]);
    expect(await fixture.list(name, 'labels')).toHaveLength(1);
  });

  it('picks up the new repositories of an owner', async () => {
    github.addContentRepo({ name: 'fleet/one' });
    const path = await fixture.mirror('fleet');
    github.addContentRepo({ name: 'fleet/two' }).content.addThread();
    await fixture.sync({ minutes: 5 });
    expect(await read(path)).toMatchObject({ target: 'fleet/*', status: 'ok', repoCount: 2, issueCount: 1 });
    expect((await read(`${path}/repos`)).items.map(({ repo }) => repo)).toEqual(['fleet/one', 'fleet/two']);
  });
});

describe('the full pass', () => {
  it('finds deletions, transfers and reaction counts, which change no update time', async () => {
    const [repo, other] = [addRepo(60, 4), addRepo(1)];
    const { name, content } = repo;
    const [label, milestone] = [content.addLabel('bug'), content.addMilestone(1, 'v1')];
    const [first, deleted, moved] = content.threads;
    Object.assign(content.threads[4], { labels: [label], milestone });
    const path = await fixture.mirror(name);

    content.threads[4].reactions = { rocket: 5 };
    content.transfers.set(moved.number, `/repos/${other.name}/issues/1`);
    for (const item of [
      content.comments.find(({ number }) => number === first.number),
      deleted,
      moved,
      label,
      milestone,
    ])
      content.delete(item);
    await fixture.sync({ hours: 1 });

    const numbers = (await fixture.list(name, 'issues')).map(({ number }) => number);
    expect(numbers).toEqual(content.threads.map(({ number }) => number).reverse());
    expect((await fixture.list(name, 'issues/comments')).map(({ id }) => id)).toEqual(
      content.comments.map(({ id }) => id),
    );
    expect(await read(`/api/v3/repos/${name}/issues/1`)).toMatchObject({ comments: 0 });
    expect(await read(`/api/v3/repos/${name}/issues/5`)).toMatchObject({
      reactions: { rocket: 5 },
      labels: [],
      milestone: null,
    });
    expect((await api.get(`/api/v3/repos/${name}/issues/2`)).status).toBe(410);
    expect(await read(path)).toMatchObject({ status: 'ok', issueCount: 58, commentCount: 1 });
  });

  it('keeps a comment that slips between two pages when another is deleted', async () => {
    const repo = addRepo(2, 110);
    const { content } = repo;
    const path = await fixture.mirror(repo.name);
    content.intercept = (list, query) => {
      if (list !== 'issues/comments' || query.get('page') !== '2') return;
      content.intercept = undefined;
      content.delete(content.comments[0]);
    };
    for (const count of [110, 109]) {
      expect((await api.post(`${path}/sync`)).status).toBe(202);
      await fixture.sync({ seconds: 1 });
      expect(await read(path)).toMatchObject({ commentCount: count });
    }
    await expectComplete(repo, path);
  });

  it('brings back the issues and comments that GitHub had only hidden for a while', async () => {
    const repo = addRepo(105, 6);
    const { content } = repo;
    const path = await fixture.mirror(repo.name);
    const { threads, comments } = content;
    Object.assign(content, { threads: threads.slice(0, 3), comments: comments.slice(0, 2) });
    await fixture.sync({ hours: 1 });
    expect(await read(path)).toMatchObject({ issueCount: 3, commentCount: 2 });

    Object.assign(content, { threads, comments });
    await fixture.sync({ hours: 1 });
    await expectComplete(repo, path);
  });

  it('keeps the issues of a repository that has turned them off', async () => {
    const repo = addRepo(2, 2);
    repo.content.addThread({ pull: { head: 'spam', sha: 'a'.repeat(40) } });
    const path = await fixture.mirror(repo.name);
    repo.areIssuesOff = true;
    Object.assign(repo.content, { threads: [], comments: [] });
    await fixture.sync({ hours: 1 });
    expect(await read(path)).toMatchObject({ status: 'ok', issueCount: 2, pullCount: 0, commentCount: 2 });
  });

  it('keeps a pull request that only the list of issues shows', async () => {
    const repo = addRepo(0);
    const { content } = repo;
    const threads = [content.addThread({ pull: { head: 'topic', sha: 'a'.repeat(40) } })];
    content.intercept = (list) => void (content.threads = list.startsWith('pulls') ? [] : threads);
    const path = await fixture.mirror(repo.name);
    await fixture.sync({ hours: 1 });
    expect(await read(path)).toMatchObject({ status: 'ok', pullCount: 1 });
  });

  it('deletes nothing if the repository goes out of sight in the middle', async () => {
    const repo = addRepo(3);
    const path = await fixture.mirror(repo.name);
    repo.content.intercept = (list, query) => {
      if (list !== 'issues' || query.get('sort') !== 'created') return;
      [repo.content.threads, repo.failure] = [[], 404];
    };
    await fixture.sync({ hours: 1 });
    expect(await read(path)).toMatchObject({ status: 'failing', issueCount: 3 });
  });
});

describe('a repository on GitHub', () => {
  it('is followed through a rename and into the archive, also if another takes its name', async () => {
    const repo = github.addContentRepo({ name: 'moving/old' });
    await fixture.mirror(repo.name);
    Object.assign(repo, { name: 'moving/new', isArchived: true }).content.addThread({ title: 'Ours' });
    github.addContentRepo({ name: 'moving/old' }).content.addThread({ title: 'Theirs' });
    await fixture.sync({ minutes: 1 });
    expect(await read('/api/v3/repos/moving/old')).toMatchObject({
      full_name: 'moving/new',
      archived: true,
      mirror_url: 'https://github.example/moving/new',
    });
    expect(await fixture.list('moving/new', 'issues')).toMatchObject([{ title: 'Ours' }]);
  });

  it.each([
    ['made private', { isPrivate: true }, 'ok'],
    ['deleted', { failure: 404 }, 'failing'],
    ['blocked', { failure: 451 }, 'failing'],
  ])('that is %s has its copy hidden, until it is back', async (what, change, status) => {
    const member = await api.createUser(what.replace(' ', '-'));
    const repo = addRepo(1);
    const [path, issue] = [await fixture.mirror(repo.name), `/api/v3/repos/${repo.name}/issues/1`];
    Object.assign(repo, change);
    await fixture.sync({ minutes: 1 });
    expect([(await member.get(issue)).status, (await api.get(issue)).status, (await read(path)).status]).toEqual([
      404,
      200,
      status,
    ]);
    Object.assign(repo, { isPrivate: false, failure: undefined });
    await fixture.sync({ minutes: 5 });
    expect([(await member.get(issue)).status, (await read(path)).status]).toEqual([200, 'ok']);
  });
});
