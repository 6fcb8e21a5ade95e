import { Module } from '@nestjs/common';
import { CommonModule } from '../common/common.module';
import { DatabaseModule } from '../database/database.module';
import { SourcesModule } from '../sources/sources.module';
import { TrackingModule } from '../tracking/tracking.module';
import { RadarReposService } from './radar-repos.service';
import { RadarsController } from './radars.controller';
import { RadarsService } from './radars.service';

@Module({
  imports: [CommonModule, DatabaseModule, SourcesModule, TrackingModule],
  controllers: [RadarsController],
  providers: [RadarsService, RadarReposService],
})
export class RadarsModule {}
