import {
  toBatchResult,
  hasDiscussion,
  isRepeatFailure,
  parseEvents,
  type BusRecord,
  type BatchResult,
} from '@crowsnest/bus';
import { ticketEventSchema, TOPICS } from '@crowsnest/contracts';
import { Controller } from '@nestjs/common';
import { EventPattern } from '@nestjs/microservices';
import { DiscussionsService } from './discussions.service';

@Controller()
export class DiscussionsConsumer {
  constructor(private readonly discussions: DiscussionsService) {}

  /** One more failure changes no issue. It matters only for a ticket whose first event has been lost. */
  @EventPattern(TOPICS.ticketEvents)
  async consume(records: BusRecord[]): Promise<BatchResult> {
    const lastOfKey = new Set(new Map(records.map((record) => [record.key, record])).values());
    const telling = records.filter(
      (record) => !isRepeatFailure(record) || (lastOfKey.has(record) && !hasDiscussion(record)),
    );
    const { events, rejections } = parseEvents(telling, ticketEventSchema);
    return toBatchResult(await this.discussions.apply(events), rejections);
  }
}
