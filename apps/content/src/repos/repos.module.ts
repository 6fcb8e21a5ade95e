import { Module } from '@nestjs/common';
import { ContentCoreModule } from '../core/core.module';
import { PurgeModule } from '../purge/purge.module';
import { RepoCommandsService } from './repo-commands.service';
import { RepoQueriesService } from './repo-queries.service';
import { ReposController } from './repos.controller';

@Module({
  imports: [ContentCoreModule, PurgeModule],
  controllers: [ReposController],
  providers: [RepoCommandsService, RepoQueriesService],
  exports: [RepoQueriesService],
})
export class ReposModule {}
