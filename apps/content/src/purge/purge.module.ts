import { Module } from '@nestjs/common';
import { StoreModule } from '../store/store.module';
import { PurgeJob } from './purge.job';

@Module({
  imports: [StoreModule],
  providers: [PurgeJob],
  exports: [PurgeJob],
})
export class PurgeModule {}
