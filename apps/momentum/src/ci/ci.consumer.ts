import { toBatchResult, isRepeatFailure, parseEvents, type BusRecord, type BatchResult } from '@crowsnest/bus';
import { ticketEventSchema, TOPICS } from '@crowsnest/contracts';
import { Controller } from '@nestjs/common';
import { EventPattern } from '@nestjs/microservices';
import { Database } from '../database/database';
import { saveCiStates } from './ci.store';

/** Keeps, for each ticket, whether its repository is red. One that is put on a radar later then shows at once. */
@Controller()
export class CiConsumer {
  constructor(private readonly database: Database) {}

  @EventPattern(TOPICS.ticketEvents)
  async consume(records: BusRecord[]): Promise<BatchResult> {
    const { events, rejections } = parseEvents(
      records.filter((record) => !isRepeatFailure(record)),
      ticketEventSchema,
    );
    const tickets = events.map(({ data }) => data.ticket);
    if (tickets.length === 0) return { rejections, applied: 0 };
    const changed = await this.database.asService((sql) => saveCiStates(sql, tickets));
    return toBatchResult(
      tickets.map(({ id }) => (changed.has(id) ? 'applied' : 'duplicate')),
      rejections,
    );
  }
}
