import type { Caller } from '@crowsnest/contracts';
import { ServiceContext } from '@crowsnest/platform';
import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { AccountsStore } from '../accounts/accounts.store';
import { lesserRole } from '../accounts/token-rules';
import { hashOf, idInSecret, isSameHash } from '../accounts/token-secret';
import { ADMIN_LOGIN } from '../accounts/users.service';

export interface Credential {
  readonly tokenId: string;
  readonly caller: Caller;
}

interface KnownToken extends Credential {
  readonly secretHash: string;
}

/** Counted from the start of the read, so this bounds how long a revoked token works on another replica. */
const TRUST_MS = 3_000;

@Injectable()
export class Authenticator implements OnApplicationBootstrap {
  private readonly adminHashes: readonly string[];
  private admin: Credential | undefined;
  private readonly lookUps = new LRUCache<string, Promise<KnownToken | undefined>>({ max: 10_000, ttl: TRUST_MS });

  constructor(
    context: ServiceContext,
    private readonly store: AccountsStore,
  ) {
    this.adminHashes = context.settings.adminTokens.map(hashOf);
  }

  /** The admin never changes, so this token works even while the store is down. */
  async onApplicationBootstrap(): Promise<void> {
    this.admin = await this.readAdmin();
  }

  async authenticate(secret: string): Promise<Credential | undefined> {
    const hash = hashOf(secret);
    if (this.adminHashes.some((adminHash) => isSameHash(adminHash, hash))) return this.admin;

    const id = idInSecret(secret);
    const known = id === undefined ? undefined : await this.lookUp(id);
    return known && isSameHash(known.secretHash, hash) ? known : undefined;
  }

  forget(tokenId: string): void {
    this.lookUps.delete(tokenId);
  }

  private lookUp(id: string): Promise<KnownToken | undefined> {
    let lookUp = this.lookUps.get(id);
    if (!lookUp) {
      lookUp = this.readToken(id);
      this.lookUps.set(id, lookUp);
      lookUp.catch(() => this.forget(id));
    }
    return lookUp;
  }

  private async readToken(id: string): Promise<KnownToken | undefined> {
    const stored = await this.store.getToken(id);
    const account = stored && (await this.store.getAccount(stored.token.login));
    if (!stored || !account) return undefined;

    const { token, secretHash } = stored;
    const { user } = account;
    const caller = {
      id: user.id,
      login: user.login,
      role: lesserRole(token.role, user.role),
      repos: token.repos ?? undefined,
    };
    return { tokenId: id, secretHash, caller };
  }

  private async readAdmin(): Promise<Credential | undefined> {
    const account = await this.store.getAccount(ADMIN_LOGIN);
    return account && { tokenId: ADMIN_LOGIN, caller: { id: account.user.id, login: ADMIN_LOGIN, role: 'admin' } };
  }
}
