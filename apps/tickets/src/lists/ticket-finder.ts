import { LIMITS, type Ticket } from '@crowsnest/contracts';
import type { ListState } from '@crowsnest/entities';
import { Injectable } from '@nestjs/common';
import { getStates, type Filters } from '../domain/lists/filters';
import { estimateReads, type Plan } from '../domain/lists/plan';
import { getSortKey, sortTickets, type Listed, type Order } from '../domain/lists/sorts';
import { ListEntriesStore } from '../storage/list-entries.store';
import { RedTicketsStore } from '../storage/red-tickets.store';
import { TicketsStore } from '../storage/tickets.store';

/** Reads the tickets that may match some filters, from the index that costs least. The caller applies the filters. */
@Injectable()
export class TicketFinder {
  constructor(
    private readonly tickets: TicketsStore,
    private readonly listEntries: ListEntriesStore,
    private readonly redTickets: RedTicketsStore,
  ) {}

  /** Yields tickets in order, starting after the sort key `after`. About `wanted` matches will be taken. */
  async *scan(
    filters: Filters,
    plan: Plan,
    order: Order,
    wanted: number,
    after?: string,
  ): AsyncGenerator<Listed, void> {
    const states = getStates(filters);
    if (order === 'latestFailure') {
      return yield* this.scanList(plan.list, states, toBatchSize(estimateReads(plan, plan.size, wanted)), after);
    }
    // The other orders are indexed only for the whole fleet, so a short list is cheaper to sort here.
    const reads = estimateReads(plan, plan.stateSize, wanted);
    if (plan.size <= Math.min(reads, LIMITS.ticketsReadPerList)) {
      yield* sortTickets(await this.readAll(filters, plan.list), order, after);
      return;
    }
    const batchSize = toBatchSize(reads);
    const keys =
      order === 'failures'
        ? this.listEntries.scanByFailures(states, batchSize, after)
        : this.scanRedKeys(batchSize, after);
    yield* this.tickets.loadListed(keys, batchSize);
  }

  /** Returns every ticket of a list that is in the wanted states. */
  async readAll(filters: Filters, list: string | undefined): Promise<Ticket[]> {
    // Keyed by id, because a lagging index can show a ticket under two states.
    const found = new Map<string, Ticket>();
    for await (const { ticket } of this.scanList(list, getStates(filters), toBatchSize(Infinity)))
      found.set(ticket.id, ticket);
    return [...found.values()];
  }

  private async *scanList(
    list: string | undefined,
    states: readonly ListState[],
    batchSize: number,
    after?: string,
  ): AsyncGenerator<Listed, void> {
    if (list)
      return yield* this.tickets.loadListed(this.listEntries.scanList(list, states, batchSize, after), batchSize);
    for await (const ticket of this.tickets.scanByLatestFailure(states, batchSize, after)) {
      yield { key: getSortKey(ticket, 'latestFailure'), ticket };
    }
  }

  private async *scanRedKeys(batchSize: number, after?: string): AsyncGenerator<string> {
    for await (const { key } of this.redTickets.scanLongestFirst(Math.ceil(batchSize / 2), after)) yield key.SK;
  }
}

function toBatchSize(reads: number): number {
  return Math.min(reads, LIMITS.ticketsReadPerList / 2);
}
