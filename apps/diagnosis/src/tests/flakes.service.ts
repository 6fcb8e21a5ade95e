import { CAUSE_UPDATED, DIAGNOSIS_UPDATED, type DiagnosisEvent, type DiagnosisUpdated } from '@crowsnest/contracts';
import type { ExplainedJobs } from '@crowsnest/entities';
import { retryOnConflict, VERSION_CONFLICT } from '@crowsnest/utils';
import { Injectable } from '@nestjs/common';
import pMap from 'p-map';
import { markExplainedRuns } from '../domain/test-suite';
import { ExplainedFailuresStore } from '../storage/explained-failures.store';
import { SuitesStore } from '../storage/suites.store';

const CONCURRENT_REPOS = 8;

/**
 * A failure that belongs to a cause, or that is classed as infrastructure, makes no test flaky. A report and that
 * finding may come in either order. Each is stored before the other is looked for, so one of them always sees both.
 */
@Injectable()
export class FlakesService {
  constructor(
    private readonly suites: SuitesStore,
    private readonly explained: ExplainedFailuresStore,
  ) {}

  async handle(events: readonly DiagnosisEvent[]): Promise<void> {
    const diagnoses = events.filter((event) => event.type === DIAGNOSIS_UPDATED).map(({ data }) => data);
    const members = events.flatMap((event) => (event.type === CAUSE_UPDATED ? event.data.repos : []));
    const [byInfrastructure, byCause] = await Promise.all([
      this.explained.save(
        'INFRASTRUCTURE',
        new Map(diagnoses.map((data) => [data.diagnosis.id, getInfrastructureJobs(data)])),
      ),
      this.explained.save(
        'CAUSE',
        new Map(
          members.flatMap(({ failureIds, status }) => failureIds.map((id) => [id, status === 'removed' ? [] : [null]])),
        ),
      ),
    ]);
    const affected = [
      ...diagnoses.filter(({ diagnosis }) => byInfrastructure.has(diagnosis.id)),
      ...members.filter(({ failureIds }) => failureIds.some((id) => byCause.has(id))),
    ];
    await pMap(new Set(affected.map(({ repo }) => repo)), (repo) => this.reviewRepo(repo), {
      concurrency: CONCURRENT_REPOS,
    });
  }

  reviewJob(jobKey: string): Promise<void> {
    return retryOnConflict(async () => {
      const before = await this.suites.find(jobKey);
      if (!before) return undefined;
      const { runs, job } = before.value;
      const isExplained = await this.explained.load(
        runs.flatMap(({ failureId }) => failureId ?? []),
        job,
      );
      const after = markExplainedRuns(before.value, isExplained);
      return after === before.value || (await this.suites.save(jobKey, before, after)) ? undefined : VERSION_CONFLICT;
    });
  }

  private async reviewRepo(repo: string): Promise<void> {
    for await (const { value } of this.suites.scanJobs(repo)) await this.reviewJob(value.jobKey);
  }
}

function getInfrastructureJobs({ diagnosis, jobs }: DiagnosisUpdated['data']): ExplainedJobs {
  if (diagnosis.category === 'infrastructure') return [null];
  return jobs.filter(({ category }) => category === 'infrastructure').map(({ job }) => job);
}
