import { ROUTES, type Activity, type Caller, type Page, type PageQuery } from '@crowsnest/contracts';
import { CurrentCaller, Serves } from '@crowsnest/platform';
import { Controller, Query } from '@nestjs/common';
import { ActivityService } from './activity.service';

@Controller()
export class ActivityController {
  constructor(private readonly activity: ActivityService) {}

  @Serves(ROUTES.listActivity)
  list(
    @Query({ schema: ROUTES.listActivity.query }) query: PageQuery,
    @CurrentCaller() caller: Caller,
  ): Promise<Page<Activity>> {
    return this.activity.list(query, caller);
  }
}
