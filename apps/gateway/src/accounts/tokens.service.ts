import {
  ApiError,
  tokenSchema,
  validationError,
  type Caller,
  type IssuedToken,
  type NewToken,
  type Page,
  type Token,
  type TokenQuery,
} from '@crowsnest/contracts';
import { retryOnConflict, VERSION_CONFLICT } from '@crowsnest/utils';
import { Injectable } from '@nestjs/common';
import { v7 as timeOrderedUuid } from 'uuid';
import { Authenticator } from '../auth/authenticator';
import { generateSecret, hashSecret } from '../auth/secrets';
import { canActFor, canManageToken, decideTokenRole } from '../domain/token-rules';
import { AccountsStore, type Account } from '../storage/accounts.store';

@Injectable()
export class TokensService {
  constructor(
    private readonly store: AccountsStore,
    private readonly authenticator: Authenticator,
  ) {}

  create(request: NewToken, caller: Caller): Promise<IssuedToken> {
    const login = request.login ?? caller.login;
    assertCanActFor(caller, login);
    return retryOnConflict(async () => {
      const account = await this.requireAccount(login);
      if (account.user.deletedAt)
        throw validationError([{ field: 'login', message: `${login} is deleted` }], 'not-found');
      const role = decideTokenRole(request, account.user, caller);
      if (role instanceof ApiError) throw role;

      const token: Token = {
        id: timeOrderedUuid(),
        name: request.name.toWellFormed(),
        login: account.user.login,
        role,
        repos: request.repos ?? null,
        createdAt: new Date().toISOString(),
      };
      const secret = generateSecret(token.id);
      const isAdded = await this.store.addToken(account, { token, secretHash: hashSecret(secret) }, caller.login);
      return isAdded ? { ...token, token: secret } : VERSION_CONFLICT;
    });
  }

  async list(query: TokenQuery, caller: Caller): Promise<Page<Token>> {
    if (query.login) assertCanActFor(caller, query.login);
    const page = await this.store.listTokens(caller.role === 'admin' ? query : { ...query, login: caller.login });
    return { ...page, items: page.items.filter((token) => canManageToken(caller, token)) };
  }

  async revoke(id: string, caller: Caller): Promise<void> {
    await retryOnConflict(async () => {
      const stored = tokenSchema.shape.id.safeParse(id).success ? await this.store.getToken(id) : undefined;
      if (!stored || !canManageToken(caller, stored.token))
        throw new ApiError('not-found', 'You have no token with this id.');
      const account = await this.requireAccount(stored.token.login);
      return (await this.store.removeToken(account, stored.token, caller.login)) || VERSION_CONFLICT;
    });
    this.authenticator.evict(id);
  }

  private async requireAccount(login: string): Promise<Account> {
    const account = await this.store.getAccount(login);
    if (!account) throw validationError([{ field: 'login', message: `${login} is not a user` }], 'not-found');
    return account;
  }
}

function assertCanActFor(caller: Caller, login: string): void {
  if (canActFor(caller, login)) return;
  throw validationError([{ field: 'login', message: 'can be set to another user only by an admin' }], 'forbidden');
}
