import { ROUTES, type Caller, type SessionInfo, type SignIn, type SignInLink } from '@crowsnest/contracts';
import { CurrentCaller, PublicUrl, Serves } from '@crowsnest/platform';
import { Body, Controller, Header, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { getCookie, SESSION_COOKIE, setCookie, SIGN_IN_ERROR_COOKIE } from '../auth/cookies';
import { TokenCallerResolver } from '../auth/token-caller-resolver';
import { SessionsService } from './sessions.service';

@Controller()
export class SessionsController {
  constructor(
    private readonly publicUrl: PublicUrl,
    private readonly sessions: SessionsService,
    private readonly callerResolver: TokenCallerResolver,
  ) {}

  @Serves(ROUTES.getVisit)
  @Header('cache-control', 'no-store')
  async getSession(@Res({ passthrough: true }) reply: FastifyReply): Promise<SessionInfo> {
    const { request } = reply;
    const publicUrl = this.publicUrl.forRequest(request);
    const signInError = getCookie(request, SIGN_IN_ERROR_COOKIE);
    const credential = await this.callerResolver.findSessionCredential(request);
    if (signInError) setCookie(reply, publicUrl, SIGN_IN_ERROR_COOKIE);
    return { ...this.sessions.getInfo(credential?.caller, publicUrl), signInError };
  }

  @Serves(ROUTES.signIn)
  async signIn(
    @Body({ schema: ROUTES.signIn.body }) body: SignIn,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<void> {
    const { request } = reply;
    // Another site must not sign a browser in as someone else.
    if (request.headers.origin !== undefined) this.callerResolver.checkOrigin(request);
    const address = this.callerResolver.getClientAddress(request.raw);
    const { secret, seconds } = await this.sessions.signIn(body, getCookie(request, SESSION_COOKIE), address);
    setCookie(reply, this.publicUrl.forRequest(request), SESSION_COOKIE, secret, seconds);
  }

  @Serves(ROUTES.createSignInLink)
  @Header('cache-control', 'no-store')
  createLink(@Req() request: FastifyRequest, @CurrentCaller() caller: Caller): Promise<SignInLink> {
    return this.sessions.createLink(request.headers.authorization, caller, this.publicUrl.forRequest(request));
  }

  @Serves(ROUTES.signOut)
  async signOut(@CurrentCaller() caller: Caller, @Res({ passthrough: true }) reply: FastifyReply): Promise<void> {
    await this.sessions.end(getCookie(reply.request, SESSION_COOKIE), caller);
    setCookie(reply, this.publicUrl.forRequest(reply.request), SESSION_COOKIE);
  }
}
