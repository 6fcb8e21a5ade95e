import { SOURCES } from '@crowsnest/contracts';
import { ReportError, type JobReport } from '@crowsnest/extractor';
import { LOGGER } from '@crowsnest/platform';
import { Inject, Injectable } from '@nestjs/common';
import type { Logger } from 'pino';
import { addEvidence, isSameJob, toReportEvidence } from '../domain/evidence';
import type { LogSettings } from '../domain/log-settings';
import { HostError, type CiHost, type HostRun, type ReportFile } from '../hosts/ci-host';
import { InputReader } from '../reading/input-reader';
import { DiagnosesStore } from '../storage/diagnoses.store';
import { ReportsService } from '../tests/reports.service';
import { TestsService } from '../tests/tests.service';

/** Reads a run's test reports from GitLab's API or from GitHub's artifacts. */
@Injectable()
export class ReportFetcher {
  constructor(
    @Inject(LOGGER) private readonly logger: Logger,
    private readonly reader: InputReader,
    private readonly reports: ReportsService,
    private readonly tests: TestsService,
    private readonly diagnoses: DiagnosesStore,
  ) {}

  /** Returns what went wrong at the host. */
  async fetch(run: HostRun, host: CiHost, { testArtifacts }: LogSettings, signal: AbortSignal): Promise<HostError[]> {
    // GitLab does not mark flaky tests, so a passing pipeline can only show that a failing test passes again.
    const isGitlabPass = run.source === SOURCES.gitlabCi && run.status === 'success';
    if (isGitlabPass && !(await this.tests.hasFailingTests(run.repo))) return [];

    const errors: HostError[] = [];
    const skip = async (error: unknown, artifact?: string): Promise<never[]> => {
      if (!(error instanceof HostError || error instanceof ReportError)) throw error;
      signal.throwIfAborted();
      if (error instanceof HostError) errors.push(error);
      await this.noteFailure(run, error.message, artifact);
      return [];
    };
    for (const file of await host.listReports(run, testArtifacts).catch((error: unknown) => skip(error))) {
      for (const report of await this.read(file).catch((error: unknown) => skip(error, file.artifact)))
        await this.record(run, report);
    }
    return errors;
  }

  private async read(file: ReportFile): Promise<JobReport[]> {
    if (file.artifact === undefined) return this.reader.read({ kind: 'gitlabReport' }, await file.open());
    return [{ job: file.artifact, report: await this.reader.read({ kind: 'report' }, await file.open()) }];
  }

  private async record(run: HostRun, { job, report }: JobReport): Promise<void> {
    await this.reports.record({ ...run, at: run.finishedAt ?? run.acceptedAt }, job, report);
    // A GitLab job that is allowed to fail has a report too, but is not why the pipeline failed.
    const failedJob =
      run.source === SOURCES.gitlabCi ? run.failedJobs.find(({ name }) => isSameJob(name, job))?.name : job;
    if (run.status === 'success' || report.counts.failed === 0 || failedJob === undefined) return;
    await this.diagnoses.update(run, (findings) =>
      addEvidence(findings, { name: failedJob, ...toReportEvidence(report) }),
    );
  }

  /** An artifact that the policy names but that cannot be read is shown with the run's jobs. */
  private async noteFailure(run: HostRun, note: string, artifact: string | undefined): Promise<void> {
    this.logger.debug({ repo: run.repo, artifact, cause: note }, 'A test report could not be read');
    if (run.status === 'success' || artifact === undefined) return;
    await this.diagnoses.update(run, (findings) => addEvidence(findings, { name: artifact, note }));
  }
}
