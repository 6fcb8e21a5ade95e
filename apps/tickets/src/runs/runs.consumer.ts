import { readEvents, type BusRecord, type Rejection } from '@crowsnest/bus';
import { runEventSchema, TOPICS } from '@crowsnest/contracts';
import { Controller } from '@nestjs/common';
import { EventPattern } from '@nestjs/microservices';
import { RunsService } from './runs.service';

@Controller()
export class RunsConsumer {
  constructor(private readonly runs: RunsService) {}

  @EventPattern(TOPICS.workflowRuns)
  async consume(records: BusRecord[]): Promise<Rejection[]> {
    const { events, rejections } = readEvents(records, runEventSchema);
    await this.runs.apply(events.map(({ data }) => data));
    return rejections;
  }
}
