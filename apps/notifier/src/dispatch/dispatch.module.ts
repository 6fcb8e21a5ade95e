import { Module } from '@nestjs/common';
import { StorageModule } from '../storage/storage.module';
import { TransportsModule } from '../transports/transports.module';
import { DispatchJob } from './dispatch.job';
import { IdleScheduler } from './idle-scheduler';

@Module({
  imports: [StorageModule, TransportsModule],
  providers: [DispatchJob, IdleScheduler],
  exports: [DispatchJob, IdleScheduler],
})
export class DispatchModule {}
