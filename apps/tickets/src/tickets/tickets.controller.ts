import {
  ROUTES,
  type Caller,
  type HistoryEntry,
  type Page,
  type PageQuery,
  type Ticket,
  type TicketPatch,
  type TicketQuery,
} from '@crowsnest/contracts';
import { CurrentCaller, Serves, ValidBody, ValidQuery } from '@crowsnest/platform';
import { Controller, Headers, Param, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { TicketsService } from './tickets.service';

@Controller()
export class TicketsController {
  constructor(private readonly tickets: TicketsService) {}

  @Serves(ROUTES.listTickets)
  list(@ValidQuery(ROUTES.listTickets.query) query: TicketQuery): Promise<Page<Ticket>> {
    return this.tickets.list(query);
  }

  @Serves(ROUTES.getTicket)
  async get(@Param('id') id: string, @Res({ passthrough: true }) reply: FastifyReply): Promise<Ticket> {
    return tagged(await this.tickets.get(id), reply);
  }

  @Serves(ROUTES.updateTicket)
  async update(
    @Param('id') id: string,
    @ValidBody(ROUTES.updateTicket.body) patch: TicketPatch,
    @CurrentCaller() caller: Caller,
    @Headers('if-match') ifMatch: string | undefined,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<Ticket> {
    return tagged(await this.tickets.update(id, patch, caller, (version) => matches(ifMatch, version)), reply);
  }

  @Serves(ROUTES.listTicketHistory)
  history(
    @Param('id') id: string,
    @ValidQuery(ROUTES.listTicketHistory.query) query: PageQuery,
  ): Promise<Page<HistoryEntry>> {
    return this.tickets.history(id, query);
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
