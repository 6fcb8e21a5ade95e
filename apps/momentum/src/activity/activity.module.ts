import { Module } from '@nestjs/common';
import { DatabaseModule } from '../database/database.module';
import { ActivityController } from './activity.controller';
import { ActivityService } from './activity.service';
import { OutboxRelayJob } from './outbox-relay.job';

@Module({
  imports: [DatabaseModule],
  controllers: [ActivityController],
  providers: [ActivityService, OutboxRelayJob],
  exports: [OutboxRelayJob],
})
export class ActivityModule {}
