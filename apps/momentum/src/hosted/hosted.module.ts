import { Module } from '@nestjs/common';
import { ActivityModule } from '../activity/activity.module';
import { CommonModule } from '../common/common.module';
import { DatabaseModule } from '../database/database.module';
import { HostedConsumer } from './hosted.consumer';
import { HostedService } from './hosted.service';

@Module({
  imports: [ActivityModule, CommonModule, DatabaseModule],
  controllers: [HostedConsumer],
  providers: [HostedService],
})
export class HostedModule {}
