import { Module } from '@nestjs/common';
import { ActivityModule } from '../activity/activity.module';
import { CommonModule } from '../common/common.module';
import { DatabaseModule } from '../database/database.module';
import { GithubModule } from '../github/github.module';
import { SyncModule } from '../sync/sync.module';
import { SourcesJob } from './sources.job';

@Module({
  imports: [ActivityModule, CommonModule, DatabaseModule, GithubModule, SyncModule],
  providers: [SourcesJob],
  exports: [SourcesJob],
})
export class SourcesModule {}
