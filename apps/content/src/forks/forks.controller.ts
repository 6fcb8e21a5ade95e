import { forkQuerySchema, newForkSchema, ROUTES } from '@crowsnest/contracts';
import { Serves } from '@crowsnest/platform';
import { Controller } from '@nestjs/common';
import { InRepo, type RepoCall } from '../api/call';
import type { Json } from '../api/view';
import { presentFullRepo, presentRepo } from '../repos/present';
import { forksOf, ForksService } from './forks.service';

@Controller()
export class ForksController {
  constructor(private readonly forks: ForksService) {}

  @Serves(ROUTES['repos/list-forks'])
  list(@InRepo() call: RepoCall): Promise<Json[]> {
    const query = call.query('Fork', forkQuerySchema);
    return call.page(query, forksOf(call, query), (fork) => presentRepo(call, fork));
  }

  @Serves(ROUTES['repos/create-fork'])
  async create(@InRepo() call: RepoCall): Promise<Json> {
    return presentFullRepo(call, await this.forks.create(call, call.body('Fork', newForkSchema)));
  }
}
