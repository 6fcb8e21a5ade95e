import { ROUTES, type DeadLetter, type Page, type PageQuery } from '@crowsnest/contracts';
import { Serves } from '@crowsnest/platform';
import { Controller, Param, Query } from '@nestjs/common';
import { DeadLettersService } from './dead-letters.service';

@Controller()
export class DeadLettersController {
  constructor(private readonly deadLetters: DeadLettersService) {}

  @Serves(ROUTES.listDeadLetters)
  list(@Query({ schema: ROUTES.listDeadLetters.query }) query: PageQuery): Promise<Page<DeadLetter>> {
    return this.deadLetters.list(query);
  }

  @Serves(ROUTES.getDeadLetter)
  get(@Param('id') id: string): Promise<DeadLetter> {
    return this.deadLetters.get(id);
  }

  @Serves(ROUTES.replayDeadLetter)
  replay(@Param('id') id: string): Promise<void> {
    return this.deadLetters.replay(id);
  }

  @Serves(ROUTES.dropDeadLetter)
  drop(@Param('id') id: string): Promise<void> {
    return this.deadLetters.drop(id);
  }
}
