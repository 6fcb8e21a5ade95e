import { Module } from '@nestjs/common';
import { StorageModule } from '../storage/storage.module';
import { TransportsModule } from '../transports/transports.module';
import { DispatchJob } from './dispatch.job';

@Module({
  imports: [StorageModule, TransportsModule],
  providers: [DispatchJob],
  exports: [DispatchJob],
})
export class DispatchModule {}
