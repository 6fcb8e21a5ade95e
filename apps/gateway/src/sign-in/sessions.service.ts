import { randomUUID } from 'node:crypto';
import { LIMITS, ApiError, validationError, hasRole, type SignIn } from '@crowsnest/contracts';
import { DAY_MS, MINUTE_MS } from '@crowsnest/utils';
import { ServiceContext } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';
import { Authenticator } from '../access/authenticator';
import { hashOf, idInSecret, isSameHash, makeSecret } from '../accounts/token-secret';
import { SessionsStore, type Grant, type SessionKind } from './sessions.store';

const LIFE_MS: Readonly<Record<SessionKind, number>> = {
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

  async begin(kind: SessionKind, grant: Grant): Promise<{ secret: string; end: Date }> {
    const id = randomUUID();
    const [secret, end] = [makeSecret(id), new Date(this.context.now().getTime() + LIFE_MS[kind])];
    await this.store.add(kind, id, { grant, secretHash: hashOf(secret) }, end);
    return { secret, end };
  }

  async end(secret: string | undefined): Promise<void> {
    const id = await this.use('session', secret ?? '').then((used) => used?.id);
    if (id) this.authenticator.forget(id);
  }

  /** A link is used up by this. */
  async grantOf({ token = '', code }: SignIn): Promise<Grant> {
    if (code !== undefined) {
      const link = await this.use('link', code);
      if (link && (await this.authenticator.callerBy(link.grant))) return link.grant;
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

  private async use(kind: SessionKind, secret: string): Promise<{ id: string; grant: Grant } | undefined> {
    const id = idInSecret(secret);
    const stored = id === undefined ? undefined : await this.store.get(kind, id);
    const isUsed = stored && isSameHash(stored.value.secretHash, hashOf(secret)) && (await this.store.remove(stored));
    return id && isUsed ? { id, grant: stored.value.grant } : undefined;
  }
}
