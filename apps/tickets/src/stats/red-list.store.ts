import type { Ticket } from '@crowsnest/contracts';
import { countItems, DocumentStore, mergeSorted, type Write } from '@crowsnest/dynamo';
import { TicketEntities, ticketKeys } from '@crowsnest/entities';
import { ServiceContext } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';
import { z } from 'zod';

export interface RedEntry {
  readonly ticketId: string;
  readonly repo: string;
  readonly team: string | null;
  readonly redSince: string;
}

/** A small item for each ticket that is open with a red workflow. Unlike an index, it is written only when that changes. */
@Injectable()
export class RedListStore {
  private readonly entries: DocumentStore<RedEntry>;

  constructor(
    { dynamo }: ServiceContext,
    private readonly entities: TicketEntities,
  ) {
    this.entries = new DocumentStore(dynamo, entities.log, z.any());
  }

  update(before: Ticket | undefined, { id, repo, team, redSince }: Ticket): Write[] {
    const writes: Write[] = [];
    if (before?.redSince && before.redSince !== redSince)
      writes.push(this.entries.delete(ticketKeys.red(id, before.redSince)));
    if (redSince && (before?.redSince !== redSince || before.repo !== repo || before.team !== team)) {
      writes.push(this.entries.put(ticketKeys.red(id, redSince), { ticketId: id, repo, team, redSince }));
    }
    return writes;
  }

  async count(): Promise<number> {
    const counts = await Promise.all(ticketKeys.redShards.map((shard) => countItems(this.entities.log, shard)));
    return counts.reduce((sum, count) => sum + count);
  }

  longestFirst(pageSize?: number): AsyncGenerator<RedEntry> {
    return mergeSorted(
      ticketKeys.redShards.map((shard) => this.ofShard(shard, pageSize)),
      ({ redSince }) => redSince,
      false,
    );
  }

  private async *ofShard(shard: string, pageSize?: number): AsyncGenerator<RedEntry[]> {
    for await (const { value } of this.entries.query(shard, { pageSize })) yield [value];
  }
}
