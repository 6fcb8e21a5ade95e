import {
  ME,
  ROUTES,
  type Caller,
  type Episode,
  type PatchedTickets,
  type TicketsPatch,
  type HistoryEntry,
  type Page,
  type PageQuery,
  type Ticket,
  type TicketPatch,
  type TicketQuery,
} from '@crowsnest/contracts';
import { CurrentCaller, CurrentIdentity, Serves, ServiceContext, type Identity } from '@crowsnest/platform';
import { Body, Controller, Headers, Param, Query, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { TicketEditsService } from './ticket-edits.service';
import { TicketsService } from './tickets.service';

@Controller()
export class TicketsController {
  constructor(
    private readonly context: ServiceContext,
    private readonly tickets: TicketsService,
    private readonly edits: TicketEditsService,
  ) {}

  @Serves(ROUTES.listTickets)
  list(
    @Query({ schema: ROUTES.listTickets.query }) query: TicketQuery,
    @CurrentCaller() caller: Caller,
  ): Promise<Page<Ticket>> {
    return this.tickets.list(query.assignee === ME ? { ...query, assignee: caller.login } : query, this.context.now());
  }

  @Serves(ROUTES.updateTickets)
  updateMany(
    @Body({ schema: ROUTES.updateTickets.body }) patch: TicketsPatch,
    @CurrentIdentity() identity: Identity,
  ): Promise<PatchedTickets> {
    return this.edits.updateMany(patch, identity);
  }

  @Serves(ROUTES.getTicket)
  async get(@Param('id') id: string, @Res({ passthrough: true }) reply: FastifyReply): Promise<Ticket> {
    return tagged(await this.tickets.get(id), reply);
  }

  @Serves(ROUTES.updateTicket)
  async update(
    @Param('id') id: string,
    @Body({ schema: ROUTES.updateTicket.body }) patch: TicketPatch,
    @CurrentIdentity() identity: Identity,
    @Headers('if-match') ifMatch: string | undefined,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<Ticket> {
    return tagged(await this.edits.update(id, patch, identity, (version) => matches(ifMatch, version)), reply);
  }

  @Serves(ROUTES.listTicketHistory)
  history(
    @Param('id') id: string,
    @Query({ schema: ROUTES.listTicketHistory.query }) query: PageQuery,
  ): Promise<Page<HistoryEntry>> {
    return this.tickets.history(id, query);
  }

  @Serves(ROUTES.listTicketEpisodes)
  episodes(
    @Param('id') id: string,
    @Query({ schema: ROUTES.listTicketEpisodes.query }) query: PageQuery,
  ): Promise<Page<Episode>> {
    return this.tickets.episodes(id, query);
  }
}

function tagged(ticket: Ticket, reply: FastifyReply): Ticket {
  void reply.header('etag', `"${ticket.version}"`);
  return ticket;
}

/** Shells drop the quotes, and compressing proxies weaken the tag; neither changes what the caller means. */
function matches(ifMatch: string | undefined, version: number): boolean {
  if (ifMatch === undefined) return true;
  return ifMatch.split(',').some((tag) => ['*', String(version)].includes(tag.trim().replace(/^W\/|"/g, '')));
}
