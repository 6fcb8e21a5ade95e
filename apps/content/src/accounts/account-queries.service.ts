import { orNotFound, type ListQuery, type MemberQuery } from '@crowsnest/contracts';
import { accountRanges, Organization, type Membership, type User } from '@crowsnest/entities';
import { Injectable } from '@nestjs/common';
import { findUser, getLogin, type Account } from '../model/accounts';
import type { RequestContext } from '../model/context';
import { canManage, findMembership } from '../model/memberships';
import { readPage, type ListPage } from '../paging/read-page';
import { fromRange } from '../paging/sources';
import { ContentTable } from '../store/content-table';

@Injectable()
export class AccountQueriesService {
  constructor(private readonly table: ContentTable) {}

  /** The viewer in the context may be out of date, so this reads the current profile. */
  async getViewer({ reader, viewer }: RequestContext): Promise<User> {
    return orNotFound(await findUser(reader, viewer.username));
  }

  canManage({ reader, viewer }: RequestContext, organization: Organization): Promise<boolean> {
    return canManage(reader, organization, viewer);
  }

  async getMembership({ reader }: RequestContext, organization: Organization, username: string): Promise<Membership> {
    return orNotFound(await findMembership(reader, organization, username));
  }

  listMembers({ org_name }: Organization, query: MemberQuery): Promise<ListPage<Membership>> {
    const source = fromRange(accountRanges.members(org_name), async (member: Membership, reader) =>
      (query.role === 'all' || member.role === query.role) && (await findUser(reader, member.username))
        ? member
        : undefined,
    );
    return readPage(this.table, { sources: [source], isDescending: false }, query);
  }

  listOrganizations(account: Account, query: ListQuery): Promise<ListPage<Organization>> {
    const source = fromRange(accountRanges.membershipsByUser(getLogin(account)), (member: Membership, reader) =>
      reader.get(Organization, member),
    );
    return readPage(this.table, { sources: [source], isDescending: false }, query);
  }
}
