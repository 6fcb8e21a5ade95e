import {
  ApiError,
  CursorCodec,
  TICKET_STATUSES,
  toFingerprint,
  type Episode,
  type HistoryEntry,
  type Page,
  type PageQuery,
  type Ticket,
  type TicketQuery,
} from '@crowsnest/contracts';
import { sortKeySchema } from '@crowsnest/dynamo';
import { ticketKeys } from '@crowsnest/entities';
import { Clock } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { EpisodesStore } from '../storage/episodes.store';
import { HistoryStore } from '../storage/history.store';
import { ReposStore } from '../storage/repos.store';
import { TicketsStore } from '../storage/tickets.store';
import { buildFilters } from './ticket-filters';

/** The most tickets that one request reads while it looks for those that pass a filter. */
const MAX_TICKETS_READ = 1_000;

const ticketCursors = new CursorCodec('tickets', sortKeySchema);
const positionSchema = z
  .int()
  .min(1)
  .max(1e12 - 1);
const historyCursors = new CursorCodec('history', positionSchema);
const episodeCursors = new CursorCodec('episodes', positionSchema);
const ticketIdSchema = z.guid();

@Injectable()
export class TicketsService {
  constructor(
    private readonly clock: Clock,
    private readonly tickets: TicketsStore,
    private readonly repos: ReposStore,
    private readonly history: HistoryStore,
    private readonly episodes: EpisodesStore,
  ) {}

  async get(id: string): Promise<Ticket> {
    const [ticket] = ticketIdSchema.safeParse(id).success ? await this.tickets.getMany([id.toLowerCase()]) : [];
    if (!ticket) throw new ApiError('not-found', 'There is no ticket with this id.');
    return ticket;
  }

  async list(query: TicketQuery): Promise<Page<Ticket>> {
    const { status = query.red ? 'open' : undefined, repo, limit, cursor } = query;
    const filters = buildFilters(query, this.clock.now().toISOString());
    const before = ticketCursors.decode(cursor);
    const statuses = status ? [status] : TICKET_STATUSES;
    const candidates = repo
      ? await this.findByRepo(repo, before)
      : this.tickets.scanByLatestFailure(statuses, filters.length > 0 ? MAX_TICKETS_READ / 2 : limit + 1, before);

    // Keyed by id, because a lagging index can show a ticket under both statuses.
    const found = new Map<string, Ticket>();
    let read = 0;
    for await (const ticket of candidates) {
      const passes = statuses.includes(ticket.status) && filters.every((filter) => filter(ticket));
      if (passes && !found.has(ticket.id)) found.set(ticket.id, ticket);
      if (found.size > limit) break;
      if (++read === MAX_TICKETS_READ) {
        return { items: [...found.values()], nextCursor: ticketCursors.encode(ticketKeys.listOrder(ticket)) };
      }
    }
    return ticketCursors.page([...found.values()], limit, ticketKeys.listOrder);
  }

  async listHistory(id: string, { limit, cursor }: PageQuery): Promise<Page<HistoryEntry>> {
    const before = historyCursors.decode(cursor);
    const ticket = await this.get(id);
    const entries = await this.history.listBefore(ticket.id, before ?? ticket.version + 1, limit + 1, new Date());
    return historyCursors.page(entries, limit, ({ version }) => version);
  }

  async listEpisodes(id: string, { limit, cursor }: PageQuery): Promise<Page<Episode>> {
    const before = episodeCursors.decode(cursor) ?? Infinity;
    const { id: ticketId, episode } = await this.get(id);
    if (!episode) return { items: [], nextCursor: null };
    const earlier = await this.episodes.listBefore(ticketId, Math.min(before, episode.number), limit + 1);
    return episodeCursors.page(
      episode.number < before ? [episode, ...earlier] : earlier,
      limit,
      ({ number }) => number,
    );
  }

  private async findByRepo(repo: string, before: string | undefined): Promise<Ticket[]> {
    const tickets = await this.tickets.getMany(await this.repos.findIdsEverNamed(repo));
    return tickets
      .filter(
        (ticket) => ticket.fingerprint === toFingerprint(repo) && (!before || ticketKeys.listOrder(ticket) < before),
      )
      .sort((a, b) => (ticketKeys.listOrder(a) < ticketKeys.listOrder(b) ? 1 : -1));
  }
}
