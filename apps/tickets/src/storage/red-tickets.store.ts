import { isStartUnknown, type Ticket } from '@crowsnest/contracts';
import { countItems, DocumentStore, Dynamo, mergeSorted, type Write } from '@crowsnest/dynamo';
import { redTicketSchema, TicketEntities, ticketKeys, type RedTicket } from '@crowsnest/entities';
import { Injectable } from '@nestjs/common';

/** One small item for each red ticket. Unlike an index entry, it is not rewritten on every failure. */
@Injectable()
export class RedTicketsStore {
  private readonly entries: DocumentStore<RedTicket>;

  constructor(
    dynamo: Dynamo,
    private readonly entities: TicketEntities,
  ) {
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

  async count(): Promise<number> {
    const counts = await Promise.all(ticketKeys.redShards.map((shard) => countItems(this.entities.log, shard)));
    return counts.reduce((sum, count) => sum + count);
  }

  scanLongestFirst(pageSize?: number): AsyncGenerator<RedTicket> {
    return mergeSorted(
      ticketKeys.redShards.map((shard) => this.scanShard(shard, pageSize)),
      ({ redSince }) => redSince,
      false,
    );
  }

  private async *scanShard(shard: string, pageSize?: number): AsyncGenerator<RedTicket[]> {
    for await (const { value } of this.entries.query(shard, { pageSize })) yield [value];
  }
}

export function toRedTicket(ticket: Ticket, redSince: string): RedTicket {
  const { id, repo, team } = ticket;
  return { ticketId: id, repo, team, redSince, isStartUnknown: isStartUnknown(ticket) || undefined };
}
