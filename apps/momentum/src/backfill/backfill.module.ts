import { Module } from '@nestjs/common';
import { ActivityModule } from '../activity/activity.module';
import { DatabaseModule } from '../database/database.module';
import { GithubModule } from '../github/github.module';
import { BackfillJob } from './backfill.job';

@Module({
  imports: [ActivityModule, DatabaseModule, GithubModule],
  providers: [BackfillJob],
  exports: [BackfillJob],
})
export class BackfillModule {}
