import { Module } from '@nestjs/common';
import { StorageModule } from '../storage/storage.module';
import { StatsRollUpJob } from './stats-roll-up.job';
import { StatsController } from './stats.controller';
import { StatsService } from './stats.service';

@Module({
  imports: [StorageModule],
  controllers: [StatsController],
  providers: [StatsRollUpJob, StatsService],
})
export class StatsModule {}
