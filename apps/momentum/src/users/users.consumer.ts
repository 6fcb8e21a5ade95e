import { toBatchResult, parseEvents, type BusRecord, type EventResult, type BatchResult } from '@crowsnest/bus';
import { accountEventSchema, TOPICS } from '@crowsnest/contracts';
import { Controller } from '@nestjs/common';
import { EventPattern } from '@nestjs/microservices';
import { Database } from '../database/database';
import { applyAccountEvent } from './users.store';

@Controller()
export class UsersConsumer {
  constructor(private readonly database: Database) {}

  @EventPattern(TOPICS.accountEvents)
  async consume(records: BusRecord[]): Promise<BatchResult> {
    const { events, rejections } = parseEvents(records, accountEventSchema);
    const outcomes: EventResult[] = [];
    for (const event of events)
      if (event.subject === event.data.user.id)
        outcomes.push(await this.database.asService((sql) => applyAccountEvent(sql, event)));
    return toBatchResult(outcomes, rejections);
  }
}
