import { Module } from '@nestjs/common';
import { DatabaseModule } from '../database/database.module';
import { EventsConsumer } from './events.consumer';
import { EventsService } from './events.service';
import { ExpiryJob } from './expiry.job';
import { Indexer } from './indexer';

@Module({
  imports: [DatabaseModule],
  controllers: [EventsConsumer],
  providers: [EventsService, ExpiryJob, Indexer],
  exports: [Indexer],
})
export class IndexingModule {}
