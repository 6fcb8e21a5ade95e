import { Module } from '@nestjs/common';
import { CausesModule } from '../causes/causes.module';
import { StorageModule } from '../storage/storage.module';
import { BacklogService } from './backlog.service';
import { FailingWorkflowsService } from './failing-workflows.service';
import { GatesController } from './gates.controller';
import { TicketCheckService } from './ticket-check.service';

@Module({
  imports: [CausesModule, StorageModule],
  controllers: [GatesController],
  providers: [BacklogService, FailingWorkflowsService, TicketCheckService],
})
export class GatesModule {}
