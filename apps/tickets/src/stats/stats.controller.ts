import { ROUTES, type Coverage, type Stats, type StatsQuery } from '@crowsnest/contracts';
import { Serves } from '@crowsnest/platform';
import { Controller, Query } from '@nestjs/common';
import { CoverageService } from './coverage.service';
import { StatsService } from './stats.service';

@Controller()
export class StatsController {
  constructor(
    private readonly stats: StatsService,
    private readonly coverage: CoverageService,
  ) {}

  @Serves(ROUTES.getCoverage)
  getCoverage(): Promise<Coverage> {
    return this.coverage.get();
  }

  @Serves(ROUTES.getStats)
  getStats(@Query({ schema: ROUTES.getStats.query }) query: StatsQuery): Promise<Stats> {
    return this.stats.get(query);
  }
}
