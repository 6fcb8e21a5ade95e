import { collaboratorQuerySchema, collaboratorSchema, listQuerySchema, notFound, ROUTES } from '@crowsnest/contracts';
import { Serves } from '@crowsnest/platform';
import { Controller } from '@nestjs/common';
import { InRepo, type RepoCall } from '../http/call.decorators';
import { presentLogin } from '../presenters/account.presenter';
import { presentCollaborator, presentPermissionLevel } from '../presenters/collaborator.presenter';
import type { Json } from '../presenters/view';
import { CollaboratorCommandsService } from './collaborator-commands.service';
import { CollaboratorQueriesService } from './collaborator-queries.service';

@Controller()
export class CollaboratorsController {
  constructor(
    private readonly queries: CollaboratorQueriesService,
    private readonly commands: CollaboratorCommandsService,
  ) {}

  @Serves(ROUTES['repos/list-collaborators'])
  async list(@InRepo() call: RepoCall): Promise<Json[]> {
    const query = call.query('Collaborator', collaboratorQuerySchema);
    const page = await this.queries.list(call, query);
    return call.page(query, page, ({ username, permission }) => presentCollaborator(call, username, permission));
  }

  @Serves(ROUTES['issues/list-assignees'])
  async listAssignees(@InRepo() call: RepoCall): Promise<Json[]> {
    const query = call.query('Assignee', listQuerySchema);
    const page = await this.queries.listAssignees(call, query);
    return call.page(query, page, ({ username }) => presentLogin(call, username));
  }

  @Serves(ROUTES['issues/check-user-can-be-assigned'])
  async checkAssignee(@InRepo() call: RepoCall): Promise<void> {
    if (!(await this.queries.canBeAssigned(call, call.param('assignee')))) throw notFound();
  }

  @Serves(ROUTES['repos/check-collaborator'])
  async check(@InRepo() call: RepoCall): Promise<void> {
    if (!(await this.queries.isCollaborator(call, call.param('username')))) throw notFound();
  }

  @Serves(ROUTES['repos/get-collaborator-permission-level'])
  async getPermission(@InRepo() call: RepoCall): Promise<Json> {
    const { username, permission } = await this.queries.getPermission(call, call.param('username'));
    return presentPermissionLevel(call, username, permission);
  }

  @Serves(ROUTES['repos/add-collaborator'])
  add(@InRepo() call: RepoCall): Promise<void> {
    return this.commands.add(call, call.param('username'), call.body('Repository', collaboratorSchema).permission);
  }

  @Serves(ROUTES['repos/remove-collaborator'])
  remove(@InRepo() call: RepoCall): Promise<void> {
    return this.commands.remove(call, call.param('username'));
  }
}
