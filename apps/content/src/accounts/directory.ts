import { randomUUID } from 'node:crypto';
import type { Caller, Organization as ClaimedOrganization } from '@crowsnest/contracts';
import { Membership, Organization, User } from '@crowsnest/entities';
import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import type { Reader } from '../store/reader';
import type { Work } from '../store/work';
import { WriteQueues } from '../store/write-queues';
import { accountQueue, getAccount, isGhost, isOrganization, saveAndAnnounce, type Account } from './account';

type KnownUser = Pick<Caller, 'id' | 'login' | 'role'> & { readonly createdAt?: string };

/** The accounts that the gateway has told of, by a request or by an event, whichever came first. */
@Injectable()
export class Directory {
  private readonly recent = new LRUCache<string, Account>({ max: 10_000, ttl: 10_000 });

  constructor(private readonly queues: WriteQueues) {}

  /** For what never changes about an account. */
  async brief(login: string, reader: Reader): Promise<Account> {
    return this.recent.get(login) ?? this.remember(login, await getAccount(reader, login));
  }

  /** A caller's role is their token's, which may be lower than their own, so it never demotes. */
  async learnUser({ id, login, role, createdAt }: KnownUser): Promise<User> {
    const site_admin = role === 'admin';
    const isCurrent = (known: User): boolean => known.site_admin || !site_admin || isGhost(known);
    const recent = this.recent.get(login);
    if (recent && !isOrganization(recent) && isCurrent(recent)) return recent;

    const user = await this.queues.run(accountQueue(login), async (work) => {
      const known = await work.get(User, { username: login });
      if (known)
        return isCurrent(known)
          ? known
          : saveAndAnnounce(work, { ...known, site_admin }, 'account.edited', { actor: null });
      const fresh: User = { username: login, site_admin, ...(await newAccount(work, id, createdAt)) };
      return saveAndAnnounce(work, fresh, 'account.created', { actor: null });
    });
    return this.remember(login, user);
  }

  /** Erases a purged user's profile. What they wrote stays, and shows as `ghost`. */
  async makeGhost(user: KnownUser): Promise<void> {
    const { username } = await this.learnUser(user);
    const ghost = await this.queues.run(accountQueue(username), async (work) => {
      const known = (await getAccount(work, username)) as User;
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
        updated_at: work.now,
      };
      return saveAndAnnounce<User>(work, { ...kept, site_admin: false, is_ghost: true }, 'account.deleted', {
        actor: null,
      });
    });
    this.remember(username, ghost);
  }

  async learnOrganization(claimed: ClaimedOrganization, owner: KnownUser, actor: string | null): Promise<Organization> {
    const { username } = await this.learnUser(owner);
    const { id, login: org_name, profileName, createdAt } = claimed;
    return this.queues.run(accountQueue(org_name), async (work) => {
      const known = await work.get(Organization, { org_name });
      if (known) return known;
      const fresh: Organization = {
        org_name,
        name: profileName ?? undefined,
        owner_count: 1,
        ...(await newAccount(work, id, createdAt)),
      };
      work.put(Membership, { org_name, username, role: 'admin', id: randomUUID() });
      return saveAndAnnounce(work, fresh, 'account.created', { actor, member: { login: username, role: 'admin' } });
    });
  }

  private remember<A extends Account>(login: string, account: A): A {
    this.recent.set(login, account);
    return account;
  }
}

async function newAccount(
  work: Work,
  account_id: string,
  created_at = work.now,
): Promise<Pick<Account, keyof User & keyof Organization>> {
  const id = await work.takeIdBlock();
  return {
    id,
    account_id,
    public_repos: 0,
    private_repos: 0,
    version: 0,
    events: 0,
    created_at,
    updated_at: created_at,
  };
}
