import type { StoredSuite } from '@crowsnest/entities';
import type { TestReport } from '@crowsnest/extractor';
import { retryOnConflict, VERSION_CONFLICT } from '@crowsnest/utils';
import { Injectable } from '@nestjs/common';
import { memoize } from 'es-toolkit';
import { getJobKey, toJobRef } from '../domain/job-key';
import {
  applyReport,
  getReportId,
  getRevision,
  isSameRevision,
  type EarlierPasses,
  type ReportedRun,
} from '../domain/test-suite';
import { PassedTestsStore } from '../storage/passed-tests.store';
import { SuitesStore } from '../storage/suites.store';
import { FlakesService } from './flakes.service';

/** Records each test report once in the history of its job's tests. */
@Injectable()
export class ReportsService {
  constructor(
    private readonly suites: SuitesStore,
    private readonly passedTests: PassedTestsStore,
    private readonly flakes: FlakesService,
  ) {}

  async record(run: ReportedRun, jobName: string | undefined, report: TestReport): Promise<void> {
    const job = toJobRef(run, jobName);
    const jobKey = getJobKey(job);
    await retryOnConflict(async () => {
      const before = await this.suites.find(jobKey);
      const suite = before?.value ?? { ...job, seenReports: [], runs: [], tests: [] };
      if (suite.seenReports.includes(getReportId(run, report))) return undefined;

      const passedSet = await this.passedTests.save(
        jobKey,
        report.passed,
        suite.runs.flatMap(({ passedSets }) => passedSets),
      );
      const earlierPasses = report.failures.length > 0 ? await this.loadEarlierPasses(jobKey, suite, run) : new Map();
      const after = applyReport(suite, run, report, passedSet, earlierPasses);
      return (await this.suites.save(jobKey, before, after)) ? undefined : VERSION_CONFLICT;
    });
    if (report.failures.length > 0) await this.flakes.reviewJob(jobKey);
  }

  private async loadEarlierPasses(
    jobKey: string,
    { runs }: StoredSuite,
    reported: ReportedRun,
  ): Promise<EarlierPasses> {
    const getParts = memoize(this.passedTests.getParts.bind(this.passedTests, jobKey), {
      getCacheKey: ({ digest }) => digest,
    });
    const passes = new Map<string, Uint8Array[]>();
    for (const run of runs.filter((known) => isSameRevision(getRevision(known), getRevision(reported)))) {
      passes.set(run.key, (await Promise.all(run.passedSets.map((set) => getParts(set)))).flat());
    }
    return passes;
  }
}
