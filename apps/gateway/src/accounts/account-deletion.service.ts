import { ApiError, loginSchema, type Caller, type User } from '@crowsnest/contracts';
import { BackgroundJob, ServiceContext } from '@crowsnest/platform';
import { HOUR_MS, retryOnConflict, VERSION_CONFLICT } from '@crowsnest/utils';
import { Injectable } from '@nestjs/common';
import { Authenticator } from '../auth/authenticator';
import { AccountsStore, type Account } from '../storage/accounts.store';
import { getAccountState } from './account-state';
import { ADMIN_LOGIN } from './users.service';

const PURGE_INTERVAL_MS = HOUR_MS;

/** Deletes and recovers accounts, and as a chore purges those whose 30 days have passed. */
@Injectable()
export class DeletionService extends BackgroundJob {
  constructor(
    private readonly context: ServiceContext,
    private readonly store: AccountsStore,
    private readonly authenticator: Authenticator,
  ) {
    super(context.logger, PURGE_INTERVAL_MS, 'Cannot purge deleted accounts yet');
  }

  /** The built-in admin stays, so there is always one, whatever races. */
  async delete(login: string, caller: Caller): Promise<void> {
    await this.change(
      login,
      ({ user }) => {
        if (user.login === ADMIN_LOGIN)
          throw new ApiError(
            'last-admin',
            'The user admin cannot be deleted: it is the last admin that is sure to be there.',
          );
        return user.deletedAt ? undefined : { ...user, deletedAt: this.context.now().toISOString() };
      },
      caller.login,
    );
  }

  /** Its tokens work again. */
  recover(login: string, actor: string): Promise<User> {
    return this.change(login, ({ user }) => (user.deletedAt ? { ...user, deletedAt: undefined } : undefined), actor);
  }

  async run(signal: AbortSignal): Promise<void> {
    for await (const { user } of this.store.deletedAccounts()) {
      if (signal.aborted) return;
      if (getAccountState(user, this.context.now()) === 'gone') await this.store.purge(user.login);
    }
  }

  private async change(login: string, decide: (account: Account) => User | undefined, actor: string): Promise<User> {
    const user = await retryOnConflict(async () => {
      const account = loginSchema.safeParse(login).success ? await this.store.getAccount(login) : undefined;
      if (!account || getAccountState(account.user, this.context.now()) === 'gone') {
        throw new ApiError('not-found', 'There is no such user, or they were deleted over 30 days ago.');
      }
      const after = decide(account);
      if (!after) return account.user;
      const type = after.deletedAt ? 'crowsnest.user.deleted.v1' : 'crowsnest.user.recovered.v1';
      return (await this.store.updateUser({ ...account, user: after }, type, actor)) ? after : VERSION_CONFLICT;
    });
    this.authenticator.forgetAll();
    return user;
  }
}
