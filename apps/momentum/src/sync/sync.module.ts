import { Module } from '@nestjs/common';
import { ActivityModule } from '../activity/activity.module';
import { BackfillModule } from '../backfill/backfill.module';
import { CommonModule } from '../common/common.module';
import { DatabaseModule } from '../database/database.module';
import { GithubModule } from '../github/github.module';
import { SyncJob } from './sync.job';

@Module({
  imports: [ActivityModule, BackfillModule, CommonModule, DatabaseModule, GithubModule],
  providers: [SyncJob],
  exports: [SyncJob],
})
export class SyncModule {}
