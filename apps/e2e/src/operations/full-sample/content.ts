import { eventually, sendGithubWebhook, toContentWebhook } from '@crowsnest/testing';
import { WEBHOOK_SECRET } from '../../route-access/test-environment';
import { asUser, send, waitForResponse, type SampleContext, type SampleRequests } from './context';

const ORG = '/api/v3/orgs/guild';
const REPO = '/api/v3/repos/guild/plans';
const MIRROR = '/api/v3/repos/upstream/library';

export async function fillHostedContent({ admin, member }: SampleContext): Promise<SampleRequests> {
  const post = (path: string, body: object): Promise<{ id: string }> => send(member, 'POST', REPO + path, body);
  await send(member, 'PATCH', '/api/v3/user', { bio: 'Ünïcode' });
  await send(admin, 'POST', '/api/v3/admin/organizations', { login: 'guild', admin: 'lisa' });
  await eventually(() => send(member, 'POST', `${ORG}/repos`, { name: 'drafts' }));
  await send(member, 'PATCH', '/api/v3/repos/guild/drafts', { name: 'plans' });
  await send(member, 'PUT', `${REPO}/topics`, { names: ['planning'] });
  await send(member, 'PUT', `${REPO}/collaborators/viewer`, { permission: 'pull' });
  await post('/forks', {});
  await post('/milestones', { title: 'Spring' });
  await post('/issues', { title: 'Plant a quince', labels: ['garden'], milestone: 1, assignees: ['lisa'] });
  const comment = await post('/issues/1/comments', { body: 'Or a medlar' });
  await post(`/issues/comments/${comment.id}/reactions`, { content: 'heart' });
  await post('/pulls', { title: 'Dig a hole', body: 'Fixes #1', head: 'dig', base: 'main' });
  const lineComment = await post('/pulls/2/comments', { body: 'Deeper', commit_id: 'abcd', path: 'a.ts', line: 1 });
  await post(`/pulls/2/comments/${lineComment.id}/replies`, { body: 'Done' });
  await post(`/pulls/comments/${lineComment.id}/reactions`, { content: 'rocket' });
  await send(member, 'PUT', `${REPO}/pulls/2/merge`, { merge_commit_sha: 'abcd' });
  await waitForResponse(member, `${REPO}/issues/1`, { state: 'closed' });
  await post('/issues', { title: 'A mistake' });
  await send(member, 'DELETE', `${REPO}/issues/3`);
  const paths = [
    '',
    '/collaborators',
    '/forks',
    '/milestones',
    '/issues?state=all',
    '/issues?state=closed&labels=garden&milestone=1',
    '/issues/comments',
    `/issues/comments/${comment.id}/reactions`,
    '/pulls/2',
    '/pulls/2/comments',
    `/pulls/comments/${lineComment.id}/reactions`,
  ];
  return [
    ...asUser(member, ['/api/v3/user', ORG, `${ORG}/members`, ...paths.map((path) => REPO + path)]),
    '/api/v1/search?q=medlar',
  ];
}

export async function fillMirror({ admin, github }: SampleContext): Promise<SampleRequests> {
  const repo = github.addContentRepo({ name: 'upstream/library' });
  const { content } = repo;
  const issue = content.addThread({
    title: 'The parser hangs',
    labels: [content.addLabel('bug')],
    assignees: ['octocat'],
    milestone: content.addMilestone(1, 'Version 2'),
    reactions: { heart: 2 },
  });
  content.addComment(issue, { body: 'Only on a palindrome' });
  const sha = 'a'.repeat(40);
  content.addComment(content.addThread({ pull: { head: 'fix', sha } }), { path: 'parser.ts', line: 3 });
  const spam = content.addThread({ title: 'Spam' });
  const { id } = await send(admin, 'POST', '/api/v1/mirrors', { target: repo.name });
  const path = `/api/v1/mirrors/${id}`;
  await waitForResponse(admin, path, { status: 'ok', issueCount: 2, pullCount: 1, commentCount: 2 });

  const { event, payload } = toContentWebhook(repo, 'deleted', spam);
  content.delete(spam);
  await sendGithubWebhook(admin, WEBHOOK_SECRET, payload, { 'x-github-event': event });
  await waitForResponse(admin, path, { issueCount: 1 });
  const paths = [
    '',
    '/issues',
    '/issues?labels=bug',
    '/issues/1/comments',
    '/pulls/2',
    '/pulls/2/comments',
    '/milestones',
  ];
  return [
    '/api/v1/mirrors',
    `${path}/repos`,
    '/api/v1/mirror-owners',
    `/api/v1/mirror-lookup?repo=${repo.name}&commit=${sha}`,
    ...paths.map((suffix) => MIRROR + suffix),
    '/api/v1/search?q=palindrome',
  ];
}
