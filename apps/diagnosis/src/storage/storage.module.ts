import { TOPICS } from '@crowsnest/contracts';
import { DiagnosisEntities } from '@crowsnest/entities';
import { provideEntities, provideOutbox } from '@crowsnest/platform';
import { Module } from '@nestjs/common';
import { BaselinesStore } from './baselines.store';
import { CausesStore } from './causes.store';
import { DiagnosesStore } from './diagnoses.store';
import { ExplainedFailuresStore } from './explained-failures.store';
import { LogRulesStore } from './log-rules.store';
import { PassedTestsStore } from './passed-tests.store';
import { PolicyStore } from './policy.store';
import { RerunsStore } from './reruns.store';
import { SignaturesStore } from './signatures.store';
import { SuitesStore } from './suites.store';
import { TasksStore } from './tasks.store';

const STORES = [
  BaselinesStore,
  CausesStore,
  DiagnosesStore,
  ExplainedFailuresStore,
  LogRulesStore,
  PassedTestsStore,
  PolicyStore,
  RerunsStore,
  SignaturesStore,
  SuitesStore,
  TasksStore,
];

@Module({
  providers: [
    provideEntities(DiagnosisEntities),
    provideOutbox(TOPICS.diagnosisEvents, (dynamo) => new DiagnosisEntities(dynamo).table),
    ...STORES,
  ],
  exports: [DiagnosisEntities, ...STORES],
})
export class StorageModule {}
