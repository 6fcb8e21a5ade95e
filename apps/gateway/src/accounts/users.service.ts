import {
  ApiError,
  hasRole,
  invalidField,
  loginSchema,
  validationError,
  type AccountPatch,
  type Caller,
  type Member,
  type NewOrganization,
  type NewUser,
  type Organization,
  type Page,
  type PageQuery,
  type User,
} from '@crowsnest/contracts';
import { Clock, type Actor } from '@crowsnest/platform';
import { retryOnConflict, VERSION_CONFLICT } from '@crowsnest/utils';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { randomUUID } from 'node:crypto';
import { Authenticator } from '../auth/authenticator';
import { getAccountState } from '../domain/account-state';
import { ADMIN_LOGIN, isReserved } from '../domain/logins';
import { isSameUser } from '../domain/user-changes';
import { AccountsStore, type Account } from '../storage/accounts.store';

@Injectable()
export class UsersService implements OnModuleInit {
  constructor(
    private readonly clock: Clock,
    private readonly store: AccountsStore,
    private readonly authenticator: Authenticator,
  ) {}

  /** Creates the built-in admin, unless an earlier start or another replica has done so. */
  async onModuleInit(): Promise<void> {
    await this.store.addUser(newUser({ login: ADMIN_LOGIN, role: 'admin' }), {});
  }

  async create(request: NewUser, caller: Caller): Promise<User> {
    const user = newUser(request);
    const problem = await claim(user.login, () => this.store.addUser(user, caller));
    if (problem) throw validationError([{ field: 'login', message: problem }], 'name-taken');
    return user;
  }

  async get(login: string): Promise<User> {
    return (await this.getAccount(login)).user;
  }

  /** The built-in admin keeps its role, so no race between admins can leave the installation without one. */
  update(login: string, { role, email }: AccountPatch, caller: Caller): Promise<User> {
    return this.change(login, caller, (user) => {
      if (user.login === ADMIN_LOGIN && (role ?? 'admin') !== 'admin')
        throw new ApiError('last-admin', 'The built-in user admin keeps its role, so that there is always an admin.');
      return { ...user, role: role ?? user.role, email: email === null ? undefined : (email ?? user.email) };
    });
  }

  /** Every change of a user goes through here. `decide` is called again after a conflict. */
  async change(login: string, actor: Actor, decide: (user: User) => User): Promise<User> {
    const user = await retryOnConflict(async () => {
      const account = await this.getAccount(login);
      const after = decide(account.user);
      return isSameUser(after, account.user) || (await this.store.updateUser(account, after, actor))
        ? after
        : VERSION_CONFLICT;
    });
    await this.authenticator.evictUser(user.login);
    return user;
  }

  list(query: PageQuery): Promise<Page<User>> {
    return this.store.listUsers(query);
  }

  /** Lists the users who can be assigned. A page may hold fewer than `limit`. */
  async listMembers(query: PageQuery): Promise<Page<Member>> {
    const { items, nextCursor } = await this.store.listUsers(query);
    const members = items.filter(({ role, deletedAt }) => hasRole(role, 'member') && !deletedAt);
    return { items: members.map(({ login }) => ({ login })), nextCursor };
  }

  async find(input: string): Promise<User | undefined> {
    const login = loginSchema.safeParse(input).data;
    const user = login === undefined ? undefined : (await this.store.getAccount(login))?.user;
    return user?.deletedAt ? undefined : user;
  }

  /** Organizations and users share one namespace, so the gateway reserves organizations' names too. */
  async claimOrganization(
    request: NewOrganization,
    actor: string | null,
  ): Promise<{ organization: Organization; owner: User }> {
    const owner = await this.find(request.admin);
    if (!owner) throw invalidField('Organization', 'admin', 'is not a user');
    const { login, profile_name: profileName = null } = request;
    const organization = { id: randomUUID(), login, profileName, createdAt: new Date().toISOString() };
    const problem = await claim(login, () => this.store.addOrganization(organization, owner, actor));
    if (problem) throw invalidField('Organization', 'login', problem, 'already_exists');
    return { organization, owner };
  }

  private async getAccount(login: string): Promise<Account> {
    const account = loginSchema.safeParse(login).success ? await this.store.getAccount(login) : undefined;
    if (account && getAccountState(account.user, this.clock.now()) !== 'gone') return account;
    throw new ApiError('not-found', 'There is no such user, or they were deleted over 30 days ago.');
  }
}

/** Adds an account under the login. Returns the reason if that is not available. */
async function claim(login: string, add: () => Promise<boolean>): Promise<string | undefined> {
  if (isReserved(login)) return `${login} is reserved`;
  return (await add()) ? undefined : `${login} is taken`;
}

function newUser({ login, role, email }: NewUser): User {
  return { id: randomUUID(), login, role, email: email ?? undefined, createdAt: new Date().toISOString() };
}
