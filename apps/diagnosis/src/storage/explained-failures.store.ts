import { DIAGNOSIS_LIMITS, getDiagnosisIds } from '@crowsnest/contracts';
import { DocumentStore, Dynamo } from '@crowsnest/dynamo';
import {
  DiagnosisEntities,
  diagnosisKeys,
  expiryAfter,
  explainedJobsSchema,
  type ExplainedJobs,
  type ItemKey,
} from '@crowsnest/entities';
import { Clock } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';
import { uniqBy } from 'es-toolkit';

export type Explainer = 'CAUSE' | 'INFRASTRUCTURE';

const EXPLAINERS: readonly Explainer[] = ['CAUSE', 'INFRASTRUCTURE'];

/** Marks the failures that belong to a cause, or that are classed as infrastructure. */
@Injectable()
export class ExplainedFailuresStore {
  private readonly documents: DocumentStore<ExplainedJobs>;

  constructor(
    dynamo: Dynamo,
    { table }: DiagnosisEntities,
    private readonly clock: Clock,
  ) {
    this.documents = new DocumentStore(dynamo, table, explainedJobsSchema, { now: clock.now });
  }

  /** Returns a test of whether one of these failures is explained, as far as one job goes. */
  async load(failureIds: readonly string[], job: string | undefined): Promise<(failureId: string) => boolean> {
    const stored = await this.documents.getMany(failureIds.flatMap((id) => EXPLAINERS.map((by) => toKey(id, by))));
    const covering = stored.filter(({ value }) => value.some((name) => name === null || name === (job ?? name)));
    return (failureId) => covering.some(({ key }) => key.PK === toKey(failureId, 'CAUSE').PK);
  }

  /** Takes the jobs by failure id. Without jobs, the mark is removed. Returns the ids that have, or had, a mark. */
  async save(by: Explainer, failures: ReadonlyMap<string, ExplainedJobs>): Promise<Set<string>> {
    const all = uniqBy(
      [...failures].map(([id, jobs]) => ({ id, jobs, key: toKey(id, by) })),
      ({ key }) => key.PK,
    );
    const stored = new Set((await this.documents.getMany(all.map(({ key }) => key))).map(({ key }) => key.PK));
    const marked = all.filter(({ jobs, key }) => jobs.length > 0 || stored.has(key.PK));
    const expiresAt = expiryAfter(this.clock.now().toISOString(), DIAGNOSIS_LIMITS.retentionDays);
    await this.documents.commitEach(
      marked.map(({ jobs, key }) =>
        jobs.length > 0 ? this.documents.put(key, jobs, { expiresAt }) : this.documents.delete(key),
      ),
    );
    return new Set(marked.map(({ id }) => id));
  }
}

/** A report need not name its workflow, so the part of the id that stands for that is left out. */
function toKey(failureId: string, by: Explainer): ItemKey {
  return diagnosisKeys.explanation(getDiagnosisIds(failureId).at(-1) ?? failureId, by);
}
