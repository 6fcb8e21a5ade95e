import { ROUTES, type Caller, type Gate, type GateQuery } from '@crowsnest/contracts';
import { CurrentCaller, Serves } from '@crowsnest/platform';
import { Controller, Query } from '@nestjs/common';
import { GateService } from './gate.service';

@Controller()
export class GateController {
  constructor(private readonly gate: GateService) {}

  @Serves(ROUTES.getGate)
  check(@Query({ schema: ROUTES.getGate.query }) query: GateQuery, @CurrentCaller() caller: Caller): Promise<Gate> {
    return this.gate.check(query, caller);
  }
}
