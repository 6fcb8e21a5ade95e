import { memberQuerySchema, membershipSchema, organizationPatchSchema, orNotFound, ROUTES } from '@crowsnest/contracts';
import { Serves } from '@crowsnest/platform';
import { Controller } from '@nestjs/common';
import { ApiCall } from '../http/api-call';
import { Call, InOrganization, type OrganizationCall } from '../http/call.decorators';
import {
  presentFullOrganization,
  presentLogin,
  presentMembership,
  presentSimpleOrganization,
} from '../presenters/account.presenter';
import type { Json } from '../presenters/view';
import { AccountCommandsService } from './account-commands.service';
import { AccountQueriesService } from './account-queries.service';

@Controller()
export class OrganizationsController {
  constructor(
    private readonly queries: AccountQueriesService,
    private readonly commands: AccountCommandsService,
  ) {}

  /** The gateway has already parsed the body and reserved the name. */
  @Serves(ROUTES['enterprise-admin/create-org'])
  async create(@Call() call: ApiCall): Promise<Json> {
    const { organization, users } = call.exchange.request.identity ?? {};
    const created = await this.commands.createOrganization(
      orNotFound(organization),
      orNotFound(users?.[0]),
      call.viewer,
    );
    return call.created(presentSimpleOrganization(call, created));
  }

  @Serves(ROUTES['orgs/get'])
  async get(@InOrganization() call: OrganizationCall): Promise<Json> {
    return presentFullOrganization(call, call.organization, await this.queries.canManage(call, call.organization));
  }

  @Serves(ROUTES['orgs/update'])
  async update(@Call() call: ApiCall): Promise<Json> {
    const patch = call.body('Organization', organizationPatchSchema);
    return presentFullOrganization(
      call,
      await this.commands.updateOrganization(call.param('org'), patch, call.viewer),
      true,
    );
  }

  @Serves(ROUTES['orgs/list-members'])
  async listMembers(@InOrganization() call: OrganizationCall): Promise<Json[]> {
    const query = call.query('Member', memberQuerySchema);
    const page = await this.queries.listMembers(call.organization, query);
    return call.page(query, page, ({ username }) => presentLogin(call, username));
  }

  @Serves(ROUTES['orgs/check-membership-for-user'])
  async checkMembership(@InOrganization() call: OrganizationCall): Promise<void> {
    await this.queries.getMembership(call, call.organization, call.param('username'));
  }

  @Serves(ROUTES['orgs/get-membership-for-user'], ROUTES['orgs/get-membership-for-authenticated-user'])
  async getMembership(@InOrganization() call: OrganizationCall): Promise<Json> {
    const username = call.param('username') || call.viewer.username;
    return presentMembership(
      call,
      call.organization,
      await this.queries.getMembership(call, call.organization, username),
    );
  }

  @Serves(ROUTES['orgs/set-membership-for-user'])
  async setMembership(@Call() call: ApiCall): Promise<Json> {
    const { role } = call.body('Membership', membershipSchema);
    const { organization, membership } = await this.commands.setMembership(
      call.param('org'),
      call.param('username'),
      role,
      call.viewer,
    );
    return presentMembership(call, organization, membership);
  }

  @Serves(ROUTES['orgs/remove-member'], ROUTES['orgs/remove-membership-for-user'])
  removeMembership(@Call() call: ApiCall): Promise<void> {
    return this.commands.removeMembership(call.param('org'), call.param('username'), call.viewer);
  }
}
