import type { Me } from '@crowsnest/contracts';
import type { Api } from './api';
import type { FakeGithub } from './fake-github/fake-github';

/** The request with which the browser returns from GitHub. */
interface Callback {
  readonly url: string;
  readonly cookie: string;
}

export interface SignInResult {
  readonly status: number;
  /** The `Set-Cookie` header of the session, if one was started. */
  readonly session?: string;
  readonly headers: { readonly cookie: string };
  /** Returns the login that the session has. */
  readonly me: () => Promise<string | undefined>;
}

/** Follows the redirects as a browser would. Without a visitor, the sign-in is cancelled at GitHub. */
export async function signInWithGithub(
  api: Api,
  github: FakeGithub,
  visitor: FakeGithub['visitor'],
  tamper = (callback: Callback): Callback => callback,
): Promise<SignInResult> {
  github.visitor = visitor;
  const open = (url: string, cookie = ''): Promise<Response> => fetch(url, { redirect: 'manual', headers: { cookie } });
  const start = await open(`${api.url}/auth/github`);
  const authorized = await open(start.headers.get('location') ?? '');
  const { url, cookie } = tamper({
    url: authorized.headers.get('location') ?? '',
    cookie: start.headers.getSetCookie()[0]?.split(';')[0] ?? '',
  });
  const end = await open(url, cookie);
  const session = end.headers.getSetCookie().find((text) => text.startsWith('crowsnest_session'));
  const headers = { cookie: session?.split(';')[0] ?? '' };
  const me = async (): Promise<string | undefined> =>
    (await api.as(undefined).get<Partial<Me>>('/api/v1/me', headers)).body.login;
  return { status: end.status, session, headers, me };
}
