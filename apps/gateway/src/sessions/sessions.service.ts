import { randomUUID } from 'node:crypto';
import { ApiError, hasRole, LIMITS, validationError, type SignIn } from '@crowsnest/contracts';
import { ServiceContext } from '@crowsnest/platform';
import { DAY_MS, MINUTE_MS } from '@crowsnest/utils';
import { Injectable } from '@nestjs/common';
import { Authenticator } from '../auth/authenticator';
import { generateSecret, hashSecret, isSameHash, parseSecretId } from '../auth/secrets';
import { SessionsStore, type Principal, type SessionKind } from '../storage/sessions.store';

const LIFETIME_MS: Readonly<Record<SessionKind, number>> = {
  session: LIMITS.sessionDays * DAY_MS,
  link: LIMITS.signInLinkMinutes * MINUTE_MS,
};

@Injectable()
export class SessionsService {
  constructor(
    private readonly context: ServiceContext,
    private readonly store: SessionsStore,
    private readonly authenticator: Authenticator,
  ) {}

  async begin(kind: SessionKind, grant: Principal): Promise<{ secret: string; end: Date }> {
    const id = randomUUID();
    const [secret, end] = [generateSecret(id), new Date(this.context.now().getTime() + LIFETIME_MS[kind])];
    await this.store.add(kind, id, { grant, secretHash: hashSecret(secret) }, end);
    return { secret, end };
  }

  async end(secret: string | undefined): Promise<void> {
    const id = await this.use('session', secret ?? '').then((used) => used?.id);
    if (id) this.authenticator.forget(id);
  }

  /** A link is used up by this. */
  async grantOf({ token = '', code }: SignIn): Promise<Principal> {
    if (code !== undefined) {
      const link = await this.use('link', code);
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

  private async use(kind: SessionKind, secret: string): Promise<{ id: string; grant: Principal } | undefined> {
    const id = parseSecretId(secret);
    const stored = id === undefined ? undefined : await this.store.get(kind, id);
    const isUsed =
      stored && isSameHash(stored.value.secretHash, hashSecret(secret)) && (await this.store.remove(stored));
    return id && isUsed ? { id, grant: stored.value.grant } : undefined;
  }
}
