import { forkQuerySchema, newForkSchema, ROUTES } from '@crowsnest/contracts';
import { Serves } from '@crowsnest/platform';
import { Controller } from '@nestjs/common';
import { InRepo, type RepoCall } from '../http/call.decorators';
import { presentFullRepo, presentRepo } from '../presenters/repo.presenter';
import type { Json } from '../presenters/view';
import { ForkCommandsService } from './fork-commands.service';
import { ForkQueriesService } from './fork-queries.service';

@Controller()
export class ForksController {
  constructor(
    private readonly queries: ForkQueriesService,
    private readonly commands: ForkCommandsService,
  ) {}

  @Serves(ROUTES['repos/list-forks'])
  async list(@InRepo() call: RepoCall): Promise<Json[]> {
    const query = call.query('Fork', forkQuerySchema);
    const page = await this.queries.list(call, query);
    return call.page(query, page, (fork) => presentRepo(call, fork));
  }

  @Serves(ROUTES['repos/create-fork'])
  async create(@InRepo() call: RepoCall): Promise<Json> {
    return presentFullRepo(call, await this.commands.create(call, call.body('Fork', newForkSchema)));
  }
}
