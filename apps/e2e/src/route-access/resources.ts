/** What a `{name}` in the table of routes stands for, and how it is made. */
import { eventually, uniqueName, type FakeRepo } from '@crowsnest/testing';
import type { Scene } from './scenario';

/** It is in the text of all that is the owner's alone. */
export const HUSH = 'hush-hush';

export const REPO = '/api/v3/repos/{owner}/{repo}';

type Maker = (scene: Scene) => Promise<string> | string;

/** The owner posts it, and it is then known by one of its fields. */
function posted(path: string, body: object, field = 'id'): Maker {
  return async (scene) => String((await scene.must('owner', 'POST', path, body))[field]);
}

function postedByAdmin(path: string, body: object, field = 'id'): Maker {
  return async (scene) => String((await scene.must('admin', 'POST', path, body))[field]);
}

function user(role: string): Maker {
  return async (scene) => {
    const login = uniqueName(role);
    await scene.must('admin', 'POST', '/api/v1/users', { login, role });
    return login;
  };
}

/** Content hears of a user from an event. */
const knownUser: Maker = async (scene) => {
  const login = await user('member')(scene);
  await eventually(() => scene.must('admin', 'GET', `/api/v3/users/${login}`));
  return login;
};

/** The thing, once the owner has made this request about it. */
function after(make: Maker, method: string, getPath: (value: string) => string): Maker {
  return async (scene) => {
    const value = await make(scene);
    await scene.must('owner', method, getPath(value), {});
    return value;
  };
}

function onGithub({ grounds }: Scene, fields: Partial<FakeRepo> = {}): FakeRepo {
  return grounds.github.addRepo(fields);
}

const tokenOf = (login: string, role?: string): Maker =>
  postedByAdmin('/api/v1/tokens', { name: 'probe', login, role }, 'token');
const pull = posted(`${REPO}/pulls`, { title: HUSH, head: 'topic' }, 'number');
const label = posted(`${REPO}/labels`, { name: 'wanted', description: HUSH }, 'name');
const HEART = { content: 'heart' };

export const THINGS: Readonly<Record<string, Maker>> = {
  owner: knownUser,
  ownerToken: tokenOf('{owner}'),
  producerToken: tokenOf('{owner}', 'producer'),
  member: user('member'),
  memberToken: tokenOf('{member}'),
  admin: user('admin'),
  adminToken: tokenOf('{admin}'),
  friend: knownUser,
  deletedUser: async (scene) => {
    const login = await user('member')(scene);
    await scene.must('admin', 'DELETE', `/api/v1/users/${login}`);
    return login;
  },
  freeName: () => uniqueName('free'),
  token: posted('/api/v1/tokens', { name: HUSH }),

  ticket: async ({ grounds: { admin } }) => {
    const repo = `acme/${uniqueName('red')}`;
    await admin.report({ repo, status: 'failure' });
    return (await admin.waitForDiscussedTicket(repo)).id;
  },
  rule: async (scene) =>
    String((await scene.must('admin', 'PUT', '/api/v1/policy?repo=ruled/{freeName}', { team: 'web' })).repo),
  badge: posted('/api/v1/badges', { repo: 'acme/*' }),
  badgeKey: async (scene) => (await posted('/api/v1/badges', {}, 'url')(scene)).split('/').at(-1) ?? '',
  githubName: (scene) => onGithub(scene).name,
  watch: postedByAdmin('/api/v1/watches', { target: '{githubName}' }),
  signer: () => 'gitea',
  deadLetter: ({ grounds }) => {
    const id = grounds.deadLetters.pop();
    if (!id) throw new Error('The dead letters are used up: raise DEAD_LETTERS');
    return id;
  },
  receiver: ({ grounds }) => grounds.receiver.url,
  channel: postedByAdmin('/api/v1/channels', { kind: 'webhook', url: '{receiver}', events: ['prerelease'] }),
  delivery: postedByAdmin('/api/v1/channels/{channel}/test', {}),

  radar: posted('/api/v1/radars', { name: HUSH }),
  tracked: posted('/api/v1/radars/{radar}/repos', { repo: '{githubName}' }, 'githubRepoId'),
  privateGithubName: (scene) => onGithub(scene, { isPrivate: true, description: HUSH }).name,
  trackedByAdmin: async (scene) => {
    const radar = await postedByAdmin('/api/v1/radars', { name: 'all' })(scene);
    return postedByAdmin(`/api/v1/radars/${radar}/repos`, { repo: '{privateGithubName}' }, 'githubRepoId')(scene);
  },
  stargazer: (scene) =>
    scene.grounds.github.addUser({ login: uniqueName('fan'), starred: [onGithub(scene, { description: HUSH })] }).login,
  syncedStars: posted('/api/v1/starred/sync', { login: '{stargazer}' }, 'login'),

  org: postedByAdmin('/api/v3/admin/organizations', { login: 'org-{freeName}', admin: '{owner}' }, 'login'),
  billingAddress: async (scene) =>
    String((await scene.must('owner', 'PATCH', '/api/v3/orgs/{org}', { billing_email: `${HUSH}@acme.example` })).login),
  colleague: after(knownUser, 'PUT', (login) => `/api/v3/orgs/{org}/memberships/${login}`),
  orgRepo: posted('/api/v3/orgs/{org}/repos', { name: 'plans', private: true, description: HUSH }, 'name'),
  repo: posted('/api/v3/user/repos', { name: 'diary', private: true, description: HUSH }, 'name'),
  repoId: async (scene) => String((await scene.must('owner', 'GET', REPO)).id),
  memberRepo: async (scene) =>
    String((await scene.must('member', 'POST', '/api/v3/user/repos', { name: 'mine' })).name),
  starredRepo: after(
    (scene) => scene.fill('{repo}'),
    'PUT',
    (name) => `/api/v3/user/starred/{owner}/${name}`,
  ),
  collaborator: after(knownUser, 'PUT', (login) => `${REPO}/collaborators/${login}`),
  label,
  issue: posted(`${REPO}/issues`, { title: HUSH, labels: ['{label}'], assignees: ['{owner}'] }, 'number'),
  pull,
  mergedPull: after(pull, 'PUT', (number) => `${REPO}/pulls/${number}/merge`),
  comment: posted(`${REPO}/issues/{issue}/comments`, { body: HUSH }),
  lineComment: posted(`${REPO}/pulls/{pull}/comments`, { body: HUSH, commit_id: 'abcd', path: 'a.ts', line: 1 }),
  issueReaction: posted(`${REPO}/issues/{issue}/reactions`, HEART),
  commentReaction: posted(`${REPO}/issues/comments/{comment}/reactions`, HEART),
  lineReaction: posted(`${REPO}/pulls/comments/{lineComment}/reactions`, HEART),
};

/** Where a change to each thing would show. */
export const VIEWS: Readonly<Record<string, readonly [viewer: 'owner' | 'admin', ...paths: string[]]>> = {
  token: ['owner', '/api/v1/tokens'],
  ticket: ['owner', '/api/v1/tickets/{ticket}'],
  rule: ['admin', '/api/v1/policy?repo={rule}'],
  badge: ['owner', '/api/v1/badges'],
  deadLetter: ['admin', '/api/v1/dead-letters/{deadLetter}'],
  channel: ['admin', '/api/v1/channels/{channel}', '/api/v1/channels/{channel}/deliveries'],
  radar: ['owner', '/api/v1/radars/{radar}'],
  org: ['owner', '/api/v3/orgs/{org}', '/api/v3/orgs/{org}/members', '/api/v3/orgs/{org}/repos'],
  repo: ['owner', REPO, `${REPO}/collaborators`, `${REPO}/labels`, `${REPO}/issues?state=all`],
  pull: ['owner', `${REPO}/pulls/{pull}`, `${REPO}/pulls/comments`],
  comment: ['owner', `${REPO}/issues/comments`],
};
