import { ApiError, ROUTES, toPagePath, truncate, type SignInStartQuery } from '@crowsnest/contracts';
import { LOGGER, PublicUrl, Serves } from '@crowsnest/platform';
import { errorMessage } from '@crowsnest/utils';
import { Controller, Inject, Query, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import type { Logger } from 'pino';
import {
  getCookie,
  NEXT_PAGE_COOKIE,
  SESSION_COOKIE,
  setCookie,
  SIGN_IN_COOKIE,
  SIGN_IN_ERROR_COOKIE,
} from '../auth/cookies';
import { TokenCallerResolver } from '../auth/token-caller-resolver';
import { SessionsService } from '../sessions/sessions.service';
import { GithubSignInService } from './github-sign-in.service';
import { OidcSignInService } from './oidc-sign-in.service';
import { createSignInCookie, parseSignInCookie, type SignInProvider } from './sign-in-provider';

/** As long as GitHub's authorization code is valid. */
const SIGN_IN_SECONDS = 600;
const ERROR_SECONDS = 60;
/** A cookie holds 4 KB. */
const MAX_ERROR_CHARACTERS = 800;

@Controller()
export class SignInController {
  constructor(
    @Inject(LOGGER) private readonly logger: Logger,
    private readonly publicUrl: PublicUrl,
    private readonly callerResolver: TokenCallerResolver,
    private readonly sessions: SessionsService,
    private readonly github: GithubSignInService,
    private readonly oidc: OidcSignInService,
  ) {}

  @Serves(ROUTES.startGithubSignIn)
  startGithub(
    @Query({ schema: ROUTES.startGithubSignIn.query }) query: SignInStartQuery,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    return this.start(this.github, query, reply);
  }

  @Serves(ROUTES.finishGithubSignIn)
  finishGithub(@Res() reply: FastifyReply): Promise<void> {
    return this.finish(this.github, reply);
  }

  @Serves(ROUTES.startOidcSignIn)
  startOidc(
    @Query({ schema: ROUTES.startOidcSignIn.query }) query: SignInStartQuery,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    return this.start(this.oidc, query, reply);
  }

  @Serves(ROUTES.finishOidcSignIn)
  finishOidc(@Res() reply: FastifyReply): Promise<void> {
    return this.finish(this.oidc, reply);
  }

  private async start(provider: SignInProvider, { next }: SignInStartQuery, reply: FastifyReply): Promise<void> {
    const publicUrl = this.publicUrl.forRequest(reply.request);
    const nextPage = toPagePath(next);
    await this.redirect(reply, nextPage, async () => {
      const cookie = createSignInCookie();
      const url = await provider.getAuthorizeUrl(parseSignInCookie(cookie), publicUrl + provider.callbackPath);
      setCookie(reply, publicUrl, SIGN_IN_COOKIE, cookie, SIGN_IN_SECONDS);
      setCookie(reply, publicUrl, NEXT_PAGE_COOKIE, nextPage, SIGN_IN_SECONDS);
      return url;
    });
  }

  private async finish(provider: SignInProvider, reply: FastifyReply): Promise<void> {
    const { request } = reply;
    const publicUrl = this.publicUrl.forRequest(request);
    const nextPage = toPagePath(getCookie(request, NEXT_PAGE_COOKIE));
    const query = new URL(request.url, publicUrl).searchParams;
    const remembered = parseSignInCookie(getCookie(request, SIGN_IN_COOKIE));
    const secrets = remembered.verifier && remembered.state === query.get('state') ? remembered : undefined;
    // The cookie is good for one attempt. A callback with another state must not cancel the sign-in that is in
    // progress.
    if (secrets) setCookie(reply, publicUrl, SIGN_IN_COOKIE);
    const attempt = { method: provider.method, address: this.callerResolver.getClientAddress(request.raw) };
    await this.redirect(reply, nextPage, async () => {
      const { login, role } = await this.sessions.auditRefusal(attempt, () =>
        provider.finish(query, secrets, publicUrl + provider.callbackPath, attempt.address),
      );
      const { secret, seconds } = await this.sessions.start({ login }, { login, role }, attempt, provider.sessionMs);
      setCookie(reply, publicUrl, SESSION_COOKIE, secret, seconds);
      return publicUrl + nextPage;
    });
  }

  /** If `getUrl` fails, a browser is sent to the sign-in page, and a program gets the usual error response. */
  private async redirect(reply: FastifyReply, nextPage: string, getUrl: () => Promise<string>): Promise<void> {
    const { request } = reply.header('cache-control', 'no-store');
    let url: string;
    try {
      url = await getUrl();
    } catch (error) {
      if (!request.headers.accept?.includes('text/html')) throw error;
      if (!(error instanceof ApiError)) this.logger.error({ cause: errorMessage(error) }, 'A sign-in failed');
      const message = error instanceof ApiError ? error.message : 'Crowsnest could not finish the sign-in. Try again.';
      const publicUrl = this.publicUrl.forRequest(request);
      setCookie(reply, publicUrl, SIGN_IN_ERROR_COOKIE, truncate(message, MAX_ERROR_CHARACTERS), ERROR_SECONDS);
      url = `${publicUrl}/sign-in?${new URLSearchParams({ next: nextPage }).toString()}`;
    }
    await reply.redirect(url, 302);
  }
}
