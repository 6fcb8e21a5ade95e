import { hash } from 'node:crypto';
import { ApiError, isSameName, type GithubProfile } from '@crowsnest/contracts';
import { fetchExternal, GithubClient, GithubRequestError, GithubUnavailableError } from '@crowsnest/github';
import type { GithubSettings } from '@crowsnest/settings';
import { errorMessage } from '@crowsnest/utils';
import { z } from 'zod';

export interface Flow {
  readonly state: string;
  readonly verifier: string;
  readonly redirectUri: string;
}

const tokenSchema = z.object({ access_token: z.string().optional(), error: z.string().optional() });
const profileSchema = z.object({
  id: z.int().min(1),
  login: z.string().regex(/^[\w-]+$/),
  email: z.email().optional().catch(undefined),
  avatar_url: z
    .url({ protocol: /^https?$/ })
    .optional()
    .catch(undefined),
});

/** GitHub's web flow. The user's token is used to learn who they are, and then forgotten. */
export class GithubOauthClient {
  constructor(
    private readonly github: GithubSettings,
    private readonly app: NonNullable<GithubSettings['signIn']>,
  ) {}

  authorizeUrl({ state, verifier, redirectUri }: Flow): string {
    const query = new URLSearchParams({
      client_id: this.app.clientId,
      redirect_uri: redirectUri,
      scope: 'read:org',
      state,
      code_challenge: hash('sha256', verifier, 'base64url'),
      code_challenge_method: 'S256',
    });
    return `${this.github.webUrl}/login/oauth/authorize?${query.toString()}`;
  }

  /** Refuses anyone whom the admin has not allowed. */
  async profileFor(code: string, flow: Flow): Promise<GithubProfile> {
    try {
      const client = new GithubClient({ apiUrl: this.github.apiUrl, token: await this.exchange(code, flow) });
      const { id, login, email, avatar_url: avatarUrl } = profileSchema.parse((await client.get('/user')).body);
      if (await this.isAllowed(client, login)) return { id, login, email, avatarUrl };
      throw new ApiError(
        'forbidden',
        `${login} is not among the logins and organizations that may sign in (CROWSNEST_GITHUB_ALLOW).`,
      );
    } catch (error) {
      throw error instanceof ApiError
        ? error
        : new ApiError('github-unavailable', `Signing in failed: ${errorMessage(error)}. Try again.`);
    }
  }

  private async exchange(code: string, { verifier, redirectUri }: Flow): Promise<string> {
    const { clientId: client_id, clientSecret: client_secret } = this.app;
    const response = await fetchExternal(`${this.github.webUrl}/login/oauth/access_token`, {
      method: 'POST',
      headers: { accept: 'application/json', 'content-type': 'application/json', 'user-agent': 'crowsnest' },
      body: JSON.stringify({ client_id, client_secret, code, redirect_uri: redirectUri, code_verifier: verifier }),
      redirect: 'error',
    });
    if (!response.ok) throw new GithubUnavailableError(`GitHub answers ${response.status}`);
    // A refusal comes as a 200.
    const { access_token: token, error } = tokenSchema.parse(await response.json());
    if (!token) throw new ApiError('unauthenticated', `GitHub did not confirm the sign-in (${error}). Start again.`);
    return token;
  }

  private async isAllowed(client: GithubClient, login: string): Promise<boolean> {
    if (this.app.allowed.some((name) => isSameName(name, login))) return true;
    for (const name of this.app.allowed) {
      try {
        const { body } = await client.get(`/user/memberships/orgs/${name}`);
        if ((body as { state?: string }).state === 'active') return true;
      } catch (error) {
        if (!(error instanceof GithubRequestError)) throw error;
      }
    }
    return false;
  }
}
