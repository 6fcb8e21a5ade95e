import { DIAGNOSIS_LIMITS } from '@crowsnest/contracts';
import { DocumentStore, Dynamo } from '@crowsnest/dynamo';
import { baselineSchema, DiagnosisEntities, diagnosisKeys, expiryAfter, type Baseline } from '@crowsnest/entities';
import { Clock } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';
import { getJobKey, type JobRef } from '../domain/job-key';

const LOGS_KEPT = 3;

/** Hashes of the lines that a job's earlier logs had. They are only a hint, so a write needs no version check. */
@Injectable()
export class BaselinesStore {
  private readonly documents: DocumentStore<Baseline>;

  constructor(
    dynamo: Dynamo,
    { table }: DiagnosisEntities,
    private readonly clock: Clock,
  ) {
    this.documents = new DocumentStore(dynamo, table, baselineSchema, { now: clock.now });
  }

  async get(job: JobRef): Promise<Baseline> {
    return (await this.documents.get(diagnosisKeys.baseline(getJobKey(job))))?.value ?? [];
  }

  async put(job: JobRef, baseline: Baseline): Promise<void> {
    const expiresAt = expiryAfter(this.clock.now().toISOString(), DIAGNOSIS_LIMITS.retentionDays);
    await this.documents.commit(
      this.documents.put(diagnosisKeys.baseline(getJobKey(job)), baseline.slice(-LOGS_KEPT), { expiresAt }),
    );
  }
}
