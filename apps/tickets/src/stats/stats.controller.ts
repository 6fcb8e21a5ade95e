import { ROUTES, type Stats, type StatsQuery } from '@crowsnest/contracts';
import { Serves } from '@crowsnest/platform';
import { Controller, Query } from '@nestjs/common';
import { StatsService } from './stats.service';

@Controller()
export class StatsController {
  constructor(private readonly stats: StatsService) {}

  @Serves(ROUTES.getStats)
  getStats(@Query({ schema: ROUTES.getStats.query }) query: StatsQuery): Promise<Stats> {
    return this.stats.get(query);
  }
}
