import {
  collaboratorQuerySchema,
  collaboratorSchema,
  orNotFound,
  listQuerySchema,
  ROUTES,
  type Permission,
} from '@crowsnest/contracts';
import { Serves } from '@crowsnest/platform';
import { Controller } from '@nestjs/common';
import { findUser } from '../accounts/account';
import { presentLogin } from '../accounts/present';
import { InRepo, type RepoCall } from '../api/call';
import type { Json, View } from '../api/view';
import { canBeAssigned } from '../threads/triage';
import { collaboratorsOf, CollaboratorsService } from './collaborators.service';
import { permissionFlags, permissionIn, standingIn } from './rights';

/** The three levels that GitHub had before it had five. */
const OLD_LEVELS = { read: 'read', triage: 'read', write: 'write', maintain: 'write', admin: 'admin', none: 'none' };

@Controller()
export class CollaboratorsController {
  constructor(private readonly collaborators: CollaboratorsService) {}

  @Serves(ROUTES['repos/list-collaborators'])
  async list(@InRepo() call: RepoCall): Promise<Json[]> {
    const query = call.query('Collaborator', collaboratorQuerySchema);
    const listing = collaboratorsOf(call.repo, await call.accountNamed(call.repo.owner), query);
    return call.page(query, listing, ({ username, permission }) => present(call, username, permission));
  }

  @Serves(ROUTES['issues/list-assignees'])
  async assignees(@InRepo() call: RepoCall): Promise<Json[]> {
    const listing = collaboratorsOf(call.repo, await call.accountNamed(call.repo.owner), { affiliation: 'all' });
    return call.page(call.query('Assignee', listQuerySchema), listing, ({ username }) => presentLogin(call, username));
  }

  @Serves(ROUTES['issues/check-user-can-be-assigned'])
  async checkAssignee(@InRepo() call: RepoCall): Promise<void> {
    const user = orNotFound(await findUser(call.reader, call.param('assignee')));
    orNotFound((await canBeAssigned(call.reader, call, user)) || undefined);
  }

  @Serves(ROUTES['repos/check-collaborator'])
  async check(@InRepo() call: RepoCall): Promise<void> {
    const { username } = orNotFound(await findUser(call.reader, call.param('username')));
    orNotFound((await standingIn(call.reader, call.repo, username)).granted);
  }

  @Serves(ROUTES['repos/get-collaborator-permission-level'])
  async permission(@InRepo() call: RepoCall): Promise<Json> {
    const { username } = orNotFound(await findUser(call.reader, call.param('username')));
    const held = await permissionIn(call.reader, call.repo, username);
    return { permission: OLD_LEVELS[held ?? 'none'], role_name: held ?? '', user: await present(call, username, held) };
  }

  @Serves(ROUTES['repos/add-collaborator'])
  add(@InRepo() call: RepoCall): Promise<void> {
    return this.collaborators.add(call, call.param('username'), call.body('Repository', collaboratorSchema).permission);
  }

  @Serves(ROUTES['repos/remove-collaborator'])
  remove(@InRepo() call: RepoCall): Promise<void> {
    return this.collaborators.remove(call, call.param('username'));
  }
}

async function present(view: View, username: string, held: Permission | undefined): Promise<Json> {
  return { ...(await presentLogin(view, username)), permissions: permissionFlags(held), role_name: held ?? '' };
}
