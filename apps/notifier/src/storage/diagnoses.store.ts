import { logSourcesSchema, type LogSources } from '@crowsnest/contracts';
import { DocumentStore, Dynamo } from '@crowsnest/dynamo';
import {
  copiedDiagnosisSchema,
  expiryAfter,
  NotifierEntities,
  notifierKeys,
  type CopiedDiagnosis,
} from '@crowsnest/entities';
import { Clock } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';
import { uniq } from 'es-toolkit';

/** As long as a delivery can stay in its queue. */
const RETENTION_DAYS = 5;

/** Copies of recent diagnoses, for the messages that have yet to be sent. */
@Injectable()
export class DiagnosesStore {
  private readonly diagnoses: DocumentStore<CopiedDiagnosis>;
  private readonly sources: DocumentStore<LogSources>;

  constructor(
    dynamo: Dynamo,
    private readonly clock: Clock,
    { table }: NotifierEntities,
  ) {
    this.diagnoses = new DocumentStore(dynamo, table, copiedDiagnosisSchema, { now: clock.now });
    this.sources = new DocumentStore(dynamo, table, logSourcesSchema);
  }

  async getMany(ids: readonly string[]): Promise<Map<string, CopiedDiagnosis>> {
    const stored = await this.diagnoses.getMany(uniq(ids).map(notifierKeys.diagnosis));
    return new Map(stored.map(({ value }) => [value.diagnosis.id, value]));
  }

  putMany(copies: readonly CopiedDiagnosis[]): Promise<void> {
    const expiresAt = expiryAfter(this.clock.now().toISOString(), RETENTION_DAYS);
    return this.diagnoses.commitEach(
      copies.map((copy) =>
        this.diagnoses.putIfNewer(notifierKeys.diagnosis(copy.diagnosis.id), copy, copy.sequence, expiresAt),
      ),
    );
  }

  async getLogSources(): Promise<LogSources | undefined> {
    return (await this.sources.get(notifierKeys.logSources))?.value;
  }

  async putLogSources(sources: LogSources): Promise<void> {
    await this.sources.commit(this.sources.put(notifierKeys.logSources, sources));
  }
}
