import {
  ApiError,
  ROUTES,
  type Caller,
  type CountedPage,
  type PageQuery,
  type RedRuns,
  type Rerun,
  type RerunReceipt,
  type RerunRequest,
} from '@crowsnest/contracts';
import { CurrentCaller, CurrentIdentity, Serves, type Identity } from '@crowsnest/platform';
import { Body, Controller, Param, Query } from '@nestjs/common';
import { RerunsService } from './reruns.service';

@Controller()
export class RerunsController {
  constructor(private readonly reruns: RerunsService) {}

  @Serves(ROUTES.rerunCause)
  rerunCause(
    @Param('id') id: string,
    @Body({ schema: ROUTES.rerunCause.body }) request: RerunRequest,
    @CurrentCaller() caller: Caller,
  ): Promise<RerunReceipt> {
    return this.reruns.rerunCause(id, request, caller);
  }

  @Serves(ROUTES.listCauseReruns)
  listForCause(
    @Param('id') id: string,
    @Query({ schema: ROUTES.listCauseReruns.query }) query: PageQuery,
  ): Promise<CountedPage<Rerun>> {
    return this.reruns.listForCause(id, query);
  }

  @Serves(ROUTES.rerunTicket)
  rerunTicket(
    @Body({ schema: ROUTES.rerunTicket.body }) request: RerunRequest,
    @CurrentIdentity() identity: Identity,
    @CurrentCaller() caller: Caller,
  ): Promise<RerunReceipt> {
    return this.reruns.rerun([requireTicket(identity)], request, caller);
  }

  @Serves(ROUTES.listTicketReruns)
  listForTicket(
    @Query({ schema: ROUTES.listTicketReruns.query }) query: PageQuery,
    @CurrentIdentity() identity: Identity,
  ): Promise<CountedPage<Rerun>> {
    return this.reruns.listForTicket(requireTicket(identity).ticketId, query);
  }
}

function requireTicket({ ticket }: Identity): RedRuns {
  if (!ticket) throw new ApiError('not-found', 'There is no ticket with this id.');
  return ticket;
}
