import { Module } from '@nestjs/common';
import { ReposModule } from '../repos/repos.module';
import { StorageModule } from '../storage/storage.module';
import { TimersModule } from '../timers/timers.module';
import { RunEventsService } from './run-events.service';
import { RunsConsumer } from './runs.consumer';
import { RunsService } from './runs.service';
import { SnapshotCache } from './snapshot.cache';

@Module({
  imports: [ReposModule, StorageModule, TimersModule],
  controllers: [RunsConsumer],
  providers: [RunEventsService, RunsService, SnapshotCache],
})
export class RunsModule {}
