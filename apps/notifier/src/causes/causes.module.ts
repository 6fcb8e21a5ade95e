import { Module } from '@nestjs/common';
import { DispatchModule } from '../dispatch/dispatch.module';
import { StorageModule } from '../storage/storage.module';
import { CausesJob } from './causes.job';
import { CausesService } from './causes.service';

@Module({
  imports: [DispatchModule, StorageModule],
  providers: [CausesJob, CausesService],
  exports: [CausesService],
})
export class CausesModule {}
