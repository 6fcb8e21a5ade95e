import { isRepeatFailure, parseEvents, toBatchResult, type BatchResult, type BusRecord } from '@crowsnest/bus';
import { ticketEventSchema, TOPICS } from '@crowsnest/contracts';
import { Controller } from '@nestjs/common';
import { EventPattern } from '@nestjs/microservices';
import { CiService } from './ci.service';

@Controller()
export class CiConsumer {
  constructor(private readonly ci: CiService) {}

  @EventPattern(TOPICS.ticketEvents)
  async consume(records: BusRecord[]): Promise<BatchResult> {
    const { events, rejections } = parseEvents(
      records.filter((record) => !isRepeatFailure(record)),
      ticketEventSchema,
    );
    return toBatchResult(await this.ci.apply(events.map(({ data }) => data.ticket)), rejections);
  }
}
