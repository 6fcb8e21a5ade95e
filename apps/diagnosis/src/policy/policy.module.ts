import { Module } from '@nestjs/common';
import { StorageModule } from '../storage/storage.module';
import { PolicyConsumer } from './policy.consumer';
import { PolicyService } from './policy.service';

@Module({
  imports: [StorageModule],
  controllers: [PolicyConsumer],
  providers: [PolicyService],
  exports: [PolicyService],
})
export class PolicyModule {}
