import { Module } from '@nestjs/common';
import { HostsModule } from '../hosts/hosts.module';
import { PolicyModule } from '../policy/policy.module';
import { ReadingModule } from '../reading/reading.module';
import { StorageModule } from '../storage/storage.module';
import { TestsModule } from '../tests/tests.module';
import { AvailabilityJob } from './availability.job';
import { FetchJob } from './fetch.job';
import { LogFetcher } from './log-fetcher';
import { ReportFetcher } from './report-fetcher';
import { RunsConsumer } from './runs.consumer';
import { RunsService } from './runs.service';

@Module({
  imports: [HostsModule, PolicyModule, ReadingModule, StorageModule, TestsModule],
  controllers: [RunsConsumer],
  providers: [AvailabilityJob, FetchJob, LogFetcher, ReportFetcher, RunsService],
})
export class FetchingModule {}
