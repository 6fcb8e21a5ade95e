import { ApiError, loginSchema, type Caller, type User } from '@crowsnest/contracts';
import { BackgroundJob, Clock, LOGGER } from '@crowsnest/platform';
import { HOUR_MS, retryOnConflict, VERSION_CONFLICT } from '@crowsnest/utils';
import { Inject, Injectable } from '@nestjs/common';
import type { Logger } from 'pino';
import { Authenticator } from '../auth/authenticator';
import { getAccountState } from '../domain/account-state';
import { ADMIN_LOGIN } from '../domain/logins';
import { AccountsStore, type Account } from '../storage/accounts.store';

const PURGE_INTERVAL_MS = HOUR_MS;

/** Deletes and recovers accounts. As a background job, it purges those that were deleted over 30 days ago. */
@Injectable()
export class AccountDeletionService extends BackgroundJob {
  constructor(
    @Inject(LOGGER) logger: Logger,
    private readonly clock: Clock,
    private readonly store: AccountsStore,
    private readonly authenticator: Authenticator,
  ) {
    super(logger, PURGE_INTERVAL_MS, 'Cannot purge deleted accounts yet');
  }

  /** The built-in admin cannot be deleted, so no race between admins can leave the installation without one. */
  async delete(login: string, caller: Caller): Promise<void> {
    await this.change(
      login,
      ({ user }) => {
        if (user.login === ADMIN_LOGIN)
          throw new ApiError(
            'last-admin',
            'The built-in user admin cannot be deleted, so that there is always an admin.',
          );
        return user.deletedAt ? undefined : { ...user, deletedAt: this.clock.now().toISOString() };
      },
      caller.login,
    );
  }

  /** The account's tokens work again afterwards. */
  recover(login: string, actor: string): Promise<User> {
    return this.change(login, ({ user }) => (user.deletedAt ? { ...user, deletedAt: undefined } : undefined), actor);
  }

  async run(signal: AbortSignal): Promise<void> {
    for await (const { user } of this.store.scanDeletedAccounts()) {
      if (signal.aborted) return;
      if (getAccountState(user, this.clock.now()) === 'gone') await this.store.purge(user.login);
    }
  }

  private async change(login: string, decide: (account: Account) => User | undefined, actor: string): Promise<User> {
    const user = await retryOnConflict(async () => {
      const account = loginSchema.safeParse(login).success ? await this.store.getAccount(login) : undefined;
      if (!account || getAccountState(account.user, this.clock.now()) === 'gone') {
        throw new ApiError('not-found', 'There is no such user, or they were deleted over 30 days ago.');
      }
      const after = decide(account);
      if (!after) return account.user;
      const type = after.deletedAt ? 'crowsnest.user.deleted.v1' : 'crowsnest.user.recovered.v1';
      return (await this.store.updateUser({ ...account, user: after }, type, actor)) ? after : VERSION_CONFLICT;
    });
    this.authenticator.evictAll();
    return user;
  }
}
