import {
  ApiError,
  validationError,
  tokenSchema,
  type Caller,
  type IssuedToken,
  type NewToken,
  type Page,
  type Token,
  type TokenQuery,
} from '@crowsnest/contracts';
import { VERSION_CONFLICT, retryOnConflict } from '@crowsnest/utils';
import { Injectable } from '@nestjs/common';
import { v7 as timeOrderedUuid } from 'uuid';
import { Authenticator } from '../access/authenticator';
import { AccountsStore, type Account } from './accounts.store';
import { mayActFor, mayManage, roleOfNewToken } from './token-rules';
import { hashOf, makeSecret } from './token-secret';

@Injectable()
export class TokensService {
  constructor(
    private readonly store: AccountsStore,
    private readonly authenticator: Authenticator,
  ) {}

  create(request: NewToken, caller: Caller): Promise<IssuedToken> {
    const login = request.login ?? caller.login;
    checkActsFor(caller, login);
    return retryOnConflict(async () => {
      const account = await this.accountOf(login);
      if (account.user.deletedAt)
        throw validationError([{ field: 'login', message: `${login} is deleted` }], 'not-found');
      const role = roleOfNewToken(request, account.user, caller);
      if (role instanceof ApiError) throw role;

      const token: Token = {
        id: timeOrderedUuid(),
        name: request.name.toWellFormed(),
        login: account.user.login,
        role,
        repos: request.repos ?? null,
        createdAt: new Date().toISOString(),
      };
      const secret = makeSecret(token.id);
      const isAdded = await this.store.addToken(account, { token, secretHash: hashOf(secret) }, caller.login);
      return isAdded ? { ...token, token: secret } : VERSION_CONFLICT;
    });
  }

  async list(query: TokenQuery, caller: Caller): Promise<Page<Token>> {
    if (query.login) checkActsFor(caller, query.login);
    const page = await this.store.listTokens(caller.role === 'admin' ? query : { ...query, login: caller.login });
    return { ...page, items: page.items.filter((token) => mayManage(caller, token)) };
  }

  async revoke(id: string, caller: Caller): Promise<void> {
    await retryOnConflict(async () => {
      const stored = tokenSchema.shape.id.safeParse(id).success ? await this.store.getToken(id) : undefined;
      if (!stored || !mayManage(caller, stored.token))
        throw new ApiError('not-found', 'You have no token with this id.');
      const account = await this.accountOf(stored.token.login);
      return (await this.store.removeToken(account, stored.token, caller.login)) || VERSION_CONFLICT;
    });
    this.authenticator.forget(id);
  }

  private async accountOf(login: string): Promise<Account> {
    const account = await this.store.getAccount(login);
    if (!account) throw validationError([{ field: 'login', message: `${login} is not a user` }], 'not-found');
    return account;
  }
}

function checkActsFor(caller: Caller, login: string): void {
  if (mayActFor(caller, login)) return;
  throw validationError([{ field: 'login', message: 'may name another user only for an admin' }], 'forbidden');
}
