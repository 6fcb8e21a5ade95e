import { Module } from '@nestjs/common';
import { StorageModule } from '../storage/storage.module';
import { ReportsService } from './reports.service';
import { TestsController } from './tests.controller';
import { TestsService } from './tests.service';

@Module({
  imports: [StorageModule],
  controllers: [TestsController],
  providers: [ReportsService, TestsService],
  exports: [ReportsService, TestsService],
})
export class TestsModule {}
