import { parseEvents, type BatchResult, type BusRecord } from '@crowsnest/bus';
import { diagnosisEventSchema, TOPICS } from '@crowsnest/contracts';
import { Controller } from '@nestjs/common';
import { EventPattern } from '@nestjs/microservices';
import { FlakesService } from './flakes.service';

/** The service reads its own events, so that no crash can come between a finding and its effect on the tests. */
@Controller()
export class FindingsConsumer {
  constructor(private readonly flakes: FlakesService) {}

  @EventPattern(TOPICS.diagnosisEvents)
  async consume(records: BusRecord[]): Promise<BatchResult> {
    const { events, rejections } = parseEvents(records, diagnosisEventSchema);
    await this.flakes.handle(events);
    return { applied: events.length, rejections };
  }
}
