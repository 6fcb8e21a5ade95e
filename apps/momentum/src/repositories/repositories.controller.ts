import { ROUTES, type Caller, type Page, type RepositoryQuery, type TrackedRepository } from '@crowsnest/contracts';
import { CurrentCaller, Serves } from '@crowsnest/platform';
import { Controller, Param, Query } from '@nestjs/common';
import { RepositoriesService } from './repositories.service';

@Controller()
export class RepositoriesController {
  constructor(private readonly repositories: RepositoriesService) {}

  @Serves(ROUTES.listRepositories)
  list(
    @Query({ schema: ROUTES.listRepositories.query }) query: RepositoryQuery,
    @CurrentCaller() caller: Caller,
  ): Promise<Page<TrackedRepository>> {
    return this.repositories.list(query, caller);
  }

  @Serves(ROUTES.getRepository)
  get(@Param('githubRepoId') id: string, @CurrentCaller() caller: Caller): Promise<TrackedRepository> {
    return this.repositories.get(id, caller);
  }

  @Serves(ROUTES.refreshRepository)
  refresh(@Param('githubRepoId') id: string, @CurrentCaller() caller: Caller): Promise<TrackedRepository> {
    return this.repositories.refresh(id, caller);
  }
}
