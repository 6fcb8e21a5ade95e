import {
  ROUTES,
  type Caller,
  type FailingWorkflows,
  type GateQuery,
  type TicketCheck,
  type TicketCheckQuery,
} from '@crowsnest/contracts';
import { CurrentCaller, Serves } from '@crowsnest/platform';
import { Controller, Query } from '@nestjs/common';
import { resolveForCaller } from '../domain/lists/filters';
import { FailingWorkflowsService } from './failing-workflows.service';
import { TicketCheckService } from './ticket-check.service';

@Controller()
export class GatesController {
  constructor(
    private readonly failingWorkflows: FailingWorkflowsService,
    private readonly ticketCheck: TicketCheckService,
  ) {}

  @Serves(ROUTES.listFailingWorkflows)
  listFailing(@Query({ schema: ROUTES.listFailingWorkflows.query }) query: GateQuery): Promise<FailingWorkflows> {
    return this.failingWorkflows.list(query);
  }

  @Serves(ROUTES.checkTickets)
  check(
    @Query({ schema: ROUTES.checkTickets.query }) query: TicketCheckQuery,
    @CurrentCaller() caller: Caller,
  ): Promise<TicketCheck> {
    return this.ticketCheck.check(resolveForCaller(query, caller));
  }
}
