import type { Caller, Token } from '@crowsnest/contracts';
import { ServiceContext } from '@crowsnest/platform';
import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { lowerRole } from '../accounts/token-rules';
import { ADMIN_LOGIN } from '../accounts/users.service';
import { AccountsStore } from '../storage/accounts.store';
import { SessionsStore, type Principal } from '../storage/sessions.store';
import { hashSecret, isSameHash, parseSecretId } from './secrets';

export interface Credential {
  readonly tokenId: string;
  readonly caller: Caller;
  /** What a session that it begins would have. */
  readonly grant: Principal;
}

interface StoredCredential extends Credential {
  readonly secretHash: string;
}

/** A session comes in a cookie. */
type Kind = 'token' | 'session';

/** Counted from the start of the read, so this bounds how long a revoked token works on another replica. */
const CACHE_TTL_MS = 3_000;

@Injectable()
export class Authenticator implements OnApplicationBootstrap {
  private readonly adminHashes: readonly string[];
  private admin: Credential | undefined;
  private readonly lookUps = new LRUCache<string, Promise<StoredCredential | undefined>>({
    max: 10_000,
    ttl: CACHE_TTL_MS,
  });

  constructor(
    context: ServiceContext,
    private readonly store: AccountsStore,
    private readonly sessions: SessionsStore,
  ) {
    this.adminHashes = context.settings.adminTokens.map(hashSecret);
  }

  /** The admin never changes, so this token works even while the store is down. */
  async onApplicationBootstrap(): Promise<void> {
    const caller = await this.loadCaller({ login: ADMIN_LOGIN });
    this.admin = caller && { tokenId: ADMIN_LOGIN, caller, grant: { adminTokenHash: this.adminHashes[0] ?? '' } };
  }

  async authenticate(secret: string, kind: Kind): Promise<Credential | undefined> {
    const hash = hashSecret(secret);
    if (kind === 'token' && this.adminHashes.some((adminHash) => isSameHash(adminHash, hash))) return this.admin;
    const id = parseSecretId(secret);
    const known = id === undefined ? undefined : await this.lookUp(kind, id);
    return known && isSameHash(known.secretHash, hash) ? known : undefined;
  }

  async findCaller(grant: Principal): Promise<Caller | undefined> {
    if ('login' in grant) return this.loadCaller(grant);
    if ('tokenId' in grant) return (await this.lookUp('token', grant.tokenId))?.caller;
    return this.adminHashes.includes(grant.adminTokenHash) ? this.admin?.caller : undefined;
  }

  forget(id: string): void {
    for (const kind of ['token', 'session']) this.lookUps.delete(`${kind} ${id}`);
  }

  /** After an account was deleted or recovered. */
  forgetAll(): void {
    this.lookUps.clear();
  }

  private lookUp(kind: Kind, id: string): Promise<StoredCredential | undefined> {
    let lookUp = this.lookUps.get(`${kind} ${id}`);
    if (!lookUp) {
      lookUp = this.read(kind, id);
      this.lookUps.set(`${kind} ${id}`, lookUp);
      lookUp.catch(() => this.forget(id));
    }
    return lookUp;
  }

  private async read(kind: Kind, id: string): Promise<StoredCredential | undefined> {
    if (kind === 'token') {
      const stored = await this.store.getToken(id);
      const caller = stored && (await this.loadCaller(stored.token));
      return caller && { tokenId: id, secretHash: stored.secretHash, caller, grant: { tokenId: id } };
    }
    const session = (await this.sessions.get(kind, id))?.value;
    const caller = session && (await this.findCaller(session.grant));
    return caller && { tokenId: id, caller, ...session };
  }

  private async loadCaller({
    login,
    role = 'admin',
    repos,
  }: Pick<Token, 'login'> & Partial<Token>): Promise<Caller | undefined> {
    const user = (await this.store.getAccount(login))?.user;
    if (!user || user.deletedAt) return undefined;
    return { id: user.id, login: user.login, role: lowerRole(role, user.role), repos: repos ?? undefined };
  }
}
