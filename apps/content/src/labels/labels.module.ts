import { Module } from '@nestjs/common';
import { ContentCoreModule } from '../core/core.module';
import { LabelCommandsService } from './label-commands.service';
import { LabelQueriesService } from './label-queries.service';
import { LabelsController } from './labels.controller';

@Module({
  imports: [ContentCoreModule],
  controllers: [LabelsController],
  providers: [LabelCommandsService, LabelQueriesService],
})
export class LabelsModule {}
