import { Module } from '@nestjs/common';
import { PolicyModule } from '../policy/policy.module';
import { ReadingModule } from '../reading/reading.module';
import { StorageModule } from '../storage/storage.module';
import { TestsModule } from '../tests/tests.module';
import { UploadsController } from './uploads.controller';
import { UploadsService } from './uploads.service';

@Module({
  imports: [PolicyModule, ReadingModule, StorageModule, TestsModule],
  controllers: [UploadsController],
  providers: [UploadsService],
})
export class UploadsModule {}
