import { Module } from '@nestjs/common';
import { ReposModule } from '../repos/repos.module';
import { StorageModule } from '../storage/storage.module';
import { WorkflowsController } from './workflows.controller';
import { WorkflowsService } from './workflows.service';

@Module({
  imports: [ReposModule, StorageModule],
  controllers: [WorkflowsController],
  providers: [WorkflowsService],
})
export class WorkflowsModule {}
