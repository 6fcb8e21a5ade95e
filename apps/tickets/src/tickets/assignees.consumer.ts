import { parseEvents, type BusRecord, type BatchResult } from '@crowsnest/bus';
import { accountEventSchema, TICKET_STATUSES, TOPICS } from '@crowsnest/contracts';
import { Controller } from '@nestjs/common';
import { EventPattern } from '@nestjs/microservices';
import { RepoEditor } from '../repos/repo-editor';
import { assignTicket } from './ticket';
import { TicketsStore } from './tickets.store';

const TICKETS_PER_READ = 500;

/** A deleted account can still be recovered. Once it is purged, its tickets are nobody's. */
@Controller()
export class AssigneesConsumer {
  constructor(
    private readonly tickets: TicketsStore,
    private readonly editor: RepoEditor,
  ) {}

  @EventPattern(TOPICS.accountEvents)
  async consume(records: BusRecord[]): Promise<BatchResult> {
    const { events, rejections } = parseEvents(records, accountEventSchema);
    const gone = new Set<unknown>(
      events.filter(({ type }) => type === 'crowsnest.user.purged.v1').map(({ data }) => data.user.login),
    );
    if (gone.size === 0) return { rejections, applied: 0 };
    for await (const { id, assignee } of this.tickets.byLatestFailure(TICKET_STATUSES, TICKETS_PER_READ)) {
      if (!gone.has(assignee)) continue;
      await this.editor.edit(id, (work) => {
        if (work.ticket && gone.has(work.ticket.assignee))
          work.record(assignTicket(work.ticket, null, { at: work.now, actor: null, via: 'accounts' }));
      });
    }
    return { rejections, applied: gone.size };
  }
}
