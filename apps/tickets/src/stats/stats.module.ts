import { Module } from '@nestjs/common';
import { StorageModule } from '../storage/storage.module';
import { CoverageService } from './coverage.service';
import { RollUpJob } from './roll-up.job';
import { StatsController } from './stats.controller';
import { StatsService } from './stats.service';

@Module({
  imports: [StorageModule],
  controllers: [StatsController],
  providers: [CoverageService, RollUpJob, StatsService],
})
export class StatsModule {}
