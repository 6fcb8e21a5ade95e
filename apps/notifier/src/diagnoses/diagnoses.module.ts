import { Module } from '@nestjs/common';
import { CausesModule } from '../causes/causes.module';
import { DispatchModule } from '../dispatch/dispatch.module';
import { StorageModule } from '../storage/storage.module';
import { DiagnosesConsumer } from './diagnoses.consumer';
import { DiagnosesService } from './diagnoses.service';

@Module({
  imports: [CausesModule, DispatchModule, StorageModule],
  controllers: [DiagnosesConsumer],
  providers: [DiagnosesService],
})
export class DiagnosesModule {}
