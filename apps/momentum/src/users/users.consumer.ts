import { parseEvents, toBatchResult, type BatchResult, type BusRecord } from '@crowsnest/bus';
import { accountEventSchema, TOPICS } from '@crowsnest/contracts';
import { Controller } from '@nestjs/common';
import { EventPattern } from '@nestjs/microservices';
import { UsersService } from './users.service';

@Controller()
export class UsersConsumer {
  constructor(private readonly users: UsersService) {}

  @EventPattern(TOPICS.accountEvents)
  async consume(records: BusRecord[]): Promise<BatchResult> {
    const { events, rejections } = parseEvents(records, accountEventSchema);
    return toBatchResult(await this.users.apply(events), rejections);
  }
}
