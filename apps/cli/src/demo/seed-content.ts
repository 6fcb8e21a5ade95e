import { ROUTES, type Route } from '@crowsnest/contracts';
import type { ApiClient } from '../client/api-client';
import { OWNER } from './fleet';

export type DemoClients = Readonly<Record<'admin' | 'onCall' | 'reviewer', ApiClient>>;

export const LOGINS = { onCall: 'demo-on-call', reviewer: 'demo-reviewer' };

const REPOS = [
  ['runbooks', 'Markdown', 'What to do when something is red'],
  ['checkout', 'TypeScript', 'The basket and the payment flow'],
  ['deploy-tools', 'Go', 'Rollouts, rollbacks and their checks'],
];

const ISSUES: readonly [title: string, labels: string[], body: string][] = [
  [
    'Add a runbook for a full runner disk',
    ['docs'],
    'The nightly job has hit this twice.\n\n- [x] Find what fills it\n- [ ] Write the steps down',
  ],
  [
    'The rollback steps name the old cluster',
    ['bug', 'docs'],
    'Step 3 still says `harbor-1`.\n\n```sh\ndeploy rollback --cluster harbor-2\n```',
  ],
  ['Decide who owns the base images', ['question'], 'Both **platform** and **web** change them today.'],
  [
    'Retry the test database before giving up',
    ['flaky'],
    'It starts slowly on a cold runner, and the suite times out.',
  ],
];

export function callGithubApi(
  client: ApiClient,
  method: Route['method'],
  path: string,
  body?: object,
  status = method === 'POST' ? 201 : 200,
): Promise<unknown> {
  return client.call({ ...ROUTES['meta/get'], method, path: `/api/v3${path}`, status }, { body });
}

export async function seedContent({ admin, onCall, reviewer }: DemoClients): Promise<void> {
  await callGithubApi(admin, 'POST', '/admin/organizations', {
    login: OWNER,
    admin: 'admin',
    profile_name: 'Harbor (made up)',
  });
  for (const login of Object.values(LOGINS)) await callGithubApi(admin, 'PUT', `/orgs/${OWNER}/memberships/${login}`);
  for (const [name, language, description] of REPOS) {
    await callGithubApi(admin, 'POST', `/orgs/${OWNER}/repos`, { name, language, description });
    for (const client of [admin, onCall, reviewer].slice(name === 'runbooks' ? 0 : 2))
      await callGithubApi(client, 'PUT', `/user/starred/${OWNER}/${name}`, {}, 204);
  }
  const repo = `/repos/${OWNER}/runbooks`;
  for (const [name, color] of Object.entries({ bug: 'd1242f', docs: '0969da', question: '8250df', flaky: 'bf8700' })) {
    await callGithubApi(admin, 'POST', `${repo}/labels`, { name, color });
  }
  for (const [index, [title, labels, body]] of ISSUES.entries()) {
    await callGithubApi(index % 2 ? reviewer : onCall, 'POST', `${repo}/issues`, {
      title,
      labels,
      body,
      assignees: index < 2 ? [LOGINS.onCall] : [],
    });
  }
  await callGithubApi(onCall, 'POST', `${repo}/pulls`, {
    title: 'Name the new cluster in the rollback steps',
    head: 'new-cluster',
    body: 'Fixes the second issue.',
  });
  await callGithubApi(onCall, 'POST', `${repo}/issues/2/comments`, { body: 'There is a pull request for it now.' });
  await callGithubApi(reviewer, 'POST', `${repo}/issues/5/comments`, { body: 'Reads well. Merge it when you like.' });
  await callGithubApi(admin, 'POST', `${repo}/issues/2/reactions`, { content: '+1' });
  await callGithubApi(reviewer, 'PATCH', `${repo}/issues/3`, { state: 'closed' });
}
