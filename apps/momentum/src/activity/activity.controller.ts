import { ROUTES, type Activity, type Caller, type Page, type PageQuery } from '@crowsnest/contracts';
import { CurrentCaller, Serves } from '@crowsnest/platform';
import { Controller, Query } from '@nestjs/common';
import { Database } from '../database/database';
import { listActivity } from './activity.store';

@Controller()
export class ActivityController {
  constructor(private readonly database: Database) {}

  @Serves(ROUTES.listActivity)
  list(
    @Query({ schema: ROUTES.listActivity.query }) query: PageQuery,
    @CurrentCaller() caller: Caller,
  ): Promise<Page<Activity>> {
    return this.database.asUser(caller, (sql) => listActivity(sql, query));
  }
}
