import { Module } from '@nestjs/common';
import { ContentCoreModule } from '../core/core.module';
import { ForkCommandsService } from './fork-commands.service';
import { ForkQueriesService } from './fork-queries.service';
import { ForksController } from './forks.controller';

@Module({
  imports: [ContentCoreModule],
  controllers: [ForksController],
  providers: [ForkCommandsService, ForkQueriesService],
})
export class ForksModule {}
