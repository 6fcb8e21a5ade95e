import {
  ApiError,
  getFailureId,
  isRepoAllowed,
  validationError,
  type Caller,
  type LogUploadQuery,
  type ReportUploadQuery,
  type UploadReceipt,
} from '@crowsnest/contracts';
import type { RunRef } from '@crowsnest/entities';
import { ReportError } from '@crowsnest/extractor';
import { Clock, Metrics } from '@crowsnest/platform';
import { Injectable } from '@nestjs/common';
import { addEvidence, toLogEvidence, toReportEvidence } from '../domain/evidence';
import { READING_IS_OFF } from '../domain/log-settings';
import { PolicyService } from '../policy/policy.service';
import { InputReader } from '../reading/input-reader';
import { LogsService } from '../reading/logs.service';
import { DiagnosesStore } from '../storage/diagnoses.store';
import { ReportsService } from '../tests/reports.service';

/** Each one that waits holds a connection, and the start of its body. */
const MAX_WAITING_UPLOADS = 200;

/** Each upload is read and stored before it is answered, and is safe to repeat. */
@Injectable()
export class UploadsService {
  private readonly uploads: ReturnType<Metrics['counter']>;

  constructor(
    private readonly clock: Clock,
    private readonly policy: PolicyService,
    private readonly reader: InputReader,
    private readonly logs: LogsService,
    private readonly reports: ReportsService,
    private readonly diagnoses: DiagnosesStore,
    metrics: Metrics,
  ) {
    this.uploads = metrics.counter(
      'crowsnest_diagnosis_uploads_total',
      'Logs and test reports that were uploaded and read',
      ['kind'],
    );
  }

  async addLog(
    { job, status, ...named }: LogUploadQuery,
    body: AsyncIterable<Buffer>,
    caller: Caller,
  ): Promise<UploadReceipt> {
    const run = getRun(named, caller);
    const failureId = getFailureId(run);
    const skipped = await this.findReasonToSkip(run, caller);
    if (skipped) return { failureId, headline: null, warnings: [skipped] };

    const log = await this.logs.explain(run, job, status, body);
    this.uploads.inc({ kind: 'log' });
    if (status === 'success') return { failureId, headline: null, warnings: [] };
    const evidence = toLogEvidence(log);
    await this.diagnoses.update(run, (findings) => addEvidence(findings, { name: job ?? null, ...evidence }));
    return { failureId, headline: log.headline, warnings: evidence.note ? [evidence.note] : log.warnings };
  }

  async addReport(
    { job, commit: namedCommit, ...named }: ReportUploadQuery,
    body: AsyncIterable<Buffer>,
    caller: Caller,
  ): Promise<UploadReceipt> {
    const run = getRun(named, caller);
    const commit = caller.job?.run.commit ?? namedCommit;
    const failureId = getFailureId(run);
    const skipped = await this.findReasonToSkip(run, caller);
    if (skipped) return { failureId, headline: null, warnings: [skipped] };

    const report = await this.reader.read({ kind: 'report' }, body).catch((error: unknown) => {
      throw error instanceof ReportError
        ? new ApiError(error.isTooLarge ? 'too-large' : 'bad-input', error.message)
        : error;
    });
    this.uploads.inc({ kind: 'report' });
    await this.reports.record({ ...run, commit, at: this.clock.now().toISOString() }, job, report);
    const evidence = toReportEvidence(report);
    if (report.counts.failed > 0) {
      await this.diagnoses.update(run, (findings) => addEvidence(findings, { name: job ?? null, ...evidence }));
    }
    return {
      failureId,
      headline: evidence.report?.headline ?? null,
      tests: report.counts,
      warnings: [...report.warnings],
    };
  }

  private async findReasonToSkip({ repo }: RunRef, caller: Caller): Promise<string | undefined> {
    if (caller.job?.ignored) return caller.job.ignored;
    if (this.reader.waitingCount >= MAX_WAITING_UPLOADS)
      throw new ApiError('overloaded', 'Too many logs and test reports are waiting to be read. Send this again later.');
    return (await this.policy.getSettings(repo)).readLogs ? undefined : READING_IS_OFF;
  }
}

/** Throws if the caller may not upload for the repository. A job's own token decides the run, whatever the query says. */
function getRun(named: RunRef, { repos, job }: Caller): RunRef {
  if (!isRepoAllowed(repos, named.repo))
    throw validationError([{ field: 'repo', message: `${named.repo} is outside this token's patterns` }], 'forbidden');
  if (!job) return named;
  const { repo, source, runId, runAttempt, workflowName } = job.run;
  return { repo, source, runId, runAttempt, workflowName };
}
