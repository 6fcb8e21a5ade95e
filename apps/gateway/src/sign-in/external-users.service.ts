import type { Role, User } from '@crowsnest/contracts';
import { Clock } from '@crowsnest/platform';
import { retryOnConflict, VERSION_CONFLICT } from '@crowsnest/utils';
import { Injectable } from '@nestjs/common';
import { randomUUID } from 'node:crypto';
import { AccountDeletionService } from '../accounts/account-deletion.service';
import { UsersService } from '../accounts/users.service';
import { isBlocked } from '../domain/account-state';
import { isReserved, toLogin } from '../domain/logins';
import { PersonRefusedError } from '../sessions/person-refused-error';
import { AccountsStore, type ExternalIdentity } from '../storage/accounts.store';

/** Someone whom GitHub or the single sign-on provider has identified. */
export interface ExternalPerson {
  readonly identity: ExternalIdentity;
  /** Their name there. A new user's login is made of it. */
  readonly name: string;
  /** The role of a new user. */
  readonly role: Role;
  /** Copies what the provider says to the user. */
  readonly update: (user: User) => User;
}

@Injectable()
export class ExternalUsersService {
  constructor(
    private readonly clock: Clock,
    private readonly accounts: AccountsStore,
    private readonly users: UsersService,
    private readonly deletions: AccountDeletionService,
  ) {}

  /**
   * Matches by the provider's id only, because a local user with the same name or address may be someone else. Signing
   * in recovers an account that its owner deleted.
   */
  findOrCreate(person: ExternalPerson, address: string): Promise<User> {
    const blocked = new PersonRefusedError(
      person.name,
      'An admin has deleted your account. Only an admin can let you in again.',
    );
    return retryOnConflict(async () => {
      const login = await this.accounts.findLinkedLogin(person.identity);
      if (login === undefined) return this.create(person, address);
      await this.deletions.purgeIfGone(login);
      if (!(await this.accounts.getAccount(login))) {
        if (await this.accounts.isBlockedName(login)) throw blocked;
        return VERSION_CONFLICT;
      }
      return this.users.change(login, { login, address }, (user) => {
        if (isBlocked(user)) throw blocked;
        const updated = person.update({ ...user, suspendedAt: undefined, deletedAt: undefined, deletedBy: undefined });
        if (updated.role !== 'producer') return updated;
        throw new PersonRefusedError(person.name, 'Your account may only report runs, so it cannot sign in.');
      });
    });
  }

  /** Stops the tokens and sessions of someone who may no longer come in, until they are let in again. */
  async suspend(identity: ExternalIdentity, address: string): Promise<void> {
    const login = await this.accounts.findLinkedLogin(identity);
    if (login === undefined || !(await this.users.find(login))) return;
    const now = this.clock.now().toISOString();
    await this.users.change(login, { address }, (user) => ({ ...user, suspendedAt: user.suspendedAt ?? now }));
  }

  private async create(
    { name, role, update }: ExternalPerson,
    address: string,
  ): Promise<User | typeof VERSION_CONFLICT> {
    const login = await this.findFreeLogin(name.replace(/(?<=.)@.*/s, ''));
    const user = update({ id: randomUUID(), login, role, createdAt: this.clock.now().toISOString() });
    return (await this.accounts.addUser(user, { login, address })) ? user : VERSION_CONFLICT;
  }

  private async findFreeLogin(name: string): Promise<string> {
    for (let number = 1; ; number++) {
      const login = toLogin(name, number);
      if (!isReserved(login) && !(await this.accounts.isNameTaken(login))) return login;
    }
  }
}
