import { LOGGER } from '@crowsnest/platform';
import { Inject, Injectable } from '@nestjs/common';
import type { Logger } from 'pino';
import { RollUpJob } from '../storage/roll-up.job';
import { TalliesStore } from '../storage/tallies.store';

/** Keeps the daily statistics of the fleet and its teams up to date. */
@Injectable()
export class StatsRollUpJob extends RollUpJob {
  constructor(@Inject(LOGGER) logger: Logger, tallies: TalliesStore) {
    super(logger, tallies, 'the statistics');
  }
}
