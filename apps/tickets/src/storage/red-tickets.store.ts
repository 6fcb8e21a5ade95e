import { isStartUnknown, type Ticket } from '@crowsnest/contracts';
import {
  DocumentStore,
  Dynamo,
  mergeSorted,
  type QueryOptions,
  type StoredDocument,
  type Write,
} from '@crowsnest/dynamo';
import { redTicketSchema, TicketEntities, ticketKeys, type RedTicket } from '@crowsnest/entities';
import { Injectable } from '@nestjs/common';

/** One small item for each red ticket. Unlike an index entry, it is not rewritten on every failure. */
@Injectable()
export class RedTicketsStore {
  private readonly entries: DocumentStore<RedTicket>;

  constructor(dynamo: Dynamo, entities: TicketEntities) {
    this.entries = new DocumentStore(dynamo, entities.log, redTicketSchema);
  }

  update(before: Ticket | undefined, ticket: Ticket): Write[] {
    const { id, repo, team, redSince } = ticket;
    const writes: Write[] = [];
    if (before?.redSince && before.redSince !== redSince)
      writes.push(this.entries.delete(ticketKeys.red(id, before.redSince)));
    if (
      redSince &&
      (before?.redSince !== redSince ||
        before.repo !== repo ||
        before.team !== team ||
        isStartUnknown(before) !== isStartUnknown(ticket))
    ) {
      writes.push(this.entries.put(ticketKeys.red(id, redSince), toRedTicket(ticket, redSince)));
    }
    return writes;
  }

  /** Starts after the sort key `after`. */
  scanLongestFirst(pageSize?: number, after?: string): AsyncGenerator<StoredDocument<RedTicket>> {
    return mergeSorted(
      ticketKeys.redShards.map((shard) => this.scanShard(shard, { pageSize, after })),
      ({ key }) => key.SK,
      false,
    );
  }

  private async *scanShard(shard: string, options: QueryOptions): AsyncGenerator<StoredDocument<RedTicket>[]> {
    for await (const entry of this.entries.query(shard, options)) yield [entry];
  }
}

export function toRedTicket(ticket: Ticket, redSince: string): RedTicket {
  const { id, repo, team } = ticket;
  return { ticketId: id, repo, team, redSince, isStartUnknown: isStartUnknown(ticket) || undefined };
}
