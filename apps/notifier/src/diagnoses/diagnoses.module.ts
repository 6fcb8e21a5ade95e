import { Module } from '@nestjs/common';
import { DispatchModule } from '../dispatch/dispatch.module';
import { StorageModule } from '../storage/storage.module';
import { DiagnosesConsumer } from './diagnoses.consumer';
import { DiagnosesService } from './diagnoses.service';

@Module({
  imports: [DispatchModule, StorageModule],
  controllers: [DiagnosesConsumer],
  providers: [DiagnosesService],
})
export class DiagnosesModule {}
