import { Module } from '@nestjs/common';
import { ContentCoreModule } from '../core/core.module';
import { ReactionCommandsService } from './reaction-commands.service';
import { ReactionQueriesService } from './reaction-queries.service';
import { ReactionsController } from './reactions.controller';

@Module({
  imports: [ContentCoreModule],
  controllers: [ReactionsController],
  providers: [ReactionCommandsService, ReactionQueriesService],
})
export class ReactionsModule {}
