import { Module } from '@nestjs/common';
import { StorageModule } from '../storage/storage.module';
import { FindingsConsumer } from './findings.consumer';
import { FlakesService } from './flakes.service';
import { ReportsService } from './reports.service';
import { TestsController } from './tests.controller';
import { TestsService } from './tests.service';

@Module({
  imports: [StorageModule],
  controllers: [FindingsConsumer, TestsController],
  providers: [FlakesService, ReportsService, TestsService],
  exports: [ReportsService, TestsService],
})
export class TestsModule {}
