import { MirrorSyncJob } from '@crowsnest/content';
import { Cleanup, eventually, Installation, uniqueName } from '@crowsnest/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { AllServicesFixture } from './all-services-fixture';
import { McpClient } from './mcp-client';

const ERROR = "src/cart.ts(41,7): error TS2322: Type 'string' is not assignable to type 'number'.";
const [HEAD, MERGE] = ['a', 'b'].map((digit) => digit.repeat(40));
const NOTHING = { mirror: null, pullRequests: [], issues: [], unavailable: [] };

const cleanup = new Cleanup();
let fixture, api, member, repo, copy, ticket;
beforeAll(async () => {
  ({ api } = fixture = await AllServicesFixture.open(cleanup, ['ingest', 'tickets', 'content', 'diagnosis', 'search']));
  member = await api.createUser('mona');
  ({ repo, copy } = await mirror({ isPrivate: true }));
  ticket = await fail(repo);
});
afterAll(() => cleanup.run());

/** Mirrors a repository under another owner. */
async function mirror(fields) {
  const [name, owner] = [`${uniqueName('org')}/api`, uniqueName('copy')];
  const { content } = fixture.github.addContentRepo({ name, ...fields });
  const pull = { head: 'totals', sha: HEAD, merged_at: content.time, merge_commit_sha: MERGE };
  content.addThread({
    title: 'Fix TS2322 in the totals',
    state: 'closed',
    closed_at: content.time,
    user: 'mona',
    pull,
  });
  content.addThread({ title: 'The cart does not compile', body: ERROR.replace('41,7', '39,2') });
  content.addThread({ title: 'TS2322 last year', state: 'closed', closed_at: content.time });
  content.addThread({ title: 'Split cart.ts' });
  expect((await api.post('/api/v1/mirrors', { target: name, owner })).status).toBe(201);
  await fixture.runJob('content', MirrorSyncJob);
  return { repo: name, copy: `${owner}/api` };
}

async function fail(name, run = { source: 'github-actions', runUrl: `https://github.example/${name}/actions/runs/1` }) {
  await api.post(`/api/v1/logs?repo=${name}&runId=1&source=${run.source}`, `${ERROR}\n`);
  await api.report({ repo: name, status: 'failure', runId: '1', commit: MERGE, ...run });
  return eventually(async () => {
    const found = await api.waitForTicket(name);
    expect(found.diagnosis).not.toBeNull();
    return found;
  });
}

const getRelated = async (as, { id }) => (await as.get(`/api/v1/tickets/${id}/related`)).body;

describe('what is related to a ticket', () => {
  it('is the pull request of the first red commit and the open issues that match, from a mirror under another owner', async () => {
    await eventually(async () =>
      expect(await getRelated(api, ticket)).toEqual({
        mirror: { repo: copy, upstreamUrl: `https://github.example/${repo}`, syncedAt: expect.any(String) },
        pullRequests: [
          { repo: copy, number: 1, title: 'Fix TS2322 in the totals', state: 'merged', author: 'mona', commit: MERGE },
        ],
        issues: [{ repo: copy, number: 2, title: 'The cart does not compile' }],
        unavailable: [],
      }),
    );
    expect((await api.get('/api/v1/tickets/no-such-id/related')).status).toBe(404);
  });

  it('is shown by `crowsnest why` and to an agent, who can read it by its link on GitHub but not change it', async () => {
    await eventually(async () => expect((await getRelated(api, ticket)).issues).toHaveLength(1));
    const { stdout } = await new Installation(cleanup, { CROWSNEST_URL: api.url, CROWSNEST_TOKEN: api.token }).run([
      'why',
      repo,
    ]);
    expect(stdout).toContain(`${copy}#1  Fix TS2322 in the totals (by mona, merged)`);
    expect(stdout).toContain(`${copy}#2  The cart does not compile`);

    const agent = await McpClient.connect(cleanup, api, { transport: 'http' });
    expect((await agent.call('explain_ticket', { ticket: repo })).data).toMatchObject({
      firstRedPullRequests: [{ pullRequest: `${copy}#1`, state: 'merged', author: 'mona (on GitHub)' }],
      matchingOpenIssues: [{ issue: `${copy}#2` }],
    });
    for (const issue of [`https://github.example/${repo}/pull/1/files`, `${repo}#1`]) {
      expect(await agent.call('get_issue', { issue })).toMatchObject({
        summary: expect.stringMatching(/^The pull request is merged.*\nIt is a read-only copy from GitHub, as of/),
        data: { issue: { reference: `${copy}#1`, author: 'mona (on GitHub)' } },
      });
    }
    expect(await agent.call('add_comment', { target: `${copy}#2`, body: 'Seen' })).toMatchObject({
      isError: true,
      data: { reason: expect.stringContaining(`https://github.example/${repo}`) },
    });
  });

  it('lets an agent assign a local user in place of a namesake from GitHub, after a detach', async () => {
    const { name, content } = fixture.github.addContentRepo({ name: `${uniqueName('org')}/moved` });
    content.addThread({ assignees: ['admin'] });
    const { id } = (await api.post('/api/v1/mirrors', { target: name })).body;
    await fixture.runJob('content', MirrorSyncJob);
    await api.post(`/api/v1/mirrors/${id}/detach`);
    const agent = await McpClient.connect(cleanup, api, { transport: 'http' });
    expect(await agent.call('assign', { target: `${name}#1`, assignee: '@me' })).toMatchObject({
      isError: false,
      data: { assignees: ['admin'] },
    });
  });

  it('is hidden with a private mirror, until the reader is let in', async () => {
    expect(await getRelated(member, ticket)).toEqual(NOTHING);
    expect((await member.get(`/api/v1/mirror-lookup?repo=${repo}&commit=${MERGE}`)).body).toEqual({
      mirror: null,
      pullRequests: [],
    });
    await api.send('PUT', `/api/v3/repos/${copy}/collaborators/mona`, { permission: 'pull' });
    expect((await getRelated(member, ticket)).pullRequests).toHaveLength(1);
  });

  it.each([
    ['GitLab CI', (name) => ({ source: 'gitlab-ci', runUrl: `https://gitlab.example/${name}/-/pipelines/1` })],
    ['Jenkins, for a repository on GitLab', (name) => ({ source: 'jenkins', repo: `https://gitlab.com/${name}.git` })],
  ])('is nothing for a run of %s, whatever its name', async (_name, getRun) => {
    const { repo: name } = await mirror();
    expect(await getRelated(api, await fail(name, getRun(name)))).toEqual(NOTHING);
  });

  it('names what is missing while search or content is down', async () => {
    await fixture.stop('search');
    await fixture.start();
    expect(await getRelated(fixture.api, ticket)).toMatchObject({
      pullRequests: [{ number: 1 }],
      unavailable: ['issues'],
    });
    await fixture.stop('content');
    await fixture.start();
    expect(await getRelated(fixture.api, ticket)).toEqual({ ...NOTHING, unavailable: ['pullRequests', 'issues'] });
  });
});
