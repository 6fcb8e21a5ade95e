import type { Activity, Caller, Page, PageQuery } from '@crowsnest/contracts';
import { Injectable } from '@nestjs/common';
import { Database } from '../database/database';
import { listActivity } from './activity.store';

@Injectable()
export class ActivityService {
  constructor(private readonly database: Database) {}

  /** Lists the signals and releases of the repositories on the caller's radars, newest first. */
  list(query: PageQuery, caller: Caller): Promise<Page<Activity>> {
    return this.database.asUser(caller, (sql) => listActivity(sql, query));
  }
}
