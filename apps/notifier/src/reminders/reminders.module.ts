import { Module } from '@nestjs/common';
import { DispatchModule } from '../dispatch/dispatch.module';
import { StorageModule } from '../storage/storage.module';
import { RemindersJob } from './reminders.job';

@Module({
  imports: [DispatchModule, StorageModule],
  providers: [RemindersJob],
})
export class RemindersModule {}
