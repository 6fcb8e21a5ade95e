import type { ServiceDefinition } from '@crowsnest/platform';
import { Module } from '@nestjs/common';
import { DiagnosesModule } from './diagnoses/diagnoses.module';
import { FetchingModule } from './fetching/fetching.module';
import { LogRulesModule } from './log-rules/log-rules.module';
import { TestsModule } from './tests/tests.module';
import { UploadsModule } from './uploads/uploads.module';

@Module({
  imports: [DiagnosesModule, FetchingModule, LogRulesModule, TestsModule, UploadsModule],
})
class AppModule {}

export const diagnosisService: ServiceDefinition = { name: 'diagnosis', module: AppModule };
