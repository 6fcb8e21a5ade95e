import { parseEvents, toBatchResult, type BatchResult, type BusRecord } from '@crowsnest/bus';
import { ticketEventSchema, TOPICS } from '@crowsnest/contracts';
import { Controller } from '@nestjs/common';
import { EventPattern } from '@nestjs/microservices';
import { DiscussionsService } from './discussions.service';
import { selectRecordsToParse } from './relevant-events';

@Controller()
export class DiscussionsConsumer {
  constructor(private readonly discussions: DiscussionsService) {}

  @EventPattern(TOPICS.ticketEvents)
  async consume(records: BusRecord[]): Promise<BatchResult> {
    const { events, rejections } = parseEvents(selectRecordsToParse(records), ticketEventSchema);
    return toBatchResult(await this.discussions.apply(events), rejections);
  }
}
