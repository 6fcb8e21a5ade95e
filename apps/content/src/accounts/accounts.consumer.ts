import { parseEvents, type BusRecord, type BatchResult } from '@crowsnest/bus';
import { accountEventSchema, TOPICS } from '@crowsnest/contracts';
import { Controller } from '@nestjs/common';
import { EventPattern } from '@nestjs/microservices';
import { Directory } from './directory';

@Controller()
export class AccountsConsumer {
  constructor(private readonly directory: Directory) {}

  /** Every event carries its accounts whole, and learning one twice changes nothing. */
  @EventPattern(TOPICS.accountEvents)
  async consume(records: BusRecord[]): Promise<BatchResult> {
    const { events, rejections } = parseEvents(records, accountEventSchema);
    for (const { type, data } of events) {
      if (type === 'crowsnest.user.purged.v1') await this.directory.makeGhost(data.user);
      else if (data.organization) await this.directory.learnOrganization(data.organization, data.user, data.actor);
      else await this.directory.learnUser(data.user);
    }
    return { rejections, applied: events.length };
  }
}
