import {
  hasDiscussion,
  isRepeatFailure,
  parseEvents,
  toBatchResult,
  type BatchResult,
  type BusRecord,
} from '@crowsnest/bus';
import { ticketEventSchema, TOPICS } from '@crowsnest/contracts';
import { Controller } from '@nestjs/common';
import { EventPattern } from '@nestjs/microservices';
import { DiscussionsService } from './discussions.service';

@Controller()
export class DiscussionsConsumer {
  constructor(private readonly discussions: DiscussionsService) {}

  /** A repeat failure changes no issue, so it is skipped unless the ticket still has no discussion. */
  @EventPattern(TOPICS.ticketEvents)
  async consume(records: BusRecord[]): Promise<BatchResult> {
    const lastOfKey = new Set(new Map(records.map((record) => [record.key, record])).values());
    const relevant = records.filter(
      (record) => !isRepeatFailure(record) || (lastOfKey.has(record) && !hasDiscussion(record)),
    );
    const { events, rejections } = parseEvents(relevant, ticketEventSchema);
    return toBatchResult(await this.discussions.apply(events), rejections);
  }
}
