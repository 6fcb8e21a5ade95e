import { Module } from '@nestjs/common';
import { ContentCoreModule } from '../core/core.module';
import { MilestoneCommandsService } from './milestone-commands.service';
import { MilestoneQueriesService } from './milestone-queries.service';
import { MilestonesController } from './milestones.controller';

@Module({
  imports: [ContentCoreModule],
  controllers: [MilestonesController],
  providers: [MilestoneCommandsService, MilestoneQueriesService],
})
export class MilestonesModule {}
