import { Module } from '@nestjs/common';
import { StoreModule } from '../store/store.module';
import { AccountDirectory } from './account-directory';
import { ContextService } from './context.service';
import { RepoWriter } from './repo-writer';

/** The services that every feature uses. */
@Module({
  imports: [StoreModule],
  providers: [AccountDirectory, ContextService, RepoWriter],
  exports: [AccountDirectory, ContextService, RepoWriter, StoreModule],
})
export class ContentCoreModule {}
