import {
  ROUTES,
  type CauseTicketsPatch,
  type Episode,
  type HistoryEntry,
  type Page,
  type PageQuery,
  type PatchedCauseTickets,
  type PatchedTickets,
  type Ticket,
  type TicketPatch,
  type TicketsPatch,
} from '@crowsnest/contracts';
import { CurrentIdentity, Serves, type Identity } from '@crowsnest/platform';
import { Body, Controller, Headers, Param, Query, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { TicketEditsService } from './ticket-edits.service';
import { TicketsService } from './tickets.service';

@Controller()
export class TicketsController {
  constructor(
    private readonly tickets: TicketsService,
    private readonly edits: TicketEditsService,
  ) {}

  @Serves(ROUTES.updateTickets)
  updateMany(
    @Body({ schema: ROUTES.updateTickets.body }) patch: TicketsPatch,
    @CurrentIdentity() identity: Identity,
  ): Promise<PatchedTickets> {
    return this.edits.updateMany(patch, identity);
  }

  @Serves(ROUTES.updateCauseTickets)
  updateInCause(
    @Param('id') id: string,
    @Body({ schema: ROUTES.updateCauseTickets.body }) patch: CauseTicketsPatch,
    @CurrentIdentity() identity: Identity,
  ): Promise<PatchedCauseTickets> {
    return this.edits.updateInCause(id, patch, identity);
  }

  @Serves(ROUTES.getTicket)
  async get(@Param('id') id: string, @Res({ passthrough: true }) reply: FastifyReply): Promise<Ticket> {
    return withEtag(await this.tickets.get(id), reply);
  }

  @Serves(ROUTES.updateTicket)
  async update(
    @Param('id') id: string,
    @Body({ schema: ROUTES.updateTicket.body }) patch: TicketPatch,
    @CurrentIdentity() identity: Identity,
    @Headers('if-match') ifMatch: string | undefined,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<Ticket> {
    return withEtag(await this.edits.update(id, patch, identity, parseIfMatch(ifMatch)), reply);
  }

  @Serves(ROUTES.listTicketHistory)
  listHistory(
    @Param('id') id: string,
    @Query({ schema: ROUTES.listTicketHistory.query }) query: PageQuery,
  ): Promise<Page<HistoryEntry>> {
    return this.tickets.listHistory(id, query);
  }

  @Serves(ROUTES.listTicketEpisodes)
  listEpisodes(
    @Param('id') id: string,
    @Query({ schema: ROUTES.listTicketEpisodes.query }) query: PageQuery,
  ): Promise<Page<Episode>> {
    return this.tickets.listEpisodes(id, query);
  }
}

function withEtag(ticket: Ticket, reply: FastifyReply): Ticket {
  void reply.header('etag', `"${ticket.version}"`);
  return ticket;
}

/**
 * Returns the versions that the header accepts, or nothing if it accepts any. Shells drop the quotes and compressing
 * proxies make the tag weak; neither changes what the caller means.
 */
function parseIfMatch(header: string | undefined): number[] | undefined {
  const tags = header?.split(',').map((tag) => tag.trim().replace(/^W\/|"/g, ''));
  if (!tags || tags.includes('*')) return undefined;
  return tags.filter((tag) => /^[1-9]\d*$/.test(tag)).map(Number);
}
