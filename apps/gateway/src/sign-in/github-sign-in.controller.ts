import { ROUTES } from '@crowsnest/contracts';
import { PublicUrl, Serves } from '@crowsnest/platform';
import { Controller, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { getCookie, setCookie, setSessionCookie, SIGN_IN_COOKIE } from '../auth/cookies';
import { getVerifier, GithubSignInService } from './github-sign-in.service';

/** As long as GitHub's authorization code is valid. */
const SIGN_IN_SECONDS = 600;

@Controller()
export class GithubSignInController {
  constructor(
    private readonly publicUrl: PublicUrl,
    private readonly signIns: GithubSignInService,
  ) {}

  @Serves(ROUTES.startGithubSignIn)
  async start(@Res() reply: FastifyReply): Promise<void> {
    const publicUrl = this.publicUrl.forRequest(reply.request);
    const { url, cookie } = this.signIns.start(publicUrl);
    setCookie(reply, publicUrl, SIGN_IN_COOKIE, cookie, SIGN_IN_SECONDS);
    await reply.header('cache-control', 'no-store').redirect(url, 302);
  }

  @Serves(ROUTES.finishGithubSignIn)
  async finish(@Res() reply: FastifyReply): Promise<void> {
    const { request } = reply.header('cache-control', 'no-store');
    const publicUrl = this.publicUrl.forRequest(request);
    const query = request.query as Record<string, unknown>;
    const cookie = getCookie(request, SIGN_IN_COOKIE);
    // The cookie is good for one attempt. A callback with another state must not cancel the sign-in that is in
    // progress.
    if (getVerifier(cookie, query.state)) setCookie(reply, publicUrl, SIGN_IN_COOKIE);
    setSessionCookie(reply, publicUrl, await this.signIns.finish(query, cookie, publicUrl));
    await reply.redirect(`${publicUrl}/`, 302);
  }
}
