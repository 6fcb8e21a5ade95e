import {
  CursorCodec,
  numberedEvent,
  type AccountEvent,
  type GithubProfile,
  type Organization,
  type Page,
  type PageQuery,
  type Token,
  type TokenQuery,
  type User,
} from '@crowsnest/contracts';
import {
  batchGetRaw,
  buildDelete,
  buildPut,
  getItem,
  Outbox,
  sortKeySchema,
  toWrite,
  type Write,
} from '@crowsnest/dynamo';
import { AccountEntities, accountKeys } from '@crowsnest/entities';
import { retryOnConflict, VERSION_CONFLICT } from '@crowsnest/utils';
import { Injectable } from '@nestjs/common';
import type { FormattedItem } from 'dynamodb-toolbox/entity';
import { DeleteTransaction } from 'dynamodb-toolbox/entity/actions/transactDelete';
import { QueryCommand } from 'dynamodb-toolbox/table/actions/query';

/** A user, with the number of their latest event. */
export interface Account {
  readonly user: User;
  readonly version: number;
}

export interface StoredToken {
  readonly token: Token;
  readonly secretHash: string;
}

const userCursors = new CursorCodec('users', sortKeySchema);
const tokenCursors = new CursorCodec('tokens', sortKeySchema);

/** Each write returns false if the account has changed since it was read. */
@Injectable()
export class AccountsStore {
  constructor(
    private readonly entities: AccountEntities,
    private readonly outbox: Outbox,
  ) {}

  async getAccount(login: string): Promise<Account | undefined> {
    const item = await getItem(this.entities.user, accountKeys.user({ login }));
    return item && { user: toUser(item), version: item.version };
  }

  async getAccountByGithubId({ id: githubId }: GithubProfile): Promise<Account | undefined> {
    const link = await getItem(this.entities.githubLink, accountKeys.githubLink({ githubId }));
    return link && this.getAccount(link.login);
  }

  /** A name is taken by a user, an organization or a purged user. */
  async isNameTaken(login: string): Promise<boolean> {
    return (await batchGetRaw(this.entities.table, [accountKeys.user({ login })])).length > 0;
  }

  async *scanDeletedAccounts(): AsyncGenerator<Account> {
    const command = this.entities.table
      .build(QueryCommand)
      .entities(this.entities.user)
      .query({ partition: accountKeys.names });
    for await (const { Items = [] } of command.paginate())
      for (const item of Items) if (item.deletedAt) yield { user: toUser(item), version: item.version };
  }

  async getToken(id: string): Promise<StoredToken | undefined> {
    const item = await getItem(this.entities.token, accountKeys.token({ id }));
    return item && { token: toToken(item), secretHash: item.secretHash };
  }

  async listUsers({ limit, cursor }: PageQuery): Promise<Page<User>> {
    const after = userCursors.decode(cursor);
    const command = this.entities.table
      .build(QueryCommand)
      .entities(this.entities.user)
      .query({ partition: accountKeys.names, range: after ? { gt: after } : undefined })
      .options({ consistent: true, limit: limit + 1 });
    const users: User[] = [];
    // A page can be short, because organizations are stored among the users.
    for await (const { Items = [] } of command.paginate()) if (users.push(...Items.map(toUser)) > limit) break;
    return userCursors.page(users, limit, (user) => accountKeys.user(user).SK);
  }

  async listTokens({ login, limit, cursor }: TokenQuery): Promise<Page<Token>> {
    const prefix = login ? accountKeys.tokenListingPrefix(login) : undefined;
    const after = tokenCursors.decode(cursor, (position) => position.startsWith(prefix ?? ''));
    const partition = accountKeys.tokenListings;
    const { Items = [], LastEvaluatedKey } = await this.entities.table
      .build(QueryCommand)
      .entities(this.entities.tokenListing)
      .query({ partition, range: prefix ? { beginsWith: prefix } : undefined })
      .options({
        consistent: true,
        limit: limit + 1,
        exclusiveStartKey: after ? { PK: partition, SK: after } : undefined,
      })
      .send();
    const getSortKey = (token: Token): string => accountKeys.tokenListing(token).SK;
    return tokenCursors.page(Items.map(toToken), limit, getSortKey, Boolean(LastEvaluatedKey));
  }

  addUser(user: User, actor: string | null): Promise<boolean> {
    const link = user.github
      ? [buildPut(this.entities.githubLink, { githubId: user.github.id, login: user.login, version: 1 }, 0)]
      : [];
    return this.commit({ user, version: 0 }, link, 'crowsnest.user.created.v1', { actor });
  }

  updateUser(changed: Account, type: AccountEvent['type'], actor: string): Promise<boolean> {
    return this.commit(changed, [], type, { actor });
  }

  /**
   * Removes a deleted user's tokens and profile. The name stays taken. It is safe to repeat, and to run concurrently.
   */
  async purge(login: string): Promise<void> {
    await retryOnConflict(async () => {
      let account = await this.getAccount(login);
      for (;;) {
        if (!account?.user.deletedAt) return;
        const [token] = (await this.listTokens({ login, limit: 1 })).items;
        if (!token) break;
        if (!(await this.removeToken(account, token, null))) return VERSION_CONFLICT;
        account = await this.getAccount(login);
      }
      const {
        user: { github, ...user },
        version,
      } = account;
      const writes = [
        buildPut(this.entities.formerName, { login: user.login, version: version + 1 }, version),
        ...(github ? [buildDelete(this.entities.githubLink, accountKeys.githubLink({ githubId: github.id }))] : []),
      ];
      const event = buildUserEvent(user, version + 1, 'crowsnest.user.purged.v1', { actor: null });
      return (await this.outbox.commit(this.outbox.prepare(writes, [event]))) ? undefined : VERSION_CONFLICT;
    });
  }

  addOrganization(organization: Organization, owner: User, actor: string | null): Promise<boolean> {
    const { id, login, createdAt } = organization;
    const put = buildPut(this.entities.organization, { id, login, createdAt, version: 1 }, 0);
    const event: AccountEvent = numberedEvent('gateway', 1, {
      type: 'crowsnest.organization.created.v1',
      time: createdAt,
      subject: id,
      data: { organization, user: owner, actor },
    });
    return this.outbox.commit(this.outbox.prepare([put], [event]));
  }

  addToken(account: Account, { token, secretHash }: StoredToken, actor: string): Promise<boolean> {
    const listing = { ...token, repos: token.repos ?? undefined };
    const writes = [
      buildPut(this.entities.token, { ...listing, secretHash }),
      buildPut(this.entities.tokenListing, listing),
    ];
    return this.commit(account, writes, 'crowsnest.token.created.v1', { token, actor });
  }

  removeToken(account: Account, token: Token, actor: string | null): Promise<boolean> {
    const stillThere = { condition: { attr: 'id', exists: true } } as const;
    const writes = [
      toWrite(this.entities.token.build(DeleteTransaction).key(token).options(stillThere)),
      toWrite(this.entities.tokenListing.build(DeleteTransaction).key(token)),
    ];
    return this.commit(account, writes, 'crowsnest.token.revoked.v1', { token, actor });
  }

  private commit(
    { user, version }: Account,
    writes: Write[],
    type: AccountEvent['type'],
    details: Omit<AccountEvent['data'], 'user'>,
  ): Promise<boolean> {
    const next = version + 1;
    const putUser = buildPut(this.entities.user, { ...user, version: next }, version);
    return this.outbox.commit(this.outbox.prepare([putUser, ...writes], [buildUserEvent(user, next, type, details)]));
  }
}

function buildUserEvent(
  user: User,
  number: number,
  type: AccountEvent['type'],
  details: Omit<AccountEvent['data'], 'user'>,
): AccountEvent {
  return numberedEvent('gateway', number, {
    type,
    time: new Date().toISOString(),
    subject: user.id,
    data: { user, ...details },
  });
}

function toUser({ id, login, role, createdAt, github, deletedAt }: FormattedItem<AccountEntities['user']>): User {
  return { id, login, role, createdAt, github, deletedAt };
}

function toToken({ id, name, login, role, repos, createdAt }: FormattedItem<AccountEntities['tokenListing']>): Token {
  return { id, name, login, role, repos: repos ?? null, createdAt };
}
