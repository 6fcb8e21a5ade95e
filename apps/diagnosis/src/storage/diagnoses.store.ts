import {
  DIAGNOSIS_LIMITS,
  DIAGNOSIS_UPDATED,
  getFailureId,
  LIMITS,
  numberedEvent,
  toFingerprint,
  type Diagnosis,
} from '@crowsnest/contracts';
import { DocumentStore, Dynamo, Outbox, type StoredDocument } from '@crowsnest/dynamo';
import {
  DiagnosisEntities,
  diagnosisKeys,
  expiryAfter,
  storedDiagnosisSchema,
  type RunRef,
  type StoredDiagnosis,
} from '@crowsnest/entities';
import { Clock } from '@crowsnest/platform';
import { inBatches, retryOnConflict, VERSION_CONFLICT } from '@crowsnest/utils';
import { Injectable } from '@nestjs/common';
import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import type { Findings } from '../domain/evidence';
import {
  presentDiagnosis,
  summarizeDiagnosis,
  summarizeJobs,
  toSearchableDiagnosis,
} from '../domain/present-diagnosis';

/** `position` can be passed as `after`. */
interface ListedDiagnosis {
  readonly diagnosis: Diagnosis;
  readonly version: number;
  readonly position: string;
}

@Injectable()
export class DiagnosesStore {
  private readonly documents: DocumentStore<StoredDiagnosis>;
  private readonly listings: DocumentStore<string>;

  constructor(
    dynamo: Dynamo,
    { table }: DiagnosisEntities,
    private readonly clock: Clock,
    private readonly outbox: Outbox,
  ) {
    this.documents = new DocumentStore(dynamo, table, storedDiagnosisSchema, { includeExpired: true });
    this.listings = new DocumentStore(dynamo, table, z.string(), { now: clock.now });
  }

  async find(id: string): Promise<StoredDiagnosis | undefined> {
    return (await this.documents.get(diagnosisKeys.diagnosis(id)))?.value;
  }

  /** Newest first. */
  async list(repo: string | undefined, limit: number, after?: string): Promise<ListedDiagnosis[]> {
    const partition = diagnosisKeys.listing(repo && toFingerprint(repo));
    return this.load(await this.listings.list(partition, { isDescending: true, after }, limit));
  }

  /** Yields all of them, oldest first. */
  async *scan(after?: string): AsyncGenerator<ListedDiagnosis> {
    const listed = this.listings.query(diagnosisKeys.listing(), { after, pageSize: LIMITS.pageItems });
    for await (const batch of inBatches(listed, LIMITS.pageItems)) yield* await this.load(batch);
  }

  /** Saves a change together with its event. `change` is called again after a version conflict. */
  update(run: RunRef, change: (findings: Findings) => Findings): Promise<void> {
    const id = getFailureId(run);
    const key = diagnosisKeys.diagnosis(id);
    return retryOnConflict(async () => {
      const { value: before, version = 0 } = (await this.documents.get(key)) ?? {};
      const findings = { jobs: before?.jobs ?? [], note: before?.note };
      const { jobs, note } = change(findings);
      if (isSameJson({ jobs, note }, findings)) return undefined;

      const now = this.clock.now().toISOString();
      const { repo, repoId = before?.repoId, source, workflowName = before?.workflowName, runId, runAttempt } = run;
      const createdAt = before?.createdAt ?? now;
      const after = { repo, repoId, source, workflowName, runId, runAttempt, createdAt, updatedAt: now, jobs, note };
      const expiresAt = expiryAfter(createdAt, DIAGNOSIS_LIMITS.retentionDays);
      const listings = before ? [] : [diagnosisKeys.listing(), diagnosisKeys.listing(toFingerprint(repo))];
      const writes = [
        this.documents.put(key, after, { expectedVersion: version, expiresAt }),
        ...listings.map((PK) => this.listings.put({ PK, SK: `${createdAt}#${id}` }, id, { expiresAt })),
      ];
      const diagnosis = presentDiagnosis(id, after);
      const event = numberedEvent('diagnosis', version + 1, {
        type: DIAGNOSIS_UPDATED,
        time: now,
        subject: id,
        data: {
          repo,
          repoId,
          diagnosis: summarizeDiagnosis(diagnosis),
          jobs: summarizeJobs(diagnosis),
          searchable: toSearchableDiagnosis(diagnosis),
        },
      });
      return (await this.outbox.commit(this.outbox.prepare(writes, [event]))) ? undefined : VERSION_CONFLICT;
    });
  }

  private async load(listed: readonly StoredDocument<string>[]): Promise<ListedDiagnosis[]> {
    const stored = await this.documents.getMany(listed.map(({ value: id }) => diagnosisKeys.diagnosis(id)));
    return listed.flatMap(({ key, value: id }) => {
      const found = stored.find((document) => document.key.PK === diagnosisKeys.diagnosis(id).PK);
      return found ? { diagnosis: presentDiagnosis(id, found.value), version: found.version, position: key.SK } : [];
    });
  }
}

/** Storing a value drops its undefined fields, and may reorder the others. */
function isSameJson(a: object, b: object): boolean {
  return isDeepStrictEqual(JSON.parse(JSON.stringify(a)), JSON.parse(JSON.stringify(b)));
}
