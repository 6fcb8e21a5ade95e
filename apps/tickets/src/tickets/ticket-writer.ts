import { numberedEvent, type TicketEvent } from '@crowsnest/contracts';
import { Outbox, type Change, type Write } from '@crowsnest/dynamo';
import { groupBy } from '@crowsnest/flow';
import { Injectable } from '@nestjs/common';
import { HistoryStore } from '../history/history.store';
import type { TicketChange } from './ticket';
import { TicketsStore } from './tickets.store';

/** The one way to change tickets, so that no change lacks its history or its announcement. */
@Injectable()
export class TicketWriter {
  constructor(
    private readonly tickets: TicketsStore,
    private readonly history: HistoryStore,
    private readonly outbox: Outbox,
  ) {}

  prepare(changes: readonly TicketChange[], alongside: readonly Write[] = []): Change {
    const writes = [...groupBy(changes, ({ ticket }) => ticket.id)].flatMap(([id, ofTicket]) => {
      const [first] = ofTicket;
      const last = ofTicket.at(-1) ?? first;
      return [
        this.tickets.put(last.ticket, first.ticket.version - 1),
        ...this.history.append(
          id,
          ofTicket.map(({ entry }) => entry),
        ),
      ];
    });
    return this.outbox.change([...alongside, ...writes], changes.map(announcement));
  }
}

function announcement({ ticket, entry }: TicketChange): TicketEvent {
  return numberedEvent('tickets', entry.version, {
    type: `crowsnest.ticket.${entry.type}.v1`,
    time: entry.at,
    subject: ticket.id,
    data: { ticket, change: entry },
  });
}
