import { Module } from '@nestjs/common';
import { CommonModule } from '../common/common.module';
import { DatabaseModule } from '../database/database.module';
import { GithubModule } from '../github/github.module';
import { SyncModule } from '../sync/sync.module';
import { RadarReposService } from './radar-repos.service';
import { RadarsController } from './radars.controller';
import { RadarsService } from './radars.service';
import { RepoLookupService } from './repo-lookup.service';

@Module({
  imports: [CommonModule, DatabaseModule, GithubModule, SyncModule],
  controllers: [RadarsController],
  providers: [RadarsService, RadarReposService, RepoLookupService],
})
export class RadarsModule {}
