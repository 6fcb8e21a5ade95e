import { Module } from '@nestjs/common';
import { ContentCoreModule } from '../core/core.module';
import { CollaboratorCommandsService } from './collaborator-commands.service';
import { CollaboratorQueriesService } from './collaborator-queries.service';
import { CollaboratorsController } from './collaborators.controller';

@Module({
  imports: [ContentCoreModule],
  controllers: [CollaboratorsController],
  providers: [CollaboratorCommandsService, CollaboratorQueriesService],
})
export class CollaboratorsModule {}
