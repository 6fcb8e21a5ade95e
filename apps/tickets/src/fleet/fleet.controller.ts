import { ROUTES, type Caller, type FleetQuery, type FleetRepo, type Page } from '@crowsnest/contracts';
import { CurrentCaller, Serves } from '@crowsnest/platform';
import { Controller, Query } from '@nestjs/common';
import { resolveForCaller } from '../domain/lists/filters';
import { FleetService } from './fleet.service';

@Controller()
export class FleetController {
  constructor(private readonly fleet: FleetService) {}

  @Serves(ROUTES.listFleet)
  list(
    @Query({ schema: ROUTES.listFleet.query }) query: FleetQuery,
    @CurrentCaller() caller: Caller,
  ): Promise<Page<FleetRepo>> {
    return this.fleet.list(resolveForCaller(query, caller));
  }
}
