import { Module } from '@nestjs/common';
import { ContentCoreModule } from '../core/core.module';
import { StarCommandsService } from './star-commands.service';
import { StarQueriesService } from './star-queries.service';
import { StarsController } from './stars.controller';

@Module({
  imports: [ContentCoreModule],
  controllers: [StarsController],
  providers: [StarCommandsService, StarQueriesService],
})
export class StarsModule {}
