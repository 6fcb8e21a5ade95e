import {
  API_ERROR_STATUS,
  ApiError,
  hasRole,
  LIMITS,
  truncate,
  validationError,
  type AuditFields,
  type Caller,
  type SessionInfo,
  type SignIn,
  type SignInLink,
} from '@crowsnest/contracts';
import type { StoredDocument } from '@crowsnest/dynamo';
import type { Principal, Session } from '@crowsnest/entities';
import { AuditLog, Clock, type Actor } from '@crowsnest/platform';
import { VERSION } from '@crowsnest/settings';
import { DAY_MS, MINUTE_MS } from '@crowsnest/utils';
import { Inject, Injectable } from '@nestjs/common';
import { randomUUID } from 'node:crypto';
import { RateLimiterMemory } from 'rate-limiter-flexible';
import { Authenticator, type Credential } from '../auth/authenticator';
import { generateSecret, hashSecret, isSameHash, parseSecretId } from '../auth/secrets';
import { GATEWAY_CONFIG, type GatewayConfig } from '../common/gateway.config';
import { toMe } from '../domain/callers';
import { SessionsStore, type SessionKind } from '../storage/sessions.store';
import { PersonRefusedError } from './person-refused-error';

const SESSION_MS = LIMITS.sessionDays * DAY_MS;
const LINK_MS = LIMITS.signInLinkMinutes * MINUTE_MS;
const MAX_AUDITED_CHARACTERS = 300;

/** What the audit log records about a sign-in. */
export interface SignInAttempt {
  readonly method: 'token' | 'link' | 'github' | 'oidc';
  readonly address: string;
}

export interface NewSession {
  readonly secret: string;
  readonly seconds: number;
}

@Injectable()
export class SessionsService {
  /** Anyone can fail to sign in, and must not be able to fill the store that way. */
  private readonly recordedRefusals = new RateLimiterMemory({ points: 20, duration: 600 });

  constructor(
    @Inject(GATEWAY_CONFIG) private readonly config: GatewayConfig,
    private readonly clock: Clock,
    private readonly store: SessionsStore,
    private readonly authenticator: Authenticator,
    private readonly audit: AuditLog,
  ) {}

  /** Returns what the web app needs to know before it shows a page. */
  getInfo(caller: Caller | undefined, publicUrl: string): SessionInfo {
    const { github, oidc, isDemo, maxTokenDays } = this.config;
    const signIns = { hasGithubSignIn: github.signIn !== undefined, singleSignOnName: oidc?.name };
    return { me: caller ? toMe(caller) : null, ...signIns, maxTokenDays, isDemo, publicUrl, version: VERSION };
  }

  /** The browser's previous session, if it had one, is ended. */
  async signIn({ token = '', code }: SignIn, previousSecret: string | undefined, address: string): Promise<NewSession> {
    const attempt = { method: code === undefined ? 'token' : 'link', address } as const;
    const { grant, caller } = await this.auditRefusal(attempt, () =>
      code === undefined ? this.checkToken(token) : this.useLink(code),
    );
    const session = await this.start(grant, caller, attempt);
    const previous = await this.find('session', previousSecret);
    if (previous && (await this.store.remove(previous.stored))) this.authenticator.evict(previous.id);
    return session;
  }

  async start(
    grant: Principal,
    user: Pick<Caller, 'login' | 'role' | 'tokenId'>,
    { method, address }: SignInAttempt,
    lifetimeMs = SESSION_MS,
  ): Promise<NewSession> {
    const entry = { action: 'session.started', target: user.login, after: { method, role: user.role } } as const;
    const { secret } = await this.create('session', grant, lifetimeMs, { ...user, address }, entry);
    return { secret, seconds: lifetimeMs / 1000 };
  }

  /** Runs a sign-in's checks, and records it in the audit log if they refuse it. */
  async auditRefusal<Result>({ method, address }: SignInAttempt, check: () => Promise<Result>): Promise<Result> {
    try {
      return await check();
    } catch (error) {
      if (!(error instanceof ApiError) || ![401, 403].includes(API_ERROR_STATUS[error.code])) throw error;
      const person = error instanceof PersonRefusedError ? error.person : undefined;
      const isRecorded =
        person !== undefined ||
        (await this.recordedRefusals.consume('all').then(
          () => true,
          () => false,
        ));
      const after = { method, reason: truncate(error.message, MAX_AUDITED_CHARACTERS) };
      if (isRecorded)
        await this.audit.record(
          { address },
          { action: 'session.refused', target: truncate(person ?? 'unknown', MAX_AUDITED_CHARACTERS), after },
        );
      throw error;
    }
  }

  async createLink(token: string | undefined, caller: Caller, publicUrl: string): Promise<SignInLink> {
    if (!token)
      throw new ApiError(
        'forbidden',
        'Creating a sign-in link requires an API token. A browser session is not enough.',
      );
    const entry = { action: 'sign-in-link.created', target: caller.login } as const;
    const { secret, expiresAt } = await this.create(
      'link',
      (await this.checkToken(token)).grant,
      LINK_MS,
      caller,
      entry,
    );
    // The secret is in the fragment, which is not sent to servers, so it reaches no log and no link preview.
    return { url: `${publicUrl}/sign-in#${secret}`, expiresAt: expiresAt.toISOString() };
  }

  async end(secret: string | undefined, caller: Caller): Promise<void> {
    const session = await this.find('session', secret);
    if (!session) return;
    await this.audit.record(caller, { action: 'session.ended', target: caller.login }, (writes) =>
      this.store.remove(session.stored, writes),
    );
    this.authenticator.evict(session.id);
  }

  private async create(
    kind: SessionKind,
    grant: Principal,
    lifetimeMs: number,
    actor: Actor,
    entry: AuditFields,
  ): Promise<{ secret: string; expiresAt: Date }> {
    const id = randomUUID();
    const secret = generateSecret(id);
    const expiresAt = new Date(this.clock.now().getTime() + lifetimeMs);
    await this.audit.record(actor, entry, (writes) =>
      this.store.add(kind, id, { grant, secretHash: hashSecret(secret) }, expiresAt, writes),
    );
    return { secret, expiresAt };
  }

  private async useLink(code: string): Promise<Omit<Credential, 'tokenId'>> {
    const link = (await this.find('link', code))?.stored;
    const caller = link && (await this.store.remove(link)) && (await this.authenticator.findCaller(link.value.grant));
    if (link && caller && hasRole(caller.role, 'viewer')) return { grant: link.value.grant, caller };
    throw new ApiError(
      'unauthenticated',
      'This link has been used, or is too old. `crowsnest sign-in` prints a new one.',
    );
  }

  private async checkToken(token: string): Promise<Credential> {
    const credential = await this.authenticator.authenticate(token.replace(/^(bearer|token)\s+/i, ''), 'token');
    if (!credential)
      throw validationError(
        [{ field: 'token', message: 'is wrong, has expired or has been revoked' }],
        'unauthenticated',
      );
    if (!hasRole(credential.caller.role, 'viewer'))
      throw validationError([{ field: 'token', message: 'may only report runs' }], 'forbidden');
    return credential;
  }

  private async find(
    kind: SessionKind,
    secret = '',
  ): Promise<{ id: string; stored: StoredDocument<Session> } | undefined> {
    const id = parseSecretId(secret);
    const stored = id === undefined ? undefined : await this.store.get(kind, id);
    return id && stored && isSameHash(stored.value.secretHash, hashSecret(secret)) ? { id, stored } : undefined;
  }
}
