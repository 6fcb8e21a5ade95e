import type { Ticket } from '@crowsnest/contracts';
import { buildDelete, buildPut, mergeSorted, type Write } from '@crowsnest/dynamo';
import { TicketEntities, ticketKeys, type ListState } from '@crowsnest/entities';
import { Injectable } from '@nestjs/common';
import type { FormattedItem } from 'dynamodb-toolbox/entity';
import { getFacets, getListNames } from '../domain/lists/facets';
import { getSortKey } from '../domain/lists/sorts';
import { getShards, scanDescending } from './list-index';

const FAILURES_LIST = 'failures';

/** One small item for each list that a ticket is in. The table's index `GSI1` keeps each list in order. */
@Injectable()
export class ListEntriesStore {
  constructor(private readonly entities: TicketEntities) {}

  update(before: Ticket | undefined, ticket: Ticket): Write[] {
    const { listEntry } = this.entities;
    const old = before ? toEntries(before) : [];
    const current = toEntries(ticket);
    const removed = old.filter(({ name }) => !current.some((entry) => entry.name === name));
    const changed = current.filter(
      ({ GSI1PK, GSI1SK }) => !old.some((entry) => entry.GSI1PK === GSI1PK && entry.GSI1SK === GSI1SK),
    );
    return [
      ...removed.map((entry) => buildDelete(listEntry, ticketKeys.listEntry(entry))),
      ...changed.map((entry) => buildPut(listEntry, entry)),
    ];
  }

  /** Yields the sort keys of a list, latest failure first. */
  scanList(name: string, states: readonly ListState[], expected: number, before?: string): AsyncGenerator<string> {
    const pages = states.map((state) => this.scanPartition(ticketKeys.listPartition(name, state), expected, before));
    return mergeSorted(pages, (key) => key, true);
  }

  /** Yields the sort keys of all tickets, most failures first. */
  scanByFailures(states: readonly ListState[], expected: number, before?: string): AsyncGenerator<string> {
    const pages = getShards(states, expected).map(({ shard, limit }) =>
      this.scanPartition(ticketKeys.listPartition(FAILURES_LIST, shard), limit, before),
    );
    return mergeSorted(pages, (key) => key, true);
  }

  private async *scanPartition(partition: string, limit: number, before?: string): AsyncGenerator<string[]> {
    const index = { table: this.entities.log, name: 'GSI1', partitionKey: 'GSI1PK', sortKey: 'GSI1SK' };
    for await (const items of scanDescending<{ GSI1SK: string }>(index, partition, limit, before))
      yield items.map(({ GSI1SK }) => GSI1SK);
  }
}

function toEntries(ticket: Ticket): FormattedItem<TicketEntities['listEntry']>[] {
  const { id } = ticket;
  const facets = getFacets(ticket);
  const GSI1SK = getSortKey(ticket, 'latestFailure');
  return [
    {
      id,
      name: FAILURES_LIST,
      GSI1PK: ticketKeys.listPartition(FAILURES_LIST, ticketKeys.listShard(id, facets.state)),
      GSI1SK: getSortKey(ticket, 'failures'),
    },
    ...getListNames(facets).map((name) => ({ id, name, GSI1PK: ticketKeys.listPartition(name, facets.state), GSI1SK })),
  ];
}
