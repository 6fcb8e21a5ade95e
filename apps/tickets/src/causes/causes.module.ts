import { Module } from '@nestjs/common';
import { ReposModule } from '../repos/repos.module';
import { StorageModule } from '../storage/storage.module';
import { CausesService } from './causes.service';

@Module({
  imports: [ReposModule, StorageModule],
  providers: [CausesService],
  exports: [CausesService],
})
export class CausesModule {}
