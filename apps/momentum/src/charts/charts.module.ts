import { Module } from '@nestjs/common';
import { DatabaseModule } from '../database/database.module';
import { TrackingModule } from '../tracking/tracking.module';
import { ChartsController } from './charts.controller';
import { ChartsService } from './charts.service';

@Module({
  imports: [DatabaseModule, TrackingModule],
  controllers: [ChartsController],
  providers: [ChartsService],
})
export class ChartsModule {}
