import { ApiError, ROUTES, type SignIn, type SignInLink, type Visit } from '@crowsnest/contracts';
import { publicUrlOf, Serves, ServiceContext } from '@crowsnest/platform';
import { VERSION } from '@crowsnest/settings';
import { Body, Controller, Header, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { getCookie, SESSION_COOKIE, setCookie, setSessionCookie } from '../auth/cookies';
import { TokenCallerResolver } from '../auth/token-caller-resolver';
import { SessionsService } from './sessions.service';

@Controller()
export class SessionsController {
  constructor(
    private readonly context: ServiceContext,
    private readonly sessions: SessionsService,
    private readonly callerResolver: TokenCallerResolver,
  ) {}

  @Serves(ROUTES.getVisit)
  @Header('cache-control', 'no-store')
  async visit(@Req() request: FastifyRequest): Promise<Visit> {
    const { github, isDemo } = this.context.settings;
    const caller = (await this.callerResolver.findSessionCredential(request))?.caller;
    const me = caller ? { login: caller.login, role: caller.role } : null;
    return {
      me,
      hasGithubSignIn: github.signIn !== undefined,
      isDemo,
      publicUrl: this.publicUrlOf(request),
      version: VERSION,
    };
  }

  @Serves(ROUTES.signIn)
  async signIn(
    @Body({ schema: ROUTES.signIn.body }) given: SignIn,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<void> {
    const { request } = reply;
    // Another site must not sign a browser in as someone else.
    if (request.headers.origin !== undefined) this.callerResolver.checkOrigin(request);
    const { secret } = await this.sessions.begin('session', await this.sessions.grantOf(given));
    await this.sessions.end(getCookie(request, SESSION_COOKIE));
    setSessionCookie(reply, this.publicUrlOf(request), secret);
  }

  @Serves(ROUTES.createSignInLink)
  @Header('cache-control', 'no-store')
  async link(@Req() request: FastifyRequest): Promise<SignInLink> {
    const token = request.headers.authorization;
    if (!token) throw new ApiError('forbidden', "A link is made with a token, not with a browser's session.");
    const { secret, end } = await this.sessions.begin('link', await this.sessions.grantOf({ token }));
    // A fragment reaches no log, and no program that previews links.
    return { url: `${this.publicUrlOf(request)}/sign-in#${secret}`, expiresAt: end.toISOString() };
  }

  @Serves(ROUTES.signOut)
  async signOut(@Res({ passthrough: true }) reply: FastifyReply): Promise<void> {
    await this.sessions.end(getCookie(reply.request, SESSION_COOKIE));
    setCookie(reply, this.publicUrlOf(reply.request), SESSION_COOKIE);
  }

  private publicUrlOf(request: FastifyRequest): string {
    return publicUrlOf(request, this.context.settings.publicUrl);
  }
}
