import { hasDiscussion, parseEvents, toBatchResult, type BatchResult, type BusRecord } from '@crowsnest/bus';
import { contentEventSchema, TOPICS } from '@crowsnest/contracts';
import { Controller } from '@nestjs/common';
import { EventPattern } from '@nestjs/microservices';
import { DiscussionsService } from './discussions.service';

@Controller()
export class DiscussionsConsumer {
  constructor(private readonly discussions: DiscussionsService) {}

  @EventPattern(TOPICS.contentEvents)
  async consume(records: BusRecord[]): Promise<BatchResult> {
    // Few content events are about a discussion, and parsing the rest would slow down every write to content.
    const candidates = records.filter((record) => hasDiscussion(record) !== false);
    const { events, rejections } = parseEvents(candidates, contentEventSchema);
    return toBatchResult(await this.discussions.handle(events), rejections);
  }
}
