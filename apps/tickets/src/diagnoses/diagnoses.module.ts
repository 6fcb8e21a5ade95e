import { Module } from '@nestjs/common';
import { CausesModule } from '../causes/causes.module';
import { ReposModule } from '../repos/repos.module';
import { DiagnosesConsumer } from './diagnoses.consumer';
import { DiagnosesService } from './diagnoses.service';

@Module({
  imports: [CausesModule, ReposModule],
  controllers: [DiagnosesConsumer],
  providers: [DiagnosesService],
})
export class DiagnosesModule {}
