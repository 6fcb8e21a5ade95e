import { ApiError, type Caller, type User } from '@crowsnest/contracts';
import type { Principal } from '@crowsnest/entities';
import { Clock } from '@crowsnest/platform';
import { Inject, Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { GATEWAY_CONFIG, type GatewayConfig } from '../common/gateway.config';
import { toCaller } from '../domain/callers';
import { ADMIN_LOGIN } from '../domain/logins';
import { getTokenExpiry, getTokenRole } from '../domain/token-rules';
import { AccountsStore } from '../storage/accounts.store';
import { SessionsStore } from '../storage/sessions.store';
import { TokensStore } from '../storage/tokens.store';
import { hashSecret, isSameHash, parseSecretId } from './secrets';
import { TokenUseRecorder } from './token-use-recorder';

export interface Credential {
  /** The id of the token or the session. */
  readonly tokenId: string;
  readonly caller: Caller;
  /** The principal of a session that is started with this credential. */
  readonly grant: Principal;
}

/** A token or a session that exists. It has no caller if it has no rights. */
interface StoredCredential {
  readonly secretHash: string;
  readonly grant: Principal;
  readonly caller?: Caller;
  readonly refusal?: ApiError;
}

/** A token comes in the `Authorization` header, and a session in a cookie. */
type Kind = 'token' | 'session';

/** Counted from the start of the read, so it bounds how long a revoked token or a former role works on another replica. */
const CACHE_TTL_MS = 3_000;

@Injectable()
export class Authenticator implements OnApplicationBootstrap {
  private readonly adminHashes: readonly string[];
  private admin: Credential | undefined;
  private adminLoadedAt = 0;
  private readonly cache = new LRUCache<string, Promise<StoredCredential | undefined>>({
    max: 10_000,
    ttl: CACHE_TTL_MS,
  });

  constructor(
    @Inject(GATEWAY_CONFIG) private readonly config: GatewayConfig,
    private readonly clock: Clock,
    private readonly accounts: AccountsStore,
    private readonly tokens: TokensStore,
    private readonly sessions: SessionsStore,
    private readonly uses: TokenUseRecorder,
  ) {
    this.adminHashes = config.adminTokens.map(hashSecret);
  }

  onApplicationBootstrap(): Promise<void> {
    return this.loadAdmin();
  }

  async authenticate(secret: string, kind: Kind): Promise<Credential | undefined> {
    const hash = hashSecret(secret);
    if (kind === 'token' && this.adminHashes.some((adminHash) => isSameHash(adminHash, hash))) return this.getAdmin();
    const id = parseSecretId(secret);
    const known = id === undefined ? undefined : await this.lookUp(kind, id);
    const caller = this.unlessExpired(known?.caller);
    if (!id || !known || !caller || !isSameHash(known.secretHash, hash)) return undefined;
    if (caller.tokenId) await this.uses.record(caller.tokenId);
    return { tokenId: id, caller, grant: known.grant };
  }

  /** Tells why `authenticate` refuses a token. A caller without the right secret is told only that it is wrong. */
  async explainRefusal(secret: string): Promise<ApiError> {
    const id = parseSecretId(secret);
    const found = id === undefined ? undefined : await this.lookUp('token', id);
    const known = found && isSameHash(found.secretHash, hashSecret(secret)) ? found : undefined;
    const expiresAt = known?.caller?.expiresAt;
    if (expiresAt) return new ApiError('unauthenticated', `The token expired at ${expiresAt}.`);
    return known?.refusal ?? new ApiError('unauthenticated', 'The token is wrong, or has been revoked.');
  }

  async findCaller(grant: Principal): Promise<Caller | undefined> {
    if ('login' in grant) return this.loadCaller(grant.login);
    if ('tokenId' in grant) return this.unlessExpired((await this.readToken(grant.tokenId))?.caller);
    return this.adminHashes.includes(grant.adminTokenHash) ? this.getAdmin()?.caller : undefined;
  }

  evict(id: string): void {
    for (const kind of ['token', 'session']) this.cache.delete(`${kind} ${id}`);
  }

  /** Call this after a user has changed. */
  async evictUser(login: string): Promise<void> {
    this.cache.clear();
    if (login === ADMIN_LOGIN) await this.loadAdmin();
  }

  /** Never waits for the store, so that the built-in admin's token works even while that is down. */
  private getAdmin(): Credential | undefined {
    if (performance.now() - this.adminLoadedAt > CACHE_TTL_MS) this.loadAdmin().catch(() => undefined);
    return this.admin;
  }

  private async loadAdmin(): Promise<void> {
    const startedAt = (this.adminLoadedAt = performance.now());
    const caller = await this.loadCaller(ADMIN_LOGIN);
    if (caller && startedAt === this.adminLoadedAt)
      this.admin = { tokenId: ADMIN_LOGIN, caller, grant: { adminTokenHash: this.adminHashes[0] ?? '' } };
  }

  private unlessExpired(caller: Caller | undefined): Caller | undefined {
    return caller?.expiresAt && Date.parse(caller.expiresAt) <= this.clock.now().getTime() ? undefined : caller;
  }

  private lookUp(kind: Kind, id: string): Promise<StoredCredential | undefined> {
    let lookUp = this.cache.get(`${kind} ${id}`);
    if (!lookUp) {
      lookUp = kind === 'token' ? this.readToken(id) : this.readSession(id);
      this.cache.set(`${kind} ${id}`, lookUp);
      lookUp.catch(() => this.evict(id));
    }
    return lookUp;
  }

  private async readToken(id: string): Promise<StoredCredential | undefined> {
    const stored = await this.tokens.get(id);
    const user = stored && (await this.findUser(stored.token.login));
    if (!user) return undefined;
    const { token, secretHash } = stored;
    const role = getTokenRole(token, user);
    const grant = { tokenId: id };
    if (!role) {
      const message = `This ${token.role} token has no rights while its user is a ${user.role}.`;
      return { secretHash, grant, refusal: new ApiError('forbidden', message) };
    }
    const caller = {
      ...toCaller(user, role, this.config.limitsEditsToTeams),
      repos: token.repos ?? undefined,
      tokenId: id,
      isRoleFixed: !token.followsRole,
      expiresAt: getTokenExpiry(token, this.config.maxTokenDays) ?? undefined,
    };
    return { secretHash, grant, caller };
  }

  /** A session ends when its user becomes a producer, who cannot sign in. */
  private async readSession(id: string): Promise<StoredCredential | undefined> {
    const session = (await this.sessions.get('session', id))?.value;
    const caller = session && (await this.findCaller(session.grant));
    return caller && caller.role !== 'producer' ? { ...session, caller } : undefined;
  }

  private async loadCaller(login: string): Promise<Caller | undefined> {
    const user = await this.findUser(login);
    return user && toCaller(user, user.role, this.config.limitsEditsToTeams);
  }

  private async findUser(login: string): Promise<User | undefined> {
    const user = (await this.accounts.getAccount(login))?.user;
    return (user?.deletedAt ?? user?.suspendedAt) ? undefined : user;
  }
}
