import { Module } from '@nestjs/common';
import { StorageModule } from '../storage/storage.module';
import { InputReader } from './input-reader';
import { LogsService } from './logs.service';

@Module({
  imports: [StorageModule],
  providers: [InputReader, LogsService],
  exports: [InputReader, LogsService],
})
export class ReadingModule {}
