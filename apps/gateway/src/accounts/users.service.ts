import { randomUUID } from 'node:crypto';
import { refusalOf, type Caller, type NewUser, type User } from '@crowsnest/contracts';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { AccountsStore } from './accounts.store';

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
    const isReserved = RESERVED_LOGINS.has(user.login.toLowerCase());
    if (!isReserved && (await this.store.addUser(user, caller.login))) return user;
    throw refusalOf(
      [{ field: 'login', message: `${user.login} is ${isReserved ? 'reserved' : 'taken'}` }],
      'name-taken',
    );
  }
}

function newUser({ login, role }: NewUser): User {
  return { id: randomUUID(), login, role, createdAt: new Date().toISOString() };
}
