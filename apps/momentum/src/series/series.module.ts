import { Module } from '@nestjs/common';
import { DatabaseModule } from '../database/database.module';
import { SeriesController } from './series.controller';
import { SeriesService } from './series.service';

@Module({
  imports: [DatabaseModule],
  controllers: [SeriesController],
  providers: [SeriesService],
})
export class SeriesModule {}
