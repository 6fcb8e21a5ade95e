import { ROUTES, type Caller, type Coverage, type TicketFilterChoices, type TicketQuery } from '@crowsnest/contracts';
import { CurrentCaller, Serves } from '@crowsnest/platform';
import { Controller, Header, Query } from '@nestjs/common';
import { resolveForCaller } from '../domain/lists/filters';
import { CountsService } from './counts.service';
import { ListsService } from './lists.service';
import { serializePage } from './page-serializer';

@Controller()
export class ListsController {
  constructor(
    private readonly lists: ListsService,
    private readonly counts: CountsService,
  ) {}

  @Serves(ROUTES.listTickets)
  @Header('content-type', 'application/json; charset=utf-8')
  async list(
    @Query({ schema: ROUTES.listTickets.query }) query: TicketQuery,
    @CurrentCaller() caller: Caller,
  ): Promise<Buffer> {
    return serializePage(await this.lists.list(resolveForCaller(query, caller)));
  }

  @Serves(ROUTES.getTicketFilters)
  getFilterChoices(): Promise<TicketFilterChoices> {
    return this.counts.getFilterChoices();
  }

  @Serves(ROUTES.getCoverage)
  getCoverage(): Promise<Coverage> {
    return this.counts.getCoverage();
  }
}
