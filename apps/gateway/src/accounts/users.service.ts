import { randomUUID } from 'node:crypto';
import {
  invalidField,
  loginSchema,
  validationError,
  type Caller,
  type Member,
  type NewOrganization,
  type NewUser,
  type Organization,
  type Page,
  type PageQuery,
  type User,
} from '@crowsnest/contracts';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { ADMIN_LOGIN, isReserved } from '../domain/logins';
import { AccountsStore } from '../storage/accounts.store';

@Injectable()
export class UsersService implements OnModuleInit {
  constructor(private readonly store: AccountsStore) {}

  /** Creates the built-in admin, unless an earlier start or another replica has done so. */
  async onModuleInit(): Promise<void> {
    await this.store.addUser(newUser({ login: ADMIN_LOGIN, role: 'admin' }), null);
  }

  async create(request: NewUser, caller: Caller): Promise<User> {
    const user = newUser(request);
    const problem = await claim(user.login, () => this.store.addUser(user, caller.login));
    if (problem) throw validationError([{ field: 'login', message: problem }], 'name-taken');
    return user;
  }

  list(query: PageQuery): Promise<Page<User>> {
    return this.store.listUsers(query);
  }

  /** Lists the users who can be assigned. A page may hold fewer than `limit`. */
  async listMembers(query: PageQuery): Promise<Page<Member>> {
    const { items, nextCursor } = await this.store.listUsers(query);
    const members = items.filter(({ role, deletedAt }) => role !== 'producer' && !deletedAt);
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
}

/** Returns the reason if the name is not available. */
async function claim(login: string, add: () => Promise<boolean>): Promise<string | undefined> {
  if (isReserved(login)) return `${login} is reserved`;
  return (await add()) ? undefined : `${login} is taken`;
}

function newUser({ login, role }: NewUser): User {
  return { id: randomUUID(), login, role, createdAt: new Date().toISOString() };
}
