import { ApiError, ROUTES, type User } from '@crowsnest/contracts';
import { Inject, Injectable } from '@nestjs/common';
import { GATEWAY_CONFIG, type GatewayConfig } from '../common/gateway.config';
import { ExternalUsersService } from './external-users.service';
import { GithubOauthClient } from './github-oauth.client';
import { NOT_STARTED_HERE, type SignInProvider, type SignInSecrets } from './sign-in-provider';

@Injectable()
export class GithubSignInService implements SignInProvider {
  readonly method = 'github';
  readonly callbackPath = ROUTES.finishGithubSignIn.path;

  constructor(
    @Inject(GATEWAY_CONFIG) private readonly config: GatewayConfig,
    private readonly users: ExternalUsersService,
  ) {}

  getAuthorizeUrl({ state, verifier }: SignInSecrets, redirectUri: string): string {
    return this.getClient().getAuthorizeUrl({ state, verifier, redirectUri });
  }

  async finish(
    query: URLSearchParams,
    secrets: SignInSecrets | undefined,
    redirectUri: string,
    address: string,
  ): Promise<User> {
    const client = this.getClient();
    const code = query.get('code');
    if (!secrets) throw new ApiError('bad-input', NOT_STARTED_HERE);
    if (code === null) throw new ApiError('unauthenticated', describeRefusal(query));

    const github = await client.getAllowedProfile(code, { ...secrets, redirectUri });
    // An address that the user or an admin has set stays.
    const update = (user: User): User => ({
      ...user,
      github,
      email: user.email === user.github?.email ? github.email : (user.email ?? github.email),
    });
    return this.users.findOrCreate(
      { identity: { githubId: github.id }, name: github.login, role: 'member', update },
      address,
    );
  }

  private getClient(): GithubOauthClient {
    const { github } = this.config;
    if (github.signIn) return new GithubOauthClient(github, github.signIn);
    throw new ApiError('not-found', 'Signing in with GitHub is not set up (CROWSNEST_GITHUB_CLIENT_ID).');
  }
}

function describeRefusal(query: URLSearchParams): string {
  const error = query.get('error');
  if (error === null || error === 'access_denied') return 'The sign-in was cancelled at GitHub.';
  return `GitHub refused the sign-in: ${query.get('error_description') ?? error}`;
}
