import { parseEvents, type BatchResult, type BusRecord } from '@crowsnest/bus';
import { contentEventSchema, TOPICS } from '@crowsnest/contracts';
import { Controller } from '@nestjs/common';
import { EventPattern } from '@nestjs/microservices';
import { HostedService } from './hosted.service';

@Controller()
export class HostedConsumer {
  constructor(private readonly hosted: HostedService) {}

  @EventPattern(TOPICS.contentEvents)
  async consume(records: BusRecord[]): Promise<BatchResult> {
    const { events, rejections } = parseEvents(records, contentEventSchema);
    return { rejections, ...(await this.hosted.apply(events)) };
  }
}
