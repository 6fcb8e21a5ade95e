import type { Caller, Token } from '@crowsnest/contracts';
import type { Principal } from '@crowsnest/entities';
import { Inject, Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { GATEWAY_CONFIG, type GatewayConfig } from '../common/gateway.config';
import { ADMIN_LOGIN } from '../domain/logins';
import { lowerRole } from '../domain/token-rules';
import { AccountsStore } from '../storage/accounts.store';
import { SessionsStore } from '../storage/sessions.store';
import { hashSecret, isSameHash, parseSecretId } from './secrets';

export interface Credential {
  readonly tokenId: string;
  readonly caller: Caller;
  /** The principal of a session that is started with this credential. */
  readonly grant: Principal;
}

interface StoredCredential extends Credential {
  readonly secretHash: string;
}

/** A token comes in the `Authorization` header, and a session in a cookie. */
type Kind = 'token' | 'session';

/** Counted from the start of the read, so it bounds how long a revoked token keeps working on another replica. */
const CACHE_TTL_MS = 3_000;

@Injectable()
export class Authenticator implements OnApplicationBootstrap {
  private readonly adminHashes: readonly string[];
  private admin: Credential | undefined;
  private readonly cache = new LRUCache<string, Promise<StoredCredential | undefined>>({
    max: 10_000,
    ttl: CACHE_TTL_MS,
  });

  constructor(
    @Inject(GATEWAY_CONFIG) config: GatewayConfig,
    private readonly store: AccountsStore,
    private readonly sessions: SessionsStore,
  ) {
    this.adminHashes = config.adminTokens.map(hashSecret);
  }

  /** The built-in admin is loaded once, so that its token works even while the store is down. */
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

  evict(id: string): void {
    for (const kind of ['token', 'session']) this.cache.delete(`${kind} ${id}`);
  }

  /** Call this after an account has been deleted or recovered. */
  evictAll(): void {
    this.cache.clear();
  }

  private lookUp(kind: Kind, id: string): Promise<StoredCredential | undefined> {
    let lookUp = this.cache.get(`${kind} ${id}`);
    if (!lookUp) {
      lookUp = this.read(kind, id);
      this.cache.set(`${kind} ${id}`, lookUp);
      lookUp.catch(() => this.evict(id));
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
