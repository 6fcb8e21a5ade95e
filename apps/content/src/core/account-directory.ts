import type { AccountEvent, Caller, Organization as ClaimedOrganization } from '@crowsnest/contracts';
import { Membership, Organization, User } from '@crowsnest/entities';
import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { randomUUID } from 'node:crypto';
import {
  findUser,
  getAccount,
  getAccountQueueName,
  isGhost,
  isOrganization,
  newAccount,
  saveAccount,
  saveAndEmit,
  type Account,
} from '../model/accounts';
import type { Reader } from '../store/reader';
import { WriteQueues } from '../store/write-queues';

export type KnownUser = Pick<Caller, 'id' | 'login' | 'role'> & { readonly createdAt?: string };

/** Copies the gateway's accounts into the content table, when a request or an event first mentions them. */
@Injectable()
export class AccountDirectory {
  private readonly recent = new LRUCache<string, Account>({ max: 10_000, ttl: 10_000 });

  constructor(private readonly queues: WriteQueues) {}

  /** The result may be out of date, so use only the fields that never change. */
  async getCached(login: string, reader: Reader): Promise<Account> {
    return this.recent.get(login) ?? this.remember(login, await getAccount(reader, login));
  }

  /** Each event carries the whole account, and applying one twice changes nothing. */
  async applyEvents(events: readonly AccountEvent[]): Promise<void> {
    for (const { type, data } of events) {
      if (type === 'crowsnest.user.purged.v1') await this.eraseUser(data.user);
      else if (type === 'crowsnest.user.deleted.v1') await this.setDeleted(data.user, true);
      else if (type === 'crowsnest.user.recovered.v1') await this.setDeleted(data.user, false);
      else if (data.organization) await this.ensureOrganization(data.organization, data.user, data.actor);
      else if (type === 'crowsnest.user.updated.v1') await this.setRole(data.user);
      else await this.ensureUser(data.user);
    }
  }

  /** Never demotes a user, because a caller's role is that of their token, which may be lower than their own. */
  async ensureUser({ id, login, role, createdAt }: KnownUser): Promise<User> {
    const site_admin = role === 'admin';
    const isCurrent = (known: User): boolean => known.site_admin || !site_admin || isGhost(known);
    const recent = this.recent.get(login);
    if (recent && !isOrganization(recent) && !recent.is_placeholder && isCurrent(recent)) return recent;

    const user = await this.queues.run(getAccountQueueName(login), async (unit) => {
      const known = await unit.get(User, { username: login });
      if (known && !known.is_placeholder)
        return isCurrent(known)
          ? known
          : saveAndEmit(unit, { ...known, site_admin }, 'account.edited', { actor: null });
      const fresh: User = { username: login, site_admin, ...(await newAccount(unit, login, id, createdAt)) };
      return saveAndEmit(unit, fresh, 'account.created', { actor: null });
    });
    return this.remember(login, user);
  }

  private async setRole(user: KnownUser): Promise<void> {
    const { username } = await this.ensureUser(user);
    const site_admin = user.role === 'admin';
    await this.queues.run(getAccountQueueName(username), async (unit) => {
      const known = await findUser(unit, username);
      if (known && known.site_admin !== site_admin)
        saveAndEmit(unit, { ...known, site_admin }, 'account.edited', { actor: null });
    });
    this.recent.delete(user.login);
  }

  private async setDeleted(user: KnownUser, isDeleted: boolean): Promise<void> {
    const { username } = await this.ensureUser(user);
    await this.queues.run(getAccountQueueName(username), async (unit) => {
      const known = await findUser(unit, username);
      if (known && Boolean(known.is_deleted) !== isDeleted)
        saveAccount(unit, { ...known, is_deleted: isDeleted || undefined });
    });
  }

  /** Erases a purged user's profile. What they wrote stays, and shows as `ghost`. */
  private async eraseUser(user: KnownUser): Promise<void> {
    const { username } = await this.ensureUser(user);
    const ghost = await this.queues.run(getAccountQueueName(username), async (unit) => {
      const known = (await getAccount(unit, username)) as User;
      if (known.is_ghost) return known;
      const { id, account_id, public_repos, private_repos, version, events, created_at } = known;
      const kept = {
        username,
        id,
        account_id,
        public_repos,
        private_repos,
        version,
        events,
        created_at,
        updated_at: unit.now,
      };
      return saveAndEmit<User>(unit, { ...kept, site_admin: false, is_ghost: true }, 'account.deleted', {
        actor: null,
      });
    });
    this.remember(username, ghost);
  }

  async ensureOrganization(
    claimed: ClaimedOrganization,
    owner: KnownUser,
    actor: string | null,
  ): Promise<Organization> {
    const { username } = await this.ensureUser(owner);
    const { id, login: org_name, profileName, createdAt } = claimed;
    return this.queues.run(getAccountQueueName(org_name), async (unit) => {
      const known = await unit.get(Organization, { org_name });
      if (known && !known.is_placeholder) return known;
      const fresh: Organization = {
        org_name,
        name: profileName ?? undefined,
        owner_count: 1,
        ...(await newAccount(unit, org_name, id, createdAt)),
      };
      unit.put(Membership, { org_name, username, role: 'admin', id: randomUUID() });
      return saveAndEmit(unit, fresh, 'account.created', { actor, member: { login: username, role: 'admin' } });
    });
  }

  private remember<A extends Account>(login: string, account: A): A {
    this.recent.set(login, account);
    return account;
  }
}
