import { orNotFound, memberQuerySchema, membershipSchema, organizationPatchSchema, ROUTES } from '@crowsnest/contracts';
import { Serves } from '@crowsnest/platform';
import { Controller } from '@nestjs/common';
import { ApiCall } from '../api/api-call';
import { Call } from '../api/call';
import type { Json } from '../api/view';
import { AccountsService, findMembership, mayManage, membersOf } from './accounts.service';
import { Directory } from './directory';
import { fullOrganization, presentLogin, presentMembership, simpleOrganization } from './present';

@Controller()
export class OrganizationsController {
  constructor(
    private readonly accounts: AccountsService,
    private readonly directory: Directory,
  ) {}

  /** The gateway has read the body, and claimed the name. */
  @Serves(ROUTES['enterprise-admin/create-org'])
  async create(@Call() call: ApiCall): Promise<Json> {
    const { organization, users } = call.exchange.request.identity ?? {};
    const created = await this.directory.learnOrganization(
      orNotFound(organization),
      orNotFound(users?.[0]),
      call.viewer.username,
    );
    return call.created(simpleOrganization(call, created));
  }

  @Serves(ROUTES['orgs/get'])
  async get(@Call() call: ApiCall): Promise<Json> {
    const organization = await call.organization();
    return fullOrganization(call, organization, await mayManage(call.reader, organization, call.viewer));
  }

  @Serves(ROUTES['orgs/update'])
  async update(@Call() call: ApiCall): Promise<Json> {
    const patch = call.body('Organization', organizationPatchSchema);
    return fullOrganization(call, await this.accounts.updateOrganization(call.param('org'), patch, call.viewer), true);
  }

  @Serves(ROUTES['orgs/list-members'])
  async members(@Call() call: ApiCall): Promise<Json[]> {
    const query = call.query('Member', memberQuerySchema);
    return call.page(query, membersOf(await call.organization(), query), ({ username }) =>
      presentLogin(call, username),
    );
  }

  @Serves(ROUTES['orgs/check-membership-for-user'])
  async check(@Call() call: ApiCall): Promise<void> {
    await this.membership(call);
  }

  @Serves(ROUTES['orgs/get-membership-for-user'], ROUTES['orgs/get-membership-for-authenticated-user'])
  async membership(@Call() call: ApiCall): Promise<Json> {
    const organization = await call.organization();
    const membership = await findMembership(call.reader, organization, call.param('username') || call.viewer.username);
    return presentMembership(call, organization, orNotFound(membership));
  }

  @Serves(ROUTES['orgs/set-membership-for-user'])
  async setMembership(@Call() call: ApiCall): Promise<Json> {
    const { role } = call.body('Membership', membershipSchema);
    const membership = await this.accounts.setMembership(call.param('org'), call.param('username'), role, call.viewer);
    return presentMembership(call, await call.organization(), membership);
  }

  @Serves(ROUTES['orgs/remove-member'], ROUTES['orgs/remove-membership-for-user'])
  removeMembership(@Call() call: ApiCall): Promise<void> {
    return this.accounts.removeMembership(call.param('org'), call.param('username'), call.viewer);
  }
}
