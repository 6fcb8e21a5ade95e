import { Module } from '@nestjs/common';
import { CausesModule } from '../causes/causes.module';
import { HostsModule } from '../hosts/hosts.module';
import { PolicyModule } from '../policy/policy.module';
import { StorageModule } from '../storage/storage.module';
import { RerunJob } from './rerun.job';
import { RerunsController } from './reruns.controller';
import { RerunsService } from './reruns.service';

@Module({
  imports: [CausesModule, HostsModule, PolicyModule, StorageModule],
  controllers: [RerunsController],
  providers: [RerunJob, RerunsService],
})
export class RerunsModule {}
