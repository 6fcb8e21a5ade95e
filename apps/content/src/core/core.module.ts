import { Module } from '@nestjs/common';
import { StoreModule } from '../store/store.module';
import { AccountDirectory } from './account-directory';
import { ContextService } from './context.service';
import { RepoUpdater } from './repo-updater';

/** The services that every feature uses. */
@Module({
  imports: [StoreModule],
  providers: [AccountDirectory, ContextService, RepoUpdater],
  exports: [AccountDirectory, ContextService, RepoUpdater, StoreModule],
})
export class ContentCoreModule {}
