import { orNotFound, listQuerySchema, ROUTES, userPatchSchema } from '@crowsnest/contracts';
import { Serves } from '@crowsnest/platform';
import { Controller } from '@nestjs/common';
import { ApiCall } from '../api/api-call';
import { Call } from '../api/call';
import type { Json } from '../api/view';
import { findUser, loginOf } from './account';
import { AccountsService, organizationsOf } from './accounts.service';
import { privateUser, publicUser, simpleOrganization } from './present';

@Controller()
export class UsersController {
  constructor(private readonly accounts: AccountsService) {}

  @Serves(ROUTES['users/get-authenticated'])
  async me(@Call() call: ApiCall): Promise<Json> {
    return privateUser(call, orNotFound(await findUser(call.reader, call.viewer.username)));
  }

  @Serves(ROUTES['users/update-authenticated'])
  async update(@Call() call: ApiCall): Promise<Json> {
    return privateUser(call, await this.accounts.updateUser(call.viewer, call.body('User', userPatchSchema)));
  }

  @Serves(ROUTES['users/get-by-username'])
  async get(@Call() call: ApiCall): Promise<Json> {
    return publicUser(call, await call.account());
  }

  @Serves(ROUTES['orgs/list-for-authenticated-user'], ROUTES['orgs/list-for-user'])
  async organizations(@Call() call: ApiCall): Promise<Json[]> {
    const listing = organizationsOf(loginOf(await call.account()));
    return call.page(call.query('Organization', listQuerySchema), listing, (found) => simpleOrganization(call, found));
  }
}
