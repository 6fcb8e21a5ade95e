import {
  ROUTES,
  type Cause,
  type CauseDetails,
  type CausePatch,
  type CauseQuery,
  type CauseRepo,
  type CountedPage,
  type PageQuery,
} from '@crowsnest/contracts';
import { CurrentIdentity, Serves, type Identity } from '@crowsnest/platform';
import { Body, Controller, Param, Query } from '@nestjs/common';
import { CausesService } from './causes.service';

@Controller()
export class CausesController {
  constructor(private readonly causes: CausesService) {}

  @Serves(ROUTES.listCauses)
  list(@Query({ schema: ROUTES.listCauses.query }) query: CauseQuery): Promise<CountedPage<Cause>> {
    return this.causes.list(query);
  }

  @Serves(ROUTES.getCause)
  get(@Param('id') id: string): Promise<CauseDetails> {
    return this.causes.getDetails(id);
  }

  @Serves(ROUTES.updateCause)
  update(
    @Param('id') id: string,
    @Body({ schema: ROUTES.updateCause.body }) patch: CausePatch,
    @CurrentIdentity() identity: Identity,
  ): Promise<CauseDetails> {
    return this.causes.update(id, patch, identity);
  }

  @Serves(ROUTES.listCauseRepos)
  listRepos(
    @Param('id') id: string,
    @Query({ schema: ROUTES.listCauseRepos.query }) query: PageQuery,
  ): Promise<CountedPage<CauseRepo>> {
    return this.causes.listRepos(id, query);
  }
}
