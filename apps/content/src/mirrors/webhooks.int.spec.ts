import { Cleanup } from '@crowsnest/platform';
import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import { createRequire } from 'node:module';
import { toContentWebhook } from '@crowsnest/testing';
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

async function mirrorRepo() {
  const repo = github.addContentRepo();
  await fixture.mirror(repo.name);
  /** Each webhook is a second later than the one before. */
  const webhook = (action, thread, comment) => {
    fixture.service.clock.advance({ seconds: 1 });
    return toContentWebhook(repo, action, thread, comment);
  };
  return { repo, content: repo.content, webhook, base: `/api/v3/repos/${repo.name}` };
}

describe('a webhook', () => {
  it('changes the copy at once, and changes nothing if it is late or repeated', async () => {
    const { repo, content, webhook, base } = await mirrorRepo();
    const [issue, pull] = [content.addThread(), content.addThread({ pull: { head: 'fix', sha: 'a'.repeat(40) } })];
    const [comment, onLine] = [content.addComment(issue), content.addComment(pull, { path: 'a.go', line: 1 })];
    const early = [
      webhook('created', issue, comment),
      webhook('opened', issue),
      webhook('created', pull, onLine),
      webhook('opened', pull),
    ];
    const merged = { ...pull.pull, sha: 'b'.repeat(40), merged_at: content.time };
    const later = [
      webhook('closed', content.update(issue, { state: 'closed', closed_at: content.time })),
      webhook('edited', issue, content.update(comment, { body: 'Edited' })),
      webhook('closed', content.update(pull, { state: 'closed', pull: merged })),
      webhook('edited', pull, content.update(onLine, { body: 'Edited too' })),
    ];
    const calls = github.calls.length;
    await fixture.deliver(...early, ...later);
    const readAll = () =>
      Promise.all(
        ['issues', 'pulls', 'issues/comments', 'pulls/comments'].map((list) => fixture.list(repo.name, list)),
      );
    const after = await readAll();
    expect(after).toMatchObject([
      [{ state: 'closed' }, { state: 'closed', comments: 1 }],
      [{ merged_at: merged.merged_at, head: { sha: merged.sha } }],
      [{ body: 'Edited' }],
      [{ body: 'Edited too' }],
    ]);
    expect(github.calls).toHaveLength(calls);

    await fixture.deliver(...later, ...early);
    expect(await readAll()).toEqual(after);
    expect(await read(base)).toMatchObject({ open_issues_count: 0 });
  });

  it('does not bring back what was deleted, even if the deletion came first', async () => {
    const { repo, content, webhook, base } = await mirrorRepo();
    const label = content.addLabel('gone');
    const [kept, deleted] = [content.addThread({ labels: [label] }), content.addThread()];
    const comment = content.addComment(kept);
    await fixture.deliver(webhook('opened', kept));
    const late = [
      webhook('edited', content.update(kept, { title: 'Later' })),
      webhook('opened', deleted),
      webhook('created', kept, comment),
    ];
    const deletions = [webhook('deleted', deleted), webhook('deleted', kept, comment)];
    for (const item of [label, deleted, comment]) content.delete(item);
    await fixture.deliver(...deletions);
    await fixture.sync({ hours: 1 });
    await fixture.deliver(...late);

    expect(await fixture.list(repo.name, 'issues')).toMatchObject([{ number: kept.number, comments: 0, labels: [] }]);
    expect(await fixture.list(repo.name, 'issues/comments')).toEqual([]);
    expect((await api.get(`${base}/issues/${deleted.number}`)).status).toBe(410);
  });

  it("is believed about a deletion, even while GitHub's lists still show the item", async () => {
    const { repo, content, webhook } = await mirrorRepo();
    const [kept, deleted] = [content.addThread(), content.addThread()];
    await fixture.deliver(webhook('deleted', deleted), webhook('deleted', kept, content.addComment(kept)));
    await fixture.sync({ hours: 1 });
    expect(await fixture.list(repo.name, 'issues')).toMatchObject([{ number: kept.number, comments: 0 }]);
  });

  it('may name a label without its id', async () => {
    const { repo, content, webhook } = await mirrorRepo();
    const { event, payload } = webhook('opened', content.addThread({ labels: [content.addLabel('bug')] }));
    await fixture.deliver({ event, payload: { ...payload, issue: { ...payload.issue, labels: ['bug'] } } });
    expect(await fixture.list(repo.name, 'issues')).toMatchObject([{ labels: [{ name: 'bug' }] }]);
    await fixture.sync({ minutes: 1 });
    expect(await fixture.list(repo.name, 'labels')).toMatchObject([{ name: 'bug', color: 'd73a4a' }]);
  });

  it('leaves it to GitHub which of two states in the same second is the later one', async () => {
    const { repo, content, base } = await mirrorRepo();
    const issue = content.addThread({ title: 'First' });
    const first = toContentWebhook(repo, 'opened', issue);
    const second = toContentWebhook(repo, 'edited', content.update(issue, { title: 'Second' }));
    await fixture.deliver(first, second);
    await fixture.sync();
    await fixture.deliver(first);
    expect(await read(`${base}/issues/1`)).toMatchObject({ title: 'Second' });
  });

  it('hides a repository that was made private, without waiting for GitHub', async () => {
    const { repo, base } = await mirrorRepo();
    const repository = { id: repo.id, full_name: repo.name, private: true };
    await fixture.deliver({ event: 'repository', payload: { action: 'privatized', repository } });
    expect(await read(base)).toMatchObject({ private: true });
  });

  it('about a new issue hides the copy first, if the repository has become private unnoticed', async () => {
    const { repo, content, webhook, base } = await mirrorRepo();
    repo.isPrivate = true;
    await fixture.deliver(webhook('opened', content.addThread()));
    expect(await read(base)).toMatchObject({ private: true, open_issues_count: 1 });
  });

  it("of each of Octokit's examples is mirrored, and the answers pass GitHub's schemas", async () => {
    const events = ['issues', 'issue_comment', 'pull_request', 'pull_request_review_comment'];
    const webhooks = createRequire(import.meta.url)('@octokit/webhooks-examples')
      .filter(({ name }) => events.includes(name))
      .flatMap(({ name, examples }) => examples.map((payload) => ({ event: name, payload })));
    expect(webhooks.length).toBeGreaterThan(60);
    const { repo, base } = await mirrorRepo();

    // The examples share a few numbers and ids, so each gets its own, and none hides behind another.
    const renumbered = webhooks.map(({ event, payload: { issue, pull_request, comment, ...rest } }, index) => {
      const number = index + 1;
      const parent = issue ? { issue_url: `issues/${number}` } : { pull_request_url: `pulls/${number}` };
      const payload = {
        ...rest,
        repository: { ...rest.repository, id: repo.id },
        ...(issue ? { issue: { ...issue, number } } : { pull_request: { ...pull_request, number } }),
        comment: comment && { ...comment, ...parent, id: number },
      };
      return { event, payload };
    });
    await fixture.deliver(...renumbered);

    const get = async (path) => (await fixture.octokit.request(`GET /repos/${repo.name}/${path}`)).data;
    for (const { event, payload } of renumbered) {
      const { action, issue, pull_request: pull, comment } = payload;
      const { number, title, body, user, created_at, updated_at } = issue ?? pull;
      if (event === 'issues' && ['deleted', 'transferred'].includes(action)) {
        expect((await api.get(`${base}/issues/${number}`)).status).toBe(410);
        continue;
      }
      const fields = { title, body, created_at, updated_at, user: { login: user.login, id: user.id } };
      expect(await get(`issues/${number}`)).toMatchObject(fields);
      if (pull) expect(await get(`pulls/${number}`)).toMatchObject({ ...fields, head: { sha: pull.head.sha } });
      const comments =
        comment && action !== 'deleted' ? [{ body: comment.body, user: { login: comment.user.login } }] : [];
      expect(await get(`${pull ? 'pulls' : 'issues'}/${number}/comments`)).toMatchObject(comments);
    }
    for (const list of ['issues', 'pulls', 'labels', 'issues/comments', 'pulls/comments'])
      expect(await fixture.list(repo.name, list)).not.toEqual([]);
  });
});
