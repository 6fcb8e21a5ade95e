import { ROUTES, type Caller, type StarredPage, type StarredRepoQuery, type StarredSync } from '@crowsnest/contracts';
import { CurrentCaller, Serves } from '@crowsnest/platform';
import { Body, Controller, Query } from '@nestjs/common';
import { StarredService } from './starred.service';

@Controller()
export class StarredController {
  constructor(private readonly starred: StarredService) {}

  @Serves(ROUTES.listStarred)
  list(
    @Query({ schema: ROUTES.listStarred.query }) query: StarredRepoQuery,
    @CurrentCaller() caller: Caller,
  ): Promise<StarredPage> {
    return this.starred.list(query, caller);
  }

  @Serves(ROUTES.syncStarred)
  sync(
    @Body({ schema: ROUTES.syncStarred.body }) { login }: { login?: string },
    @CurrentCaller() caller: Caller,
  ): Promise<StarredSync> {
    return this.starred.sync(login, caller);
  }
}
