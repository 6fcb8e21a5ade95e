import type { EventResult } from '@crowsnest/bus';
import type { AccountEvent } from '@crowsnest/contracts';
import { Injectable } from '@nestjs/common';
import { Database } from '../database/database';
import { applyAccountEvent } from './users.store';

/** Keeps this service's copy of the users up to date. */
@Injectable()
export class UsersService {
  constructor(private readonly database: Database) {}

  /** Events about organizations are skipped. */
  async apply(events: readonly AccountEvent[]): Promise<EventResult[]> {
    const results: EventResult[] = [];
    for (const event of events.filter(({ subject, data }) => subject === data.user.id))
      results.push(await this.database.asService((sql) => applyAccountEvent(sql, event)));
    return results;
  }
}
