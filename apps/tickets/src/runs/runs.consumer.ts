import { parseEvents, toBatchResult, type BatchResult, type BusRecord } from '@crowsnest/bus';
import { runEventSchema, TOPICS } from '@crowsnest/contracts';
import { Controller } from '@nestjs/common';
import { EventPattern } from '@nestjs/microservices';
import { RunEventsService } from './run-events.service';

@Controller()
export class RunsConsumer {
  constructor(private readonly runEvents: RunEventsService) {}

  @EventPattern(TOPICS.workflowRuns)
  async consume(records: BusRecord[]): Promise<BatchResult> {
    const { events, rejections } = parseEvents(records, runEventSchema);
    return toBatchResult(await this.runEvents.handle(events), rejections);
  }
}
