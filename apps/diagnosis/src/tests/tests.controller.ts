import { ROUTES, type Page, type TestQuery, type TrackedTest } from '@crowsnest/contracts';
import { Serves } from '@crowsnest/platform';
import { Controller, Query } from '@nestjs/common';
import { TestsService } from './tests.service';

@Controller()
export class TestsController {
  constructor(private readonly tests: TestsService) {}

  @Serves(ROUTES.listTests)
  list(@Query({ schema: ROUTES.listTests.query }) query: TestQuery): Promise<Page<TrackedTest>> {
    return this.tests.list(query);
  }
}
