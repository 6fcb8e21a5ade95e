import { readEvents, type BusRecord, type Rejection } from '@crowsnest/bus';
import { accountEventSchema, TOPICS } from '@crowsnest/contracts';
import { Controller } from '@nestjs/common';
import { EventPattern } from '@nestjs/microservices';
import { Database } from '../database/database';
import { applyAccountEvent } from './users.store';

@Controller()
export class UsersConsumer {
  constructor(private readonly database: Database) {}

  @EventPattern(TOPICS.accountEvents)
  async consume(records: BusRecord[]): Promise<Rejection[]> {
    const { events, rejections } = readEvents(records, accountEventSchema);
    for (const event of events)
      if (event.subject === event.data.user.id) await this.database.asService((sql) => applyAccountEvent(sql, event));
    return rejections;
  }
}
