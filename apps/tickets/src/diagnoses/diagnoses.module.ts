import { Module } from '@nestjs/common';
import { ReposModule } from '../repos/repos.module';
import { DiagnosesConsumer } from './diagnoses.consumer';
import { DiagnosesService } from './diagnoses.service';

@Module({
  imports: [ReposModule],
  controllers: [DiagnosesConsumer],
  providers: [DiagnosesService],
})
export class DiagnosesModule {}
