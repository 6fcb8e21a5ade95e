import { ROUTES, type DeadLetter, type Page, type PageQuery } from '@crowsnest/contracts';
import { Serves } from '@crowsnest/platform';
import { Controller, Param, Query } from '@nestjs/common';
import { DeadLettersService } from './dead-letters.service';
import { DeadLettersStore } from './dead-letters.store';

@Controller()
export class DeadLettersController {
  constructor(
    private readonly letters: DeadLettersService,
    private readonly store: DeadLettersStore,
  ) {}

  @Serves(ROUTES.listDeadLetters)
  list(@Query({ schema: ROUTES.listDeadLetters.query }) query: PageQuery): Promise<Page<DeadLetter>> {
    return this.store.list(query, new Date());
  }

  @Serves(ROUTES.getDeadLetter)
  get(@Param('id') id: string): Promise<DeadLetter> {
    return this.letters.get(id);
  }

  @Serves(ROUTES.replayDeadLetter)
  replay(@Param('id') id: string): Promise<void> {
    return this.letters.replay(id);
  }

  @Serves(ROUTES.dropDeadLetter)
  drop(@Param('id') id: string): Promise<void> {
    return this.letters.drop(id);
  }
}
