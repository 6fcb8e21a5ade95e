import { parseEvents, type BatchResult, type BusRecord } from '@crowsnest/bus';
import { accountEventSchema, TOPICS } from '@crowsnest/contracts';
import { Controller } from '@nestjs/common';
import { EventPattern } from '@nestjs/microservices';
import { TicketEditsService } from './ticket-edits.service';

/** A deleted account can still be recovered, so its tickets are unassigned only when it is purged. */
@Controller()
export class AssigneesConsumer {
  constructor(private readonly edits: TicketEditsService) {}

  @EventPattern(TOPICS.accountEvents)
  async consume(records: BusRecord[]): Promise<BatchResult> {
    const { events, rejections } = parseEvents(records, accountEventSchema);
    const logins = new Set(
      events.filter(({ type }) => type === 'crowsnest.user.purged.v1').map(({ data }) => data.user.login),
    );
    await this.edits.unassignUsers(logins);
    return { rejections, applied: logins.size };
  }
}
