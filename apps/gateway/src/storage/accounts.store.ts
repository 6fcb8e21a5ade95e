import {
  CursorCodec,
  numberedEvent,
  type AccountEvent,
  type AuditFields,
  type OidcIdentity,
  type Organization,
  type Page,
  type PageQuery,
  type Token,
  type User,
} from '@crowsnest/contracts';
import { batchGetRaw, buildDelete, buildPut, getItem, Outbox, sortKeySchema, type Write } from '@crowsnest/dynamo';
import { AccountEntities, accountKeys } from '@crowsnest/entities';
import { AuditLog, type Actor } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';
import type { FormattedItem } from 'dynamodb-toolbox/entity';
import { QueryCommand } from 'dynamodb-toolbox/table/actions/query';
import { isBlocked } from '../domain/account-state';
import { describeUserChange, getUserEventType } from '../domain/user-changes';

/** A user, with the number of their latest event. */
export interface Account {
  readonly user: User;
  readonly version: number;
}

/** Who someone is at GitHub, or at the single sign-on provider. */
export type ExternalIdentity = { readonly githubId: number } | OidcIdentity;

interface AccountChange {
  readonly type: AccountEvent['type'];
  readonly token?: Token;
  readonly writes?: readonly Write[];
  readonly entry: AuditFields;
}

const userCursors = new CursorCodec('users', sortKeySchema);

/** Each write returns false if the account has changed since it was read. */
@Injectable()
export class AccountsStore {
  constructor(
    private readonly entities: AccountEntities,
    private readonly outbox: Outbox,
    private readonly audit: AuditLog,
  ) {}

  async getAccount(login: string): Promise<Account | undefined> {
    const item = await getItem(this.entities.user, accountKeys.user({ login }));
    return item && { user: toUser(item), version: item.version };
  }

  /** Returns the login that the identity is linked to. That account may have been purged. */
  async findLinkedLogin(identity: ExternalIdentity): Promise<string | undefined> {
    const { githubLink, oidcLink } = this.entities;
    const link = await ('githubId' in identity
      ? getItem(githubLink, accountKeys.githubLink(identity))
      : getItem(oidcLink, accountKeys.oidcLink(identity)));
    return link?.login;
  }

  /** A name is taken by a user, an organization, a purged user or the owner of a mirror. */
  async isNameTaken(login: string): Promise<boolean> {
    return (await batchGetRaw(this.entities.table, [accountKeys.user({ login })])).length > 0;
  }

  /** Returns every user, deleted ones too. */
  async listAll(): Promise<User[]> {
    const command = this.entities.table
      .build(QueryCommand)
      .entities(this.entities.user)
      .query({ partition: accountKeys.names })
      .options({ consistent: true });
    const users: User[] = [];
    for await (const { Items = [] } of command.paginate()) users.push(...Items.map(toUser));
    return users;
  }

  async listOrganizationNames(): Promise<string[]> {
    const command = this.entities.table
      .build(QueryCommand)
      .entities(this.entities.organization)
      .query({ partition: accountKeys.names })
      .options({ consistent: true });
    const names: string[] = [];
    for await (const { Items = [] } of command.paginate()) names.push(...Items.map(({ login }) => login));
    return names;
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

  addUser(user: User, actor: Actor): Promise<boolean> {
    const { login, github, oidc } = user;
    const links = [
      ...(github ? [buildPut(this.entities.githubLink, { githubId: github.id, login, version: 1 }, 0)] : []),
      ...(oidc ? [buildPut(this.entities.oidcLink, { ...oidc, login, version: 1 }, 0)] : []),
    ];
    return this.commit({ user, version: 0 }, actor, {
      type: 'crowsnest.user.created.v1',
      writes: links,
      entry: describeUserChange(undefined, user),
    });
  }

  updateUser({ user: before, version }: Account, user: User, actor: Actor): Promise<boolean> {
    return this.commit({ user, version }, actor, {
      type: getUserEventType(before, user),
      entry: describeUserChange(before, user),
    });
  }

  /** Removes a deleted user's profile. The name stays taken, and a blocked user's links stay too. */
  purge({ user: stored, version }: Account): Promise<boolean> {
    const { id, login, role, createdAt, deletedAt, github, oidc } = stored;
    const links = { githubId: github?.id, oidc };
    const writes = [
      buildPut(this.entities.formerName, { login, ...(isBlocked(stored) && links), version: version + 1 }, version),
      ...(isBlocked(stored) ? [] : this.deleteLinks(links)),
    ];
    const event = buildUserEvent({ id, login, role, createdAt, deletedAt }, version + 1, 'crowsnest.user.purged.v1', {
      actor: null,
    });
    return this.audit.record({}, { action: 'user.purged', target: login, targetId: id }, (auditWrites) =>
      this.outbox.commit(this.outbox.prepare([...writes, ...auditWrites], [event])),
    );
  }

  /** Returns true for a purged user who may not sign in again. */
  async isBlockedName(login: string): Promise<boolean> {
    return (await this.findBlockedName(login)) !== undefined;
  }

  /** Removes the links of a purged user. Returns false if there are none. */
  async unblock(login: string, actor: Actor): Promise<boolean> {
    const former = await this.findBlockedName(login);
    if (!former) return false;
    const writes = [
      buildPut(this.entities.formerName, { login: former.login, version: former.version + 1 }, former.version),
      ...this.deleteLinks(former),
    ];
    return this.audit.record(actor, { action: 'user.unblocked', target: former.login }, (auditWrites) =>
      this.outbox.commit(this.outbox.prepare([...writes, ...auditWrites], [])),
    );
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

  /** Saves the user, and with them a change, its event and its audit entry. */
  commit(
    { user, version }: Account,
    actor: Actor,
    { type, token, writes = [], entry }: AccountChange,
  ): Promise<boolean> {
    const putUser = buildPut(this.entities.user, { ...user, version: version + 1 }, version);
    const event = buildUserEvent(user, version + 1, type, { token, actor: actor.login ?? null });
    return this.audit.record(actor, entry, (auditWrites) =>
      this.outbox.commit(this.outbox.prepare([putUser, ...writes, ...auditWrites], [event])),
    );
  }

  private async findBlockedName(login: string): Promise<FormattedItem<AccountEntities['formerName']> | undefined> {
    const former = await getItem(this.entities.formerName, accountKeys.user({ login }));
    return (former?.githubId ?? former?.oidc) ? former : undefined;
  }

  private deleteLinks({ githubId, oidc }: { githubId?: number; oidc?: OidcIdentity }): Write[] {
    return [
      ...(githubId ? [buildDelete(this.entities.githubLink, accountKeys.githubLink({ githubId }))] : []),
      ...(oidc ? [buildDelete(this.entities.oidcLink, accountKeys.oidcLink(oidc))] : []),
    ];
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

function toUser(item: FormattedItem<AccountEntities['user']>): User {
  const { id, login, role, createdAt, email, mailOn, teams, oidc, github, suspendedAt, deletedAt, deletedBy } = item;
  return { id, login, role, createdAt, email, mailOn, teams, oidc, github, suspendedAt, deletedAt, deletedBy };
}
