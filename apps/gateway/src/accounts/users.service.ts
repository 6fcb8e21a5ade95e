import { randomUUID } from 'node:crypto';
import {
  invalidField,
  loginSchema,
  validationError,
  type Caller,
  type NewOrganization,
  type NewUser,
  type Organization,
  type User,
} from '@crowsnest/contracts';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { AccountsStore } from '../storage/accounts.store';

/** The user as whom `CROWSNEST_ADMIN_TOKEN` acts. */
export const ADMIN_LOGIN = 'admin';
const RESERVED_LOGINS = new Set([ADMIN_LOGIN, 'ghost', 'crowsnest']);

@Injectable()
export class UsersService implements OnModuleInit {
  constructor(private readonly store: AccountsStore) {}

  /** Does nothing where an earlier start, or another replica, has made the admin. */
  async onModuleInit(): Promise<void> {
    await this.store.addUser(newUser({ login: ADMIN_LOGIN, role: 'admin' }), null);
  }

  async create(request: NewUser, caller: Caller): Promise<User> {
    const user = newUser(request);
    const obstacle = await claim(user.login, () => this.store.addUser(user, caller.login));
    if (obstacle) throw validationError([{ field: 'login', message: obstacle }], 'name-taken');
    return user;
  }

  async find(typed: string): Promise<User | undefined> {
    const login = loginSchema.safeParse(typed).data;
    const user = login === undefined ? undefined : (await this.store.getAccount(login))?.user;
    return user?.deletedAt ? undefined : user;
  }

  /** Organizations share the users' names, so theirs are claimed here too. */
  async claimOrganization(
    request: NewOrganization,
    actor: string | null,
  ): Promise<{ organization: Organization; owner: User }> {
    const owner = await this.find(request.admin);
    if (!owner) throw invalidField('Organization', 'admin', 'is not a user');
    const { login, profile_name: profileName = null } = request;
    const organization = { id: randomUUID(), login, profileName, createdAt: new Date().toISOString() };
    const obstacle = await claim(login, () => this.store.addOrganization(organization, owner, actor));
    if (obstacle) throw invalidField('Organization', 'login', obstacle, 'already_exists');
    return { organization, owner };
  }
}

export function isReserved(login: string): boolean {
  return RESERVED_LOGINS.has(login.toLowerCase());
}

/** Returns why the name cannot be had, if it cannot. */
async function claim(login: string, add: () => Promise<boolean>): Promise<string | undefined> {
  if (isReserved(login)) return `${login} is reserved`;
  return (await add()) ? undefined : `${login} is taken`;
}

function newUser({ login, role }: NewUser): User {
  return { id: randomUUID(), login, role, createdAt: new Date().toISOString() };
}
