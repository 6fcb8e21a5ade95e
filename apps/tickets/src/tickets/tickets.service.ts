import {
  Cursors,
  fingerprintOf,
  Refusal,
  TICKET_STATUSES,
  type Caller,
  type HistoryEntry,
  type Page,
  type PageQuery,
  type Ticket,
  type TicketPatch,
  type TicketQuery,
} from '@crowsnest/contracts';
import { Outbox, sortKeySchema } from '@crowsnest/dynamo';
import { ticketKeys } from '@crowsnest/entities';
import { LOST_RACE, retryLostRaces } from '@crowsnest/flow';
import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { HistoryStore } from '../history/history.store';
import { ReposStore } from '../repos/repos.store';
import { setStatus } from './ticket';
import { TicketWriter } from './ticket-writer';
import { TicketsStore } from './tickets.store';

/** How far one request looks for tickets that pass a filter with no index. */
const MOST_TICKETS_READ = 1_000;

const ticketCursors = new Cursors('tickets', sortKeySchema);
const historyCursors = new Cursors(
  'history',
  z
    .int()
    .min(1)
    .max(1e12 - 1),
);
const ticketId = z.guid();

@Injectable()
export class TicketsService {
  constructor(
    private readonly tickets: TicketsStore,
    private readonly repos: ReposStore,
    private readonly histories: HistoryStore,
    private readonly writer: TicketWriter,
    private readonly outbox: Outbox,
  ) {}

  async get(id: string): Promise<Ticket> {
    const [ticket] = ticketId.safeParse(id).success ? await this.tickets.getMany([id.toLowerCase()]) : [];
    if (!ticket) throw new Refusal('not-found', 'There is no ticket with this id.');
    return ticket;
  }

  async list({ status, repo, owner, limit, cursor }: TicketQuery): Promise<Page<Ticket>> {
    const before = ticketCursors.read(cursor);
    const statuses = status ? [status] : TICKET_STATUSES;
    const candidates = repo
      ? await this.named(repo, before)
      : this.tickets.byLatestFailure(statuses, owner ? MOST_TICKETS_READ / 2 : limit + 1, before);
    const ownerPrefix = owner ? `${fingerprintOf(owner).replace(/\/$/, '')}/` : '';

    // By id, because a lagging index can show a ticket under both statuses.
    const found = new Map<string, Ticket>();
    let read = 0;
    for await (const ticket of candidates) {
      const passes = statuses.includes(ticket.status) && ticket.fingerprint.startsWith(ownerPrefix);
      if (passes && !found.has(ticket.id)) found.set(ticket.id, ticket);
      if (found.size > limit) break;
      if (++read === MOST_TICKETS_READ) {
        return { items: [...found.values()], nextCursor: ticketCursors.write(ticketKeys.listOrder(ticket)) };
      }
    }
    return ticketCursors.page([...found.values()], limit, ticketKeys.listOrder);
  }

  update(
    id: string,
    { status }: TicketPatch,
    caller: Caller,
    isExpected: (version: number) => boolean,
  ): Promise<Ticket> {
    return retryLostRaces(async () => {
      const before = await this.get(id);
      if (!isExpected(before.version)) {
        throw new Refusal('stale-version', `The ticket has changed: its ETag is now "${before.version}".`);
      }
      if (!status || status === before.status) return before;
      if (before.mergedInto) {
        throw new Refusal('ticket-merged', `This ticket was merged into ${before.mergedInto}, which carries on.`);
      }
      const change = setStatus(before, status, { at: new Date().toISOString(), actor: caller.login, via: 'api' });
      return (await this.outbox.commit(this.writer.prepare([change]))) ? change.ticket : LOST_RACE;
    });
  }

  async history(id: string, { limit, cursor }: PageQuery): Promise<Page<HistoryEntry>> {
    const before = historyCursors.read(cursor);
    const ticket = await this.get(id);
    const entries = await this.histories.newestFirst(ticket.id, before ?? ticket.version + 1, limit + 1, new Date());
    return historyCursors.page(entries, limit, ({ version }) => version);
  }

  /** More than one only where a name has passed from one repository to another. */
  private async named(repo: string, before: string | undefined): Promise<Ticket[]> {
    const tickets = await this.tickets.getMany(await this.repos.idsEverNamed(repo));
    return tickets
      .filter(
        (ticket) => ticket.fingerprint === fingerprintOf(repo) && (!before || ticketKeys.listOrder(ticket) < before),
      )
      .sort((a, b) => (ticketKeys.listOrder(a) < ticketKeys.listOrder(b) ? 1 : -1));
  }
}
