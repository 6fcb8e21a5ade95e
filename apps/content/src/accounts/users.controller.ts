import { listQuerySchema, ROUTES, userPatchSchema } from '@crowsnest/contracts';
import { Serves } from '@crowsnest/platform';
import { Controller } from '@nestjs/common';
import { ApiCall } from '../http/api-call';
import { Call, InAccount, type AccountCall } from '../http/call.decorators';
import { presentPrivateUser, presentPublicUser, presentSimpleOrganization } from '../presenters/account.presenter';
import type { Json } from '../presenters/view';
import { AccountCommandsService } from './account-commands.service';
import { AccountQueriesService } from './account-queries.service';

@Controller()
export class UsersController {
  constructor(
    private readonly queries: AccountQueriesService,
    private readonly commands: AccountCommandsService,
  ) {}

  @Serves(ROUTES['users/get-authenticated'])
  async getViewer(@Call() call: ApiCall): Promise<Json> {
    return presentPrivateUser(call, await this.queries.getViewer(call));
  }

  @Serves(ROUTES['users/update-authenticated'])
  async update(@Call() call: ApiCall): Promise<Json> {
    return presentPrivateUser(call, await this.commands.updateUser(call.viewer, call.body('User', userPatchSchema)));
  }

  @Serves(ROUTES['users/get-by-username'])
  get(@InAccount() call: AccountCall): Json {
    return presentPublicUser(call, call.account);
  }

  @Serves(ROUTES['orgs/list-for-authenticated-user'], ROUTES['orgs/list-for-user'])
  async listOrganizations(@InAccount() call: AccountCall): Promise<Json[]> {
    const query = call.query('Organization', listQuerySchema);
    const page = await this.queries.listOrganizations(call.account, query);
    return call.page(query, page, (organization) => presentSimpleOrganization(call, organization));
  }
}
