import { signInWithGithub } from '@crowsnest/testing';
import { DAY_MS } from '@crowsnest/utils';
import { OIDC_SUBJECT, PUBLIC_URL } from '../../route-access/test-environment';
import { asUser, send, type SampleContext, type SampleRequests } from './context';

export async function fillAccounts(context: SampleContext): Promise<SampleRequests> {
  const { admin, member, github, issuer } = context;
  await send(member, 'PATCH', '/api/v1/me', { email: 'lisa@acme.example' });
  await send(member, 'PATCH', '/api/v1/me/notifications', { mailOn: ['assigned', 'mentioned'] });
  await send(member, 'POST', '/api/v1/sign-in-links');
  await send(member, 'POST', '/api/v1/tokens', {
    name: 'expiring',
    role: 'viewer',
    expiresAt: new Date(Date.now() + 30 * DAY_MS).toISOString(),
  });
  const viewer = await admin.createUser('viewer', 'viewer');
  await admin.createUser('deleted');
  await send(admin, 'DELETE', '/api/v1/users/deleted');
  await send(admin, 'POST', '/api/v1/teams', { name: 'shop', members: ['viewer'], maintainers: ['lisa'] });
  await send(admin, 'POST', '/api/v1/trusted-issuers', {
    issuer: issuer.url,
    kind: 'github-actions',
    repos: ['shop/*'],
    defaultBranch: 'trunk',
  });

  const { headers } = await signInWithGithub(admin, github, github.visitor, ({ url, cookie }) => ({
    url: url.replace(PUBLIC_URL, admin.url),
    cookie,
  }));
  return [
    '/api/v1/users',
    '/api/v1/users/deleted',
    '/api/v1/teams',
    '/api/v1/teams/shop',
    '/api/v1/trusted-issuers',
    '/api/v1/tokens?login=admin',
    ...asUser(member, ['/api/v1/me', '/api/v1/me/notifications', '/api/v1/tokens']),
    ...asUser(viewer, ['/api/v1/me']),
    { path: '/api/v1/me', headers },
    { path: '/api/v1/me', headers: { cookie: await signInWithOidc(context) } },
  ];
}

/** Returns the session's cookie. */
async function signInWithOidc({ admin, provider }: SampleContext): Promise<string> {
  const getCookies = ({ headers }: Response): string[] => headers.getSetCookie().map((text) => text.replace(/;.*/, ''));
  const start = await fetch(`${admin.url}/auth/oidc`, { redirect: 'manual' });
  const callback = await provider.authorize(start.headers.get('location') ?? '', OIDC_SUBJECT);
  const end = await fetch(callback.replace(PUBLIC_URL, admin.url), {
    redirect: 'manual',
    headers: { cookie: getCookies(start).join('; ') },
  });
  return getCookies(end).find((cookie) => cookie.includes('crowsnest_session')) ?? '';
}
