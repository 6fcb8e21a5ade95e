import { parseEvents, type BatchResult, type BusRecord } from '@crowsnest/bus';
import { ticketEventSchema, TOPICS } from '@crowsnest/contracts';
import { Controller } from '@nestjs/common';
import { EventPattern } from '@nestjs/microservices';
import { GroupingService } from './grouping.service';

/** Only a ticket that has a signature has this in its JSON. Parsing every other event would slow reporting down. */
const SIGNATURES_JSON = '"signatures":[{';

@Controller()
export class TicketsConsumer {
  constructor(private readonly grouping: GroupingService) {}

  @EventPattern(TOPICS.ticketEvents)
  async consume(records: BusRecord[]): Promise<BatchResult> {
    const { events, rejections } = parseEvents(
      records.filter(({ value }) => value?.includes(SIGNATURES_JSON)),
      ticketEventSchema,
    );
    await this.grouping.handle(events.map(({ data }) => data.ticket));
    return { applied: events.length, rejections };
  }
}
