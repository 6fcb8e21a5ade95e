import { parseEvents, type BatchResult, type BusRecord } from '@crowsnest/bus';
import { deadLetterEventSchema, TOPICS } from '@crowsnest/contracts';
import { Controller } from '@nestjs/common';
import { EventPattern } from '@nestjs/microservices';
import { DeadLettersStore } from './dead-letters.store';

@Controller()
export class DeadLettersConsumer {
  constructor(private readonly store: DeadLettersStore) {}

  @EventPattern(TOPICS.deadLetters)
  async consume(records: BusRecord[]): Promise<BatchResult> {
    const { events, rejections } = parseEvents(records, deadLetterEventSchema);
    await this.store.putAll(events.map(({ data }) => data));
    return { rejections, applied: events.length };
  }
}
