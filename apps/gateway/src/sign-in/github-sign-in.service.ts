import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { GithubProfile, User } from '@crowsnest/contracts';
import { ServiceContext } from '@crowsnest/platform';
import { retryOnConflict, VERSION_CONFLICT } from '@crowsnest/utils';
import { Injectable } from '@nestjs/common';
import { getAccountState } from '../accounts/account-state';
import { isReserved } from '../accounts/users.service';
import { Authenticator } from '../auth/authenticator';
import { SessionsService } from '../sessions/sessions.service';
import { AccountsStore } from '../storage/accounts.store';

@Injectable()
export class GithubSignInService {
  constructor(
    private readonly context: ServiceContext,
    private readonly accounts: AccountsStore,
    private readonly sessions: SessionsService,
    private readonly authenticator: Authenticator,
  ) {}

  /** Returns a new session's secret. */
  async signIn(github: GithubProfile): Promise<string> {
    const { login } = await retryOnConflict(() => this.userFor(github));
    return (await this.sessions.begin('session', { login })).secret;
  }

  /** By GitHub's id alone: a user here with the same name may be someone else. Signing in recovers a deleted account. */
  private async userFor(github: GithubProfile): Promise<User | typeof VERSION_CONFLICT> {
    const now = this.context.now();
    const known = await this.accounts.getAccountByGithubId(github);
    if (known && getAccountState(known.user, now) === 'gone')
      return this.accounts.purge(known.user.login).then(() => VERSION_CONFLICT);
    if (!known) {
      const user: User = {
        id: randomUUID(),
        login: await this.freeLogin(github),
        role: 'member',
        createdAt: now.toISOString(),
        github,
      };
      return (await this.accounts.addUser(user, user.login)) ? user : VERSION_CONFLICT;
    }
    const { deletedAt, login } = known.user;
    if (!deletedAt && isDeepStrictEqual(known.user.github, JSON.parse(JSON.stringify(github)))) return known.user;
    const user = { ...known.user, github, deletedAt: undefined };
    const type = deletedAt ? 'crowsnest.user.recovered.v1' : 'crowsnest.user.updated.v1';
    if (!(await this.accounts.updateUser({ ...known, user }, type, login))) return VERSION_CONFLICT;
    if (deletedAt) this.authenticator.forgetAll();
    return user;
  }

  /** GitHub has older logins, such as `foo-` and `octocat_acme`, that a new one could not be. */
  private async freeLogin({ login }: GithubProfile): Promise<string> {
    for (let number = 1; ; number++) {
      const suffix = number > 1 ? `-${number}` : '';
      const stem =
        login
          .slice(0, 39 - suffix.length)
          .replace(/[_-]+/g, '-')
          .replace(/^-|-$/g, '') || 'user';
      if (!isReserved(stem + suffix) && !(await this.accounts.isNameTaken(stem + suffix))) return stem + suffix;
    }
  }
}
