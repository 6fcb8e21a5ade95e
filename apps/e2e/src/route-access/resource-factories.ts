/** Creates the resource that each `{name}` in the route table refers to. */
import type { Workflow } from '@crowsnest/contracts';
import { causeOutage, eventually, uniqueName, type FakeRepo } from '@crowsnest/testing';
import { strictEqual } from 'node:assert';
import type { ScenarioContext } from './scenario-context';
import { PUBLIC_URL } from './test-environment';

/** Every private resource contains this text, so that a leak shows in a response. */
export const PRIVATE_TEXT = 'hush-hush';

export const REPO = '/api/v3/repos/{owner}/{repo}';

type ResourceFactory = (scenario: ScenarioContext) => Promise<string> | string;

/** The owner creates the resource, which is then identified by one of its fields. */
function posted(path: string, body: object, field = 'id'): ResourceFactory {
  return async (scenario) => String((await scenario.request('owner', 'POST', path, body))[field]);
}

function tracker(scenario: ScenarioContext): Promise<string> | string {
  const settings = {
    kind: 'github',
    name: uniqueName('ops'),
    url: '{githubUrl}',
    project: 'acme/ops',
    token: 'a-token',
  };
  return postedByAdmin('/api/v1/trackers', settings)(scenario);
}

/** The notifier learns of a ticket or a cause a moment after it has opened. */
function trackerItem(subjectPath: string): ResourceFactory {
  const request = postedByAdmin(`${subjectPath}/tracker-items`, { tracker: '{sharedTracker}' });
  return (scenario) => eventually(() => request(scenario));
}

function postedByAdmin(path: string, body: object, field = 'id'): ResourceFactory {
  return async (scenario) => String((await scenario.request('admin', 'POST', path, body))[field]);
}

function keyOf(makeUrl: ResourceFactory): ResourceFactory {
  return async (scenario) => (await makeUrl(scenario)).split('/').at(-1) ?? '';
}

function user(role: string): ResourceFactory {
  return async (scenario) => {
    const login = uniqueName(role);
    await scenario.request('admin', 'POST', '/api/v1/users', { login, role });
    return login;
  };
}

/** The content service learns of a new user from an event. */
const knownUser: ResourceFactory = async (scenario) => {
  const login = await user('member')(scenario);
  await eventually(() => scenario.request('admin', 'GET', `/api/v3/users/${login}`));
  return login;
};

/** Creates a resource, and then has the owner send one more request about it. */
function after(make: ResourceFactory, method: string, getPath: (value: string) => string): ResourceFactory {
  return async (scenario) => {
    const value = await make(scenario);
    await scenario.request('owner', method, getPath(value), {});
    return value;
  };
}

function maintainerOf(team: string): ResourceFactory {
  return async (scenario) => {
    const login = await user('member')(scenario);
    await scenario.request('admin', 'PUT', `/api/v1/teams/${team}/members/${login}`, { role: 'maintainer' });
    return login;
  };
}

function onGithub({ environment }: ScenarioContext, fields: Partial<FakeRepo> = {}): FakeRepo {
  return environment.github.addRepo(fields);
}

const createToken = (login: string, role?: string): ResourceFactory =>
  postedByAdmin('/api/v1/tokens', { name: 'probe', login, role }, 'token');
const pull = posted(`${REPO}/pulls`, { title: PRIVATE_TEXT, head: 'topic' }, 'number');
const label = posted(`${REPO}/labels`, { name: 'wanted', description: PRIVATE_TEXT }, 'name');
const HEART = { content: 'heart' };

export const RESOURCE_FACTORIES: Readonly<Record<string, ResourceFactory>> = {
  owner: knownUser,
  ownerToken: createToken('{owner}'),
  producerToken: createToken('{owner}', 'producer'),
  member: user('member'),
  memberToken: createToken('{member}'),
  admin: user('admin'),
  adminToken: createToken('{admin}'),
  jobToken: ({ environment }) => environment.issuer.sign(PUBLIC_URL, { exp: Math.floor(Date.now() / 1000) + 86_400 }),
  viewer: user('viewer'),
  viewerToken: createToken('{viewer}'),
  team: (scenario) => postedByAdmin('/api/v1/teams', { name: uniqueName('team') }, 'name')(scenario),
  spareTeam: postedByAdmin('/api/v1/teams', { name: 'spare-{freeName}', members: ['{friend}'] }, 'name'),
  maintainer: maintainerOf('{team}'),
  maintainerToken: createToken('{maintainer}'),
  otherTeam: postedByAdmin('/api/v1/teams', { name: 'other-{freeName}' }, 'name'),
  outsider: maintainerOf('{otherTeam}'),
  outsiderToken: createToken('{outsider}'),
  issuerUrl: ({ environment }) => environment.issuer.url,
  issuer: postedByAdmin('/api/v1/trusted-issuers', {
    issuer: '{issuerUrl}',
    kind: 'github-actions',
    repos: ['{freeName}/*'],
  }),
  friend: knownUser,
  deletedUser: async (scenario) => {
    const login = await user('member')(scenario);
    await scenario.request('admin', 'DELETE', `/api/v1/users/${login}`);
    return login;
  },
  freeName: () => uniqueName('free'),
  token: posted('/api/v1/tokens', { name: PRIVATE_TEXT }),

  diagnosis: postedByAdmin(
    '/api/v1/test-reports?repo=acme/api&runId=2',
    { results: { tests: [{ name: 'totals', status: 'failed' }] } },
    'failureId',
  ),
  logRule: (scenario) => postedByAdmin('/api/v1/log-rules', { title: 'Seats', pattern: uniqueName('seat') })(scenario),

  cause: async ({ environment: { admin } }) => {
    const owner = uniqueName('outage');
    await admin.send('PUT', `/api/v1/policy?repo=${owner}/*`, { allowReruns: true });
    const { id } = await causeOutage(admin, owner);
    await eventually(async () =>
      strictEqual((await admin.post(`/api/v1/causes/${id}/reruns`, { confirm: false })).status, 202),
    );
    return id;
  },
  ticketInCause: async (scenario) =>
    (await scenario.environment.admin.tickets(await scenario.fill('cause={cause}')))[0]?.id ?? '',

  redRepo: async ({ environment: { admin } }) => {
    const repo = `acme/${uniqueName('red')}`;
    await admin.report({ repo, status: 'failure' });
    return (await admin.waitForTicket(repo)).repo;
  },
  workflow: async (scenario) => {
    const [workflow] = await scenario.environment.admin.all<Workflow>(
      await scenario.fill('/api/v1/workflows?repo={redRepo}'),
    );
    return workflow?.key ?? '';
  },
  ticket: async ({ environment: { admin } }) => {
    const repo = `acme/${uniqueName('red')}`;
    await admin.report({ repo, status: 'failure' });
    return (await admin.waitForDiscussedTicket(repo)).id;
  },
  rule: async (scenario) => {
    await scenario.request('admin', 'PUT', '/api/v1/policy?repo={team}/*', { team: '{team}' });
    return String(
      (await scenario.request('admin', 'PUT', '/api/v1/policy?repo={team}/{freeName}', { priority: 'low' })).repo,
    );
  },
  teamTicket: async (scenario) => {
    const { admin } = scenario.environment;
    const repo = await scenario.fill('{rule}');
    await admin.report({ repo, status: 'failure' });
    return (await admin.waitForDiscussedTicket(repo)).id;
  },
  badge: posted('/api/v1/badges', { repo: 'acme/*' }),
  badgeKey: keyOf(posted('/api/v1/badges', {}, 'url')),
  githubName: (scenario) => onGithub(scenario).name,
  watch: postedByAdmin('/api/v1/watches', { target: '{githubName}' }),
  mirror: postedByAdmin('/api/v1/mirrors', { target: '{githubName}', owner: 'mirrored' }),
  signer: () => 'gitea',
  deadLetter: ({ environment }) => {
    const id = environment.deadLetters.pop();
    if (!id) throw new Error('The dead letters are used up: raise DEAD_LETTERS');
    return id;
  },
  receiver: ({ environment }) => environment.receiver.url,
  channel: postedByAdmin('/api/v1/channels', {
    kind: 'webhook',
    url: '{receiver}',
    events: ['prerelease'],
    teams: ['{team}'],
  }),
  delivery: postedByAdmin('/api/v1/channels/{channel}/test', {}),
  githubUrl: ({ environment }) => environment.github.url,
  tracker,
  sharedTracker: tracker,
  ticketItem: trackerItem('/api/v1/tickets/{ticket}'),
  teamTicketItem: trackerItem('/api/v1/tickets/{teamTicket}'),
  causeItem: trackerItem('/api/v1/causes/{cause}'),

  radar: posted('/api/v1/radars', { name: PRIVATE_TEXT }),
  tracked: posted('/api/v1/radars/{radar}/repos', { repo: '{githubName}' }, 'githubRepoId'),
  hiddenRepo: async (scenario) => {
    const repo = onGithub(scenario);
    const { login } = scenario.environment.github.addUser({ login: uniqueName('fan'), starred: [repo] });
    await scenario.request('owner', 'PATCH', '/api/v1/radars/{radar}', { source: { starredBy: login } });
    await eventually(() => scenario.request('owner', 'DELETE', `/api/v1/radars/{radar}/repos/${repo.id}`));
    return String(repo.id);
  },
  feedKey: keyOf(posted('/api/v1/radars/{radar}/feed', {}, 'url')),
  chart: posted('/api/v1/charts', { repos: ['{githubName}'] }),
  chartKey: keyOf(posted('/api/v1/charts', { repos: ['{githubName}'] }, 'url')),
  privateGithubName: (scenario) => onGithub(scenario, { isPrivate: true, description: PRIVATE_TEXT }).name,
  trackedByAdmin: async (scenario) => {
    const radar = await postedByAdmin('/api/v1/radars', { name: 'all' })(scenario);
    return postedByAdmin(`/api/v1/radars/${radar}/repos`, { repo: '{privateGithubName}' }, 'githubRepoId')(scenario);
  },
  stargazer: (scenario) =>
    scenario.environment.github.addUser({
      login: uniqueName('fan'),
      starred: [onGithub(scenario, { description: PRIVATE_TEXT })],
    }).login,
  syncedStars: posted('/api/v1/starred/sync', { login: '{stargazer}' }, 'login'),

  org: postedByAdmin('/api/v3/admin/organizations', { login: 'org-{freeName}', admin: '{owner}' }, 'login'),
  billingAddress: async (scenario) =>
    String(
      (
        await scenario.request('owner', 'PATCH', '/api/v3/orgs/{org}', {
          billing_email: `${PRIVATE_TEXT}@acme.example`,
        })
      ).login,
    ),
  colleague: after(knownUser, 'PUT', (login) => `/api/v3/orgs/{org}/memberships/${login}`),
  orgRepo: posted('/api/v3/orgs/{org}/repos', { name: 'plans', private: true, description: PRIVATE_TEXT }, 'name'),
  repo: posted('/api/v3/user/repos', { name: 'diary', private: true, description: PRIVATE_TEXT }, 'name'),
  repoId: async (scenario) => String((await scenario.request('owner', 'GET', REPO)).id),
  memberRepo: async (scenario) =>
    String((await scenario.request('member', 'POST', '/api/v3/user/repos', { name: 'mine' })).name),
  starredRepo: after(
    (scenario) => scenario.fill('{repo}'),
    'PUT',
    (name) => `/api/v3/user/starred/{owner}/${name}`,
  ),
  collaborator: after(knownUser, 'PUT', (login) => `${REPO}/collaborators/${login}`),
  label,
  issue: posted(`${REPO}/issues`, { title: PRIVATE_TEXT, labels: ['{label}'], assignees: ['{owner}'] }, 'number'),
  orgIssue: posted('/api/v3/repos/{org}/{orgRepo}/issues', { title: PRIVATE_TEXT }, 'number'),
  milestone: posted(`${REPO}/milestones`, { title: PRIVATE_TEXT }, 'number'),
  pull,
  mergedPull: after(pull, 'PUT', (number) => `${REPO}/pulls/${number}/merge`),
  comment: posted(`${REPO}/issues/{issue}/comments`, { body: PRIVATE_TEXT }),
  lineComment: posted(`${REPO}/pulls/{pull}/comments`, {
    body: PRIVATE_TEXT,
    commit_id: 'abcd',
    path: 'a.ts',
    line: 1,
  }),
  issueReaction: posted(`${REPO}/issues/{issue}/reactions`, HEART),
  commentReaction: posted(`${REPO}/issues/comments/{comment}/reactions`, HEART),
  lineReaction: posted(`${REPO}/pulls/comments/{lineComment}/reactions`, HEART),
};

/** The URLs at which a change to each resource would show. */
export const VIEWS: Readonly<Record<string, readonly [viewer: 'owner' | 'admin', ...paths: string[]]>> = {
  token: ['owner', '/api/v1/tokens'],
  ticket: ['owner', '/api/v1/tickets/{ticket}'],
  teamTicket: ['owner', '/api/v1/tickets/{teamTicket}'],
  spareTeam: ['admin', '/api/v1/teams/{spareTeam}'],
  issuer: ['admin', '/api/v1/trusted-issuers/{issuer}'],
  rule: ['admin', '/api/v1/policy?repo={rule}'],
  badge: ['owner', '/api/v1/badges'],
  deadLetter: ['admin', '/api/v1/dead-letters/{deadLetter}'],
  channel: ['admin', '/api/v1/channels/{channel}', '/api/v1/channels/{channel}/deliveries'],
  tracker: ['admin', '/api/v1/trackers/{tracker}'],
  radar: ['owner', '/api/v1/radars/{radar}', '/api/v1/radars/{radar}/hidden'],
  chart: ['owner', '/api/v1/charts'],
  org: ['owner', '/api/v3/orgs/{org}', '/api/v3/orgs/{org}/members', '/api/v3/orgs/{org}/repos'],
  repo: ['owner', REPO, `${REPO}/collaborators`, `${REPO}/labels`, `${REPO}/issues?state=all`],
  pull: ['owner', `${REPO}/pulls/{pull}`, `${REPO}/pulls/comments`],
  milestone: ['owner', `${REPO}/milestones?state=all`],
  comment: ['owner', `${REPO}/issues/comments`],
};
