import type { BatchResult, BusRecord } from '@crowsnest/bus';
import { TOPICS } from '@crowsnest/contracts';
import { Controller } from '@nestjs/common';
import { EventPattern } from '@nestjs/microservices';
import { PlainEventsService } from './plain-events.service';

@Controller()
export class PlainEventsConsumer {
  constructor(private readonly events: PlainEventsService) {}

  @EventPattern(TOPICS.workflowEvents)
  consume(records: BusRecord[]): Promise<BatchResult> {
    return this.events.receiveRecords(records);
  }
}
