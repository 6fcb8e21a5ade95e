import { randomUUID } from 'node:crypto';
import {
  ApiError,
  hasRole,
  LIMITS,
  validationError,
  type Caller,
  type SessionInfo,
  type SignIn,
  type SignInLink,
} from '@crowsnest/contracts';
import type { Principal } from '@crowsnest/entities';
import { Clock } from '@crowsnest/platform';
import { VERSION } from '@crowsnest/settings';
import { DAY_MS, MINUTE_MS } from '@crowsnest/utils';
import { Inject, Injectable } from '@nestjs/common';
import { Authenticator } from '../auth/authenticator';
import { generateSecret, hashSecret, isSameHash, parseSecretId } from '../auth/secrets';
import { GATEWAY_CONFIG, type GatewayConfig } from '../common/gateway.config';
import { SessionsStore, type SessionKind } from '../storage/sessions.store';

const LIFETIME_MS: Readonly<Record<SessionKind, number>> = {
  session: LIMITS.sessionDays * DAY_MS,
  link: LIMITS.signInLinkMinutes * MINUTE_MS,
};

@Injectable()
export class SessionsService {
  constructor(
    @Inject(GATEWAY_CONFIG) private readonly config: GatewayConfig,
    private readonly clock: Clock,
    private readonly store: SessionsStore,
    private readonly authenticator: Authenticator,
  ) {}

  /** Returns what the web app needs to know before it shows a page. */
  getInfo(caller: Caller | undefined, publicUrl: string): SessionInfo {
    const { github, isDemo } = this.config;
    const me = caller ? { login: caller.login, role: caller.role } : null;
    return { me, hasGithubSignIn: github.signIn !== undefined, isDemo, publicUrl, version: VERSION };
  }

  /** Returns the new session's secret. The browser's previous session, if it had one, is ended. */
  async signIn(request: SignIn, previousSecret: string | undefined): Promise<string> {
    const { secret } = await this.create('session', await this.getPrincipal(request));
    await this.end(previousSecret);
    return secret;
  }

  async createLink(token: string | undefined, publicUrl: string): Promise<SignInLink> {
    if (!token)
      throw new ApiError(
        'forbidden',
        'Creating a sign-in link requires an API token. A browser session is not enough.',
      );
    const { secret, end } = await this.create('link', await this.getPrincipal({ token }));
    // The secret is in the fragment, which is not sent to servers, so it reaches no log and no link preview.
    return { url: `${publicUrl}/sign-in#${secret}`, expiresAt: end.toISOString() };
  }

  async create(kind: SessionKind, grant: Principal): Promise<{ secret: string; end: Date }> {
    const id = randomUUID();
    const [secret, end] = [generateSecret(id), new Date(this.clock.now().getTime() + LIFETIME_MS[kind])];
    await this.store.add(kind, id, { grant, secretHash: hashSecret(secret) }, end);
    return { secret, end };
  }

  async end(secret: string | undefined): Promise<void> {
    const id = await this.consume('session', secret ?? '').then((used) => used?.id);
    if (id) this.authenticator.evict(id);
  }

  /** Uses up the link, if one is given. */
  private async getPrincipal({ token = '', code }: SignIn): Promise<Principal> {
    if (code !== undefined) {
      const link = await this.consume('link', code);
      if (link && (await this.authenticator.findCaller(link.grant))) return link.grant;
      throw new ApiError(
        'unauthenticated',
        'This link has been used, or is too old. `crowsnest sign-in` prints a new one.',
      );
    }
    const credential = await this.authenticator.authenticate(token.replace(/^(bearer|token)\s+/i, ''), 'token');
    if (!credential)
      throw validationError([{ field: 'token', message: 'is wrong, or has been revoked' }], 'unauthenticated');
    if (!hasRole(credential.caller.role, 'member'))
      throw validationError([{ field: 'token', message: 'may only report runs' }], 'forbidden');
    return credential.grant;
  }

  private async consume(kind: SessionKind, secret: string): Promise<{ id: string; grant: Principal } | undefined> {
    const id = parseSecretId(secret);
    const stored = id === undefined ? undefined : await this.store.get(kind, id);
    const isUsed =
      stored && isSameHash(stored.value.secretHash, hashSecret(secret)) && (await this.store.remove(stored));
    return id && isUsed ? { id, grant: stored.value.grant } : undefined;
  }
}
