import { Module } from '@nestjs/common';
import { CommonModule } from '../common/common.module';
import { DatabaseModule } from '../database/database.module';
import { GithubModule } from '../github/github.module';
import { SyncModule } from '../sync/sync.module';
import { RepoLookupService } from './repo-lookup.service';
import { TrackingService } from './tracking.service';

@Module({
  imports: [CommonModule, DatabaseModule, GithubModule, SyncModule],
  providers: [RepoLookupService, TrackingService],
  exports: [RepoLookupService, TrackingService],
})
export class TrackingModule {}
