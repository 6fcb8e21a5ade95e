import {
  ApiError,
  CursorCodec,
  type Episode,
  type HistoryEntry,
  type Page,
  type PageQuery,
  type Ticket,
} from '@crowsnest/contracts';
import { Injectable } from '@nestjs/common';
import * as z from 'zod';
import { EpisodesStore } from '../storage/episodes.store';
import { HistoryStore } from '../storage/history.store';
import { TicketsStore } from '../storage/tickets.store';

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
    private readonly tickets: TicketsStore,
    private readonly history: HistoryStore,
    private readonly episodes: EpisodesStore,
  ) {}

  async get(id: string): Promise<Ticket> {
    const [ticket] = ticketIdSchema.safeParse(id).success ? await this.tickets.getMany([id.toLowerCase()]) : [];
    if (!ticket) throw new ApiError('not-found', 'There is no ticket with this id.');
    return ticket;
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
}
