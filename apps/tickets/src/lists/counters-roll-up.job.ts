import { LOGGER } from '@crowsnest/platform';
import { Inject, Injectable } from '@nestjs/common';
import type { Logger } from 'pino';
import { CountersStore } from '../storage/counters.store';
import { RollUpJob } from '../storage/roll-up.job';

@Injectable()
export class CountersRollUpJob extends RollUpJob {
  constructor(@Inject(LOGGER) logger: Logger, counters: CountersStore) {
    super(logger, counters, 'the counts of tickets');
  }
}
