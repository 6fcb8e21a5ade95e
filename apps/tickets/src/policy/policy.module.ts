import { Module } from '@nestjs/common';
import { ReposModule } from '../repos/repos.module';
import { StorageModule } from '../storage/storage.module';
import { PolicyPublisherJob } from './policy-publisher.job';
import { PolicySweepJob } from './policy-sweep.job';
import { PolicyController } from './policy.controller';
import { PolicyService } from './policy.service';

@Module({
  imports: [ReposModule, StorageModule],
  controllers: [PolicyController],
  providers: [PolicyService, PolicyPublisherJob, PolicySweepJob],
})
export class PolicyModule {}
