import { newRepoSchema, repoPatchSchema, repoQuerySchema, ROUTES, transferSchema } from '@crowsnest/contracts';
import { Serves } from '@crowsnest/platform';
import { Controller } from '@nestjs/common';
import { ApiCall } from '../api/api-call';
import { Call, InRepo, type RepoCall } from '../api/call';
import type { Json } from '../api/view';
import { ContentTable } from '../store/content-table';
import { presentFullRepo, presentRepo } from './present';
import { reposOf } from './repo-lists';
import { ReposService } from './repos.service';

@Controller()
export class ReposController {
  constructor(
    private readonly repos: ReposService,
    private readonly table: ContentTable,
  ) {}

  @Serves(ROUTES['repos/list-for-authenticated-user'], ROUTES['repos/list-for-user'], ROUTES['repos/list-for-org'])
  async list(@Call() call: ApiCall): Promise<Json[]> {
    const query = call.query('Repository', repoQuerySchema);
    const isOwnList = !call.param('username') && !call.param('org');
    const listing = await reposOf(this.table, await call.account(), call.viewer, query, isOwnList);
    return call.page(query, listing, (repo) => presentRepo(call, repo));
  }

  @Serves(ROUTES['repos/create-for-authenticated-user'], ROUTES['repos/create-in-org'])
  async create(@Call() call: ApiCall): Promise<Json> {
    const repo = await this.repos.create(await call.account(), call.body('Repository', newRepoSchema), call.viewer);
    return call.created(await presentFullRepo(call, repo));
  }

  @Serves(ROUTES['repos/get'])
  get(@InRepo() call: RepoCall): Promise<Json> {
    return presentFullRepo(call, call.repo);
  }

  @Serves(ROUTES['repos/update'])
  async update(@InRepo() call: RepoCall): Promise<Json> {
    return presentFullRepo(call, await this.repos.update(call, call.body('Repository', repoPatchSchema)));
  }

  @Serves(ROUTES['repos/transfer'])
  async transfer(@InRepo() call: RepoCall): Promise<Json> {
    return presentRepo(call, await this.repos.transfer(call, call.body('Repository', transferSchema)));
  }

  @Serves(ROUTES['repos/delete'])
  delete(@InRepo() call: RepoCall): Promise<void> {
    return this.repos.delete(call);
  }
}
