import { Module } from '@nestjs/common';
import { StorageModule } from '../storage/storage.module';
import { CausesController } from './causes.controller';
import { CausesService } from './causes.service';
import { GroupingService } from './grouping.service';
import { TicketsConsumer } from './tickets.consumer';

@Module({
  imports: [StorageModule],
  controllers: [CausesController, TicketsConsumer],
  providers: [CausesService, GroupingService],
  exports: [CausesService],
})
export class CausesModule {}
