import { ApiError, isSameName, type GithubProfile } from '@crowsnest/contracts';
import { GithubClient, GithubRequestError } from '@crowsnest/github';
import { fetchExternal } from '@crowsnest/http';
import type { GithubSettings } from '@crowsnest/settings';
import { errorMessage } from '@crowsnest/utils';
import { Octokit } from '@octokit/core';
import { exchangeWebFlowCode } from '@octokit/oauth-methods';
import { hash } from 'node:crypto';
import * as z from 'zod';
import { PersonRefusedError } from '../sessions/person-refused-error';

export interface OauthFlow {
  readonly state: string;
  readonly verifier: string;
  readonly redirectUri: string;
}

/** GitHub refuses a code with status 200 and an `error` field, which the library turns into such an error. */
const refusedCodeSchema = z.object({
  response: z.object({ status: z.literal(200), data: z.object({ error: z.string() }) }),
});
const profileSchema = z.object({
  id: z.int().min(1),
  login: z.string().regex(/^[\w-]+$/),
  email: z.email().optional().catch(undefined),
  avatar_url: z
    .url({ protocol: /^https?$/ })
    .optional()
    .catch(undefined),
});

/** GitHub's OAuth web flow. The user's token is used only to learn who they are, and is not stored. */
export class GithubOauthClient {
  constructor(
    private readonly github: GithubSettings,
    private readonly app: NonNullable<GithubSettings['signIn']>,
  ) {}

  /** Built here because the library's `getWebFlowAuthorizationUrl` has no PKCE parameters. */
  getAuthorizeUrl({ state, verifier, redirectUri }: OauthFlow): string {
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

  /** Throws for a user whom the admin has not allowed. */
  async getAllowedProfile(code: string, flow: OauthFlow): Promise<GithubProfile> {
    try {
      const client = new GithubClient({ apiUrl: this.github.apiUrl, token: await this.exchange(code, flow) });
      const { id, login, email, avatar_url: avatarUrl } = profileSchema.parse((await client.get('/user')).body);
      await this.assertAllowed(client, login);
      return { id, login, email, avatarUrl };
    } catch (error) {
      throw error instanceof ApiError
        ? error
        : new ApiError('github-unavailable', `Signing in failed: ${errorMessage(error)}. Try again.`);
    }
  }

  private async exchange(code: string, { verifier, redirectUri }: OauthFlow): Promise<string> {
    const { clientId, clientSecret } = this.app;
    const octokit = new Octokit({
      baseUrl: this.github.webUrl,
      userAgent: 'crowsnest',
      request: { fetch: fetchExternal, redirect: 'error' },
    });
    // The library has no option for PKCE's verifier, but sends the request's default parameters.
    const request = octokit.request.defaults({ code_verifier: verifier });
    try {
      const options = {
        clientType: 'oauth-app',
        clientId,
        clientSecret,
        code,
        redirectUrl: redirectUri,
        request,
      } as const;
      return (await exchangeWebFlowCode(options)).authentication.token;
    } catch (error) {
      const reason = refusedCodeSchema.safeParse(error).data?.response.data.error;
      if (reason === undefined) throw error;
      throw new ApiError('unauthenticated', `GitHub did not confirm the sign-in (${reason}). Start again.`);
    }
  }

  private async assertAllowed(client: GithubClient, login: string): Promise<void> {
    if (this.app.allowed.some((name) => isSameName(name, login))) return;
    let reason: string | undefined;
    for (const name of this.app.allowed) {
      try {
        const { body } = await client.get(`/user/memberships/orgs/${name}`);
        if ((body as { state?: string }).state === 'active') return;
        reason ??= `${login} has not yet accepted the invitation to ${name}.`;
      } catch (error) {
        if (!(error instanceof GithubRequestError)) throw error;
        // Only 404 means that they are not a member. An organization that restricts OAuth apps answers 403.
        if (error.status !== 404)
          reason ??= `Crowsnest cannot check whether ${login} belongs to ${name}. ${error.message}`;
      }
    }
    throw new PersonRefusedError(
      login,
      reason ?? `${login} is not among the logins and organizations that may sign in (CROWSNEST_GITHUB_ALLOW).`,
    );
  }
}
