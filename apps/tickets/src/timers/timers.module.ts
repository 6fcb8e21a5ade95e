import { Module } from '@nestjs/common';
import { ReposModule } from '../repos/repos.module';
import { StorageModule } from '../storage/storage.module';
import { TimersJob } from './timers.job';

@Module({
  imports: [ReposModule, StorageModule],
  providers: [TimersJob],
  exports: [TimersJob],
})
export class TimersModule {}
