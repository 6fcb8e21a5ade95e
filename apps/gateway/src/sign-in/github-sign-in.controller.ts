import { ApiError, ROUTES } from '@crowsnest/contracts';
import { publicUrlOf, Serves, ServiceContext } from '@crowsnest/platform';
import { randomSecret } from '@crowsnest/settings';
import { Controller, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { FLOW_COOKIE, getCookie, setCookie, setSessionCookie } from '../auth/cookies';
import { GithubOauthClient } from './github-oauth.client';
import { GithubSignInService } from './github-sign-in.service';

/** As long as GitHub's code lasts. */
const FLOW_SECONDS = 600;

@Controller()
export class GithubSignInController {
  constructor(
    private readonly context: ServiceContext,
    private readonly signIns: GithubSignInService,
  ) {}

  @Serves(ROUTES.startGithubSignIn)
  async start(@Res() reply: FastifyReply): Promise<void> {
    const { oauth, publicUrl, redirectUri } = this.setUp(reply);
    const [state, verifier] = [randomSecret(), randomSecret()];
    setCookie(reply, publicUrl, FLOW_COOKIE, `${state}.${verifier}`, FLOW_SECONDS);
    await reply.redirect(oauth.authorizeUrl({ state, verifier, redirectUri }), 302);
  }

  @Serves(ROUTES.finishGithubSignIn)
  async finish(@Res() reply: FastifyReply): Promise<void> {
    const { oauth, publicUrl, redirectUri } = this.setUp(reply);
    const query = reply.request.query as Record<string, unknown>;
    const [state, verifier] = getCookie(reply.request, FLOW_COOKIE)?.split('.') ?? [];
    if (!state || !verifier || query.state !== state)
      throw new ApiError('bad-input', 'This browser did not start this sign-in, or took too long. Start again.');
    setCookie(reply, publicUrl, FLOW_COOKIE);
    if (typeof query.code !== 'string') throw new ApiError('unauthenticated', 'The sign-in was cancelled at GitHub.');

    const secret = await this.signIns.signIn(await oauth.profileFor(query.code, { state, verifier, redirectUri }));
    setSessionCookie(reply, publicUrl, secret);
    await reply.redirect(`${publicUrl}/`, 302);
  }

  private setUp(reply: FastifyReply): { oauth: GithubOauthClient; publicUrl: string; redirectUri: string } {
    const { github, publicUrl: setting } = this.context.settings;
    if (!github.signIn)
      throw new ApiError('not-found', 'Signing in with GitHub is not set up (CROWSNEST_GITHUB_CLIENT_ID).');
    const publicUrl = publicUrlOf(reply.request, setting);
    void reply.header('cache-control', 'no-store');
    return {
      oauth: new GithubOauthClient(github, github.signIn),
      publicUrl,
      redirectUri: publicUrl + ROUTES.finishGithubSignIn.path,
    };
  }
}
