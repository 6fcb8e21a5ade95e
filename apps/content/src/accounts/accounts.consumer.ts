import { parseEvents, type BatchResult, type BusRecord } from '@crowsnest/bus';
import { accountEventSchema, TOPICS } from '@crowsnest/contracts';
import { Controller } from '@nestjs/common';
import { EventPattern } from '@nestjs/microservices';
import { AccountDirectory } from '../core/account-directory';

@Controller()
export class AccountsConsumer {
  constructor(private readonly directory: AccountDirectory) {}

  @EventPattern(TOPICS.accountEvents)
  async consume(records: BusRecord[]): Promise<BatchResult> {
    const { events, rejections } = parseEvents(records, accountEventSchema);
    await this.directory.applyEvents(events);
    return { rejections, applied: events.length };
  }
}
