import { PollJob } from '@crowsnest/ingest';
import {
  Cleanup,
  eventually,
  FakeReceiver,
  scrape,
  sendGithubWebhook,
  sumMetric,
  uniqueName,
} from '@crowsnest/testing';
import { PolicySweepJob } from '@crowsnest/tickets';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { range } from 'es-toolkit/math';
import { AllServicesFixture } from './all-services-fixture';

const SECRET = 'webhook secret';
const cleanup = new Cleanup();
let fixture, github, app, owner;
beforeAll(async () => {
  fixture = await AllServicesFixture.open(cleanup, ['ingest', 'tickets', 'notifier'], (fake) => ({
    ...(app = fake.registerApp(cleanup)).settings,
    CROWSNEST_GITHUB_WEBHOOK_SECRET: SECRET,
  }));
  github = fixture.github;
  await poll();
});
beforeEach(() => void (owner = uniqueName('org')));
afterEach(async () => {
  for (const { id } of await fixture.api.all('/api/v1/watches')) await send('DELETE', `/api/v1/watches/${id}`);
  await poll();
  expect(github.schemaErrors).toEqual([]);
});
afterAll(() => cleanup.run());

const send = (...request) => fixture.api.send(...request);
const get = async (path) => (await fixture.api.get(path)).body;
const addRepo = (name, fields) => github.addRepo({ name: `${owner}/${name}`, ...fields });
const addNewRepo = (name, fields) =>
  addRepo(name, { createdAt: new Date(github.now().getTime() + 1000).toISOString(), ...fields });
const ownedBy = (team, path = 'CODEOWNERS') => ({ files: { [path]: `* @${owner}/${team}\n` } });
const push = (repo, fields) => Object.assign(repo, fields, { pushedAt: github.now().toISOString() });
const countReads = () => github.calls.filter((call) => call.includes(owner) && /contents|properties/.test(call)).length;

async function poll(minutes = 1) {
  fixture.clock.advance({ minutes });
  await fixture.runJob('ingest', PollJob);
}
async function watch(teamFrom, target = owner) {
  const { status, body } = await send('POST', '/api/v1/watches', { target, teamFrom });
  expect(status).toBe(201);
  await poll();
  return `/api/v1/watches/${body.id}`;
}
async function getPolicy({ name }) {
  await fixture.api.waitUntilApplied(name);
  return get(`/api/v1/policy?repo=${name}`);
}
const getTeam = async (repo) => (await getPolicy(repo)).team;
async function getTicketTeam({ name }) {
  await fixture.api.waitUntilApplied(name);
  fixture.clock.advance({ minutes: 1 });
  await fixture.runJob('tickets', PolicySweepJob);
  return (await fixture.api.tickets(`repo=${name}`))[0].team;
}
function addFailure(repo) {
  github.addRun(repo, 'failure');
  return repo;
}

describe("a watch's teamFrom", () => {
  it('gives each repository the team of the first source that names one', async () => {
    const pay = uniqueName('pay');
    const repos = [
      addRepo('a', { properties: { team: pay }, topics: ['team-web'], ...ownedBy('ops') }),
      addRepo('b', { topics: ['team-web'], ...ownedBy('ops') }),
      addRepo('c', { files: { ...ownedBy('ops', '.github/CODEOWNERS').files, ...ownedBy('no').files } }),
      addRepo('d', ownedBy('writers', 'docs/CODEOWNERS')),
      addRepo('e'),
    ].map(addFailure);
    await watch(['property:team', 'topic:team-', 'codeowners']);

    expect(await Promise.all(repos.map(getTeam))).toEqual([pay, 'web', 'ops', 'writers', null]);
    const fleet = await fixture.api.all(`/api/v1/fleet?repo=${owner}/*`);
    expect(fleet.map(({ derivedTeam }) => derivedTeam?.source)).toEqual([
      'property:team',
      'topic:team-',
      'codeowners',
      'codeowners',
      undefined,
    ]);
    expect((await get(`/api/v1/fleet?repo=${owner}/*&team=@none`)).items).toMatchObject([{ repo: repos[4].name }]);
    expect(await fixture.api.tickets(`team=${pay}`)).toMatchObject([{ repo: repos[0].name }]);
    await eventually(async () => expect((await get(`/api/v1/stats?team=${pay}`)).failures).toBe(1));
    expect(await get(`/api/v1/teams/${pay}`)).toMatchObject({ ruleCount: 0, derivedCount: 1 });
    expect((await send('DELETE', `/api/v1/teams/${pay}`)).body.code).toBe('team-in-use');
    expect((await fixture.api.all('/api/v1/policy/rules')).filter(({ repo }) => repo.includes(owner))).toEqual([]);
  });

  it('is checked, spelled one way, changed and audited', async () => {
    addRepo('api');
    const path = await watch([' Topic: Team-* ', 'CODEOWNERS', 'codeowners']);
    expect((await get(path)).teamFrom).toEqual(['topic:team-', 'codeowners']);
    for (const source of ['owners', 'topic:', 'property', 'codeowners:x'])
      expect((await send('PATCH', path, { teamFrom: [source] })).body.detail).toContain('must be property:NAME');
    expect((await send('PATCH', path, {})).body.teamFrom).toEqual(['topic:team-', 'codeowners']);
    expect((await send('PATCH', path, { teamFrom: ['group'] })).body.teamFrom).toEqual(['group']);
    await eventually(async () =>
      expect((await get(`/api/v1/audit?action=watch.updated&target=${owner}`)).items).toMatchObject([
        { before: { teamFrom: ['topic:team-', 'codeowners'] }, after: { teamFrom: ['group'] } },
      ]),
    );
  });

  it('keeps a change that is made during a round of polls', async () => {
    const repo = addRepo('api');
    const path = await watch([]);
    const { serve } = github;
    github.serve = async (request) => {
      if (request.url.includes(repo.name)) await send('PATCH', path, { teamFrom: ['group'] });
      return serve.call(github, request);
    };
    await poll();
    github.serve = serve;
    expect((await get(path)).teamFrom).toEqual(['group']);
  });

  it('reads the custom properties that the list of an App installation lacks, and again after an hour', async () => {
    const repo = addRepo('api', { properties: { team: 'web' }, isPrivate: true });
    app.install(owner);
    await poll(10);
    await watch(['property:team']);
    await poll();
    expect([await getTeam(repo), countReads()]).toEqual(['web', 1]);
    repo.properties = { team: 'data' };
    await poll(61);
    expect(await getTeam(repo)).toBe('data');
  });

  it('copes with more repositories than one transaction holds', async () => {
    const team = uniqueName('many');
    for (const index of range(70)) addRepo(`r${index}`, { topics: [`team-${team}`] });
    const path = await watch(['topic:team-']);
    await eventually(async () => expect((await get(`/api/v1/teams/${team}`)).derivedCount).toBe(70));
    await send('DELETE', path);
    await poll();
    await eventually(async () => expect((await send('GET', `/api/v1/teams/${team}`)).status).toBe(404));
  });
});

describe("a new repository's first failure", () => {
  let path, receiver;
  beforeEach(async () => {
    addRepo('old');
    path = await watch(['codeowners']);
    receiver = await FakeReceiver.start(cleanup);
    await send('POST', '/api/v1/channels', { kind: 'webhook', url: receiver.url, teams: [owner] });
  });
  const expectTold = ({ name }) =>
    eventually(() => expect(receiver.messages.map(({ json }) => json.data.repo)).toEqual([name]));

  it("reaches its team's channel when a poll finds it", async () => {
    const repo = addFailure(addNewRepo('new', ownedBy(owner)));
    await poll();
    await expectTold(repo);
  });

  it('does so when a webhook brings it before any poll, and the next poll cannot take the team away', async () => {
    const repo = addFailure(addNewRepo('new', ownedBy(owner)));
    expect((await sendGithubWebhook(fixture.api, SECRET, github.webhookPayload(repo, repo.runs[0]))).status).toBe(202);
    await expectTold(repo);
    repo.contentsErrorStatus = 403;
    await poll();
    expect(await getTeam(repo)).toBe(owner);
  });

  it('does so when a webhook brings it right after the watch has changed', async () => {
    const deliver = (repo) => sendGithubWebhook(fixture.api, SECRET, github.webhookPayload(repo, repo.runs[0]));
    await send('PATCH', path, { teamFrom: [] });
    await deliver(addFailure(addNewRepo('earlier', ownedBy(owner))));
    await send('PATCH', path, { teamFrom: ['codeowners'] });
    const repo = addFailure(addNewRepo('new', ownedBy(owner)));
    await deliver(repo);
    await expectTold(repo);
  });

  it('waits for a source that is briefly unavailable', async () => {
    const repo = addFailure(addNewRepo('new', { ...ownedBy(owner), contentsErrorStatus: 500 }));
    await poll();
    repo.contentsErrorStatus = undefined;
    await poll();
    await expectTold(repo);
  });

  it('is reported without a team if the source stays unavailable', async () => {
    const repo = addFailure(addNewRepo('new', { ...ownedBy(owner), contentsErrorStatus: 500 }));
    for (let count = 0; count < 4; count++) await poll();
    expect(await getTicketTeam(repo)).toBeNull();
  });
});

describe('a derived team', () => {
  it('follows CODEOWNERS, which is read only after a push, even across a restart', async () => {
    const repo = addFailure(addRepo('api', ownedBy('web', '.github/CODEOWNERS')));
    await watch(['codeowners']);
    await fixture.stop('ingest');
    await fixture.start('ingest');
    await poll(120);
    expect([await getTicketTeam(repo), countReads()]).toEqual(['web', 1]);
    push(repo, ownedBy('data', '.github/CODEOWNERS'));
    await poll();
    expect([await getTicketTeam(repo), countReads()]).toEqual(['data', 2]);
    push(repo, { files: {} });
    await poll();
    expect(await getTicketTeam(repo)).toBeNull();
  });

  it.each([403, 500])('stays while its source answers %i, and the watch says so', async (status) => {
    const repo = addRepo('api', { ...ownedBy('web'), topics: ['team-other'] });
    const path = await watch(['codeowners', 'topic:team-']);
    push(repo, { ...ownedBy('data'), contentsErrorStatus: status });
    await poll();
    expect(await getTeam(repo)).toBe('web');
    expect(await get(path)).toMatchObject({
      status: 'ok',
      teamError: expect.stringContaining(`codeowners of ${repo.name}`),
    });
    expect(sumMetric(await scrape(fixture.api), 'crowsnest_team_lookups_total', { outcome: 'failed' })).toBeGreaterThan(
      0,
    );
    repo.contentsErrorStatus = undefined;
    await poll(11);
    expect([await getTeam(repo), (await get(path)).teamError]).toEqual(['data', undefined]);
  });

  it.each([
    ['its source', (path) => send('PATCH', path, { teamFrom: ['property:team'] })],
    ['every source', (path) => send('PATCH', path, { teamFrom: [] })],
    ['the watch', (path) => send('DELETE', path)],
  ])('goes when %s is removed', async (_what, remove) => {
    const repo = addFailure(addRepo('api', { topics: ['team-web'] }));
    const path = await watch(['topic:team-']);
    expect(await getTicketTeam(repo)).toBe('web');
    await remove(path);
    await poll();
    expect(await getTicketTeam(repo)).toBeNull();
  });

  it('follows a rename, even one that a webhook reports first', async () => {
    const repo = addFailure(addRepo('old', { topics: ['team-web'] }));
    await watch(['topic:team-']);
    await fixture.api.waitUntilApplied(repo.name);
    const oldName = repo.name;
    Object.assign(repo, { name: `${owner}/new`, formerNames: [oldName] });
    const { repository } = github.webhookPayload(repo, repo.runs[0]);
    await sendGithubWebhook(fixture.api, SECRET, { action: 'renamed', repository }, { 'x-github-event': 'repository' });
    expect(await getTicketTeam(repo)).toBe('web');
    await poll();
    expect(await getTeam(repo)).toBe('web');
    expect((await get(`/api/v1/policy?repo=${oldName}`)).team).toBeNull();
  });

  it('does not pass to another repository that takes the name', async () => {
    const deleted = addRepo('api', { topics: ['team-web'] });
    await watch(['topic:team-']);
    expect(await getTeam(deleted)).toBe('web');
    deleted.name = `${uniqueName('elsewhere')}/api`;
    const successor = addRepo('api');
    await poll();
    expect(await getTeam(successor)).toBeNull();
  });

  it('comes from the more specific of two watches', async () => {
    const repo = addRepo('api', { topics: ['team-web'] });
    await watch(['group']);
    const path = await watch(['topic:team-'], repo.name);
    expect(await getTeam(repo)).toBe('web');
    await send('DELETE', path);
    await poll();
    expect(await getTeam(repo)).toBe(owner);
  });

  it('loses to any rule that sets a team, and is shown beside it', async () => {
    const repo = addFailure(addRepo('api', { topics: ['team-web'] }));
    await watch(['topic:team-']);
    await send('PUT', `/api/v1/policy?repo=${owner}/*`, { team: 'core' });
    const policy = await getPolicy(repo);
    expect(policy).toMatchObject({
      team: 'core',
      teamRule: `${owner}/*`,
      derivedTeam: { team: 'web', source: 'topic:team-', watch: `${owner}/*` },
    });
    expect(await getTicketTeam(repo)).toBe('core');
    await send('DELETE', `/api/v1/policy?repo=${owner}/*`);
    expect(await getTicketTeam(repo)).toBe('web');
    expect((await send('PUT', `/api/v1/policy?repo=${repo.name}`, policy)).status).toBe(200);
  });

  it("decides whose policy a team's maintainer may set", async () => {
    const [mine, theirs] = [
      addRepo('mine', { topics: [`team-${owner}`] }),
      addRepo('theirs', { topics: ['team-web'] }),
    ];
    await watch(['topic:team-']);
    await Promise.all([mine, theirs].map(getTeam));
    const lead = await fixture.api.createUser('lead');
    await send('PATCH', `/api/v1/teams/${owner}`, { maintainers: ['lead'] });
    const put = (scope, fields) => lead.send('PUT', `/api/v1/policy?repo=${scope}`, fields);

    expect((await put(mine.name, { priority: 'high' })).status).toBe(200);
    expect((await put(theirs.name, { team: owner })).body.detail).toContain('belong to the team web');
    expect((await put(`${owner}/*`, { team: owner })).status).toBe(403);
    await send('PUT', `/api/v1/policy?repo=${theirs.name}`, { team: owner });
    expect((await lead.send('DELETE', `/api/v1/policy?repo=${theirs.name}`)).body.detail).toContain(
      'away from your teams',
    );
  });
});
