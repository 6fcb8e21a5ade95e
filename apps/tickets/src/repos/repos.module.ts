import { Module } from '@nestjs/common';
import { StorageModule } from '../storage/storage.module';
import { RepoUpdater } from './repo-updater';
import { ReposService } from './repos.service';

@Module({
  imports: [StorageModule],
  providers: [RepoUpdater, ReposService],
  exports: [RepoUpdater, ReposService],
})
export class ReposModule {}
