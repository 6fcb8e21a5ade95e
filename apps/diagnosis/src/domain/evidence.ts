/** Adds what logs, test reports and hosts say to a diagnosis. Adding the same evidence again changes nothing. */
import { DIAGNOSIS_LIMITS, type Explanation } from '@crowsnest/contracts';
import type { JobEvidence, StoredDiagnosis } from '@crowsnest/entities';
import { explainReport, type TestReport } from '@crowsnest/extractor';
import { uniq, uniqBy } from 'es-toolkit';
import { rankJobs } from './present-diagnosis';

export type Findings = Pick<StoredDiagnosis, 'jobs' | 'note'>;

const MAX_TEST_MESSAGES = 10;
/** Leaves room within DynamoDB's limit of 400 KB for an item. */
const MAX_BYTES = 300_000;

export function toLogEvidence(log: Explanation): Pick<JobEvidence, 'log' | 'note'> {
  return log.headline === null
    ? { note: log.warnings.length > 0 ? 'The log is not text.' : 'The log is empty.' }
    : { log };
}

export function toReportEvidence(report: TestReport): Pick<JobEvidence, 'report' | 'testFailures'> {
  const failed = report.failures.filter(({ isFlaky }) => !isFlaky);
  return {
    report: explainReport(report),
    testFailures: failed.slice(0, MAX_TEST_MESSAGES).map(({ name, message }) => ({ name, message })),
  };
}

export function addEvidence(findings: Findings, added: JobEvidence): Findings {
  const known = findings.jobs.find(({ name }) => name === added.name);
  const jobs = known
    ? findings.jobs.map((job) => (job === known ? mergeJob(job, added) : job))
    : [...findings.jobs, added];
  return { ...findings, jobs: limitJobs(jobs) };
}

/** GitLab retries a job within its run. What an earlier try left must not explain a later failure. */
export function keepFailedJobs(findings: Findings, failedNames: readonly string[]): Findings {
  const isStillFailed = ({ name }: JobEvidence): boolean =>
    name === null || failedNames.some((failed) => isSameJob(failed, name));
  return { ...findings, jobs: findings.jobs.filter(isStillFailed) };
}

/** GitLab names a test suite after its job, without the suffix of a parallel job, such as `2/4` or `: [linux]`. */
export function isSameJob(jobName: string, suiteName: string): boolean {
  return jobName === suiteName || jobName.replace(/(?::? \[.*\]|[ :]+\d+[ :/]+\d+)$/, '') === suiteName;
}

function mergeJob(known: JobEvidence, added: JobEvidence): JobEvidence {
  const isRetry = known.hostJobId !== undefined && (added.hostJobId ?? known.hostJobId) !== known.hostJobId;
  if (isRetry) return added;

  const merged = { ...known, ...added };
  if (known.report && added.report) {
    merged.report = {
      ...known.report,
      failedTests: uniq([...known.report.failedTests, ...added.report.failedTests]).slice(
        0,
        DIAGNOSIS_LIMITS.failedTests,
      ),
    };
    const failures = [...(known.testFailures ?? []), ...(added.testFailures ?? [])];
    merged.testFailures = uniqBy(failures, ({ name }) => name).slice(0, MAX_TEST_MESSAGES);
  }
  if (merged.log || (added.report && !merged.hostJobId)) delete merged.note;
  return merged;
}

/** Keeps the jobs that best explain the failure, within the limits on their number and size. */
function limitJobs(jobs: readonly JobEvidence[]): JobEvidence[] {
  const kept = rankJobs(jobs).slice(0, DIAGNOSIS_LIMITS.jobsPerDiagnosis);
  while (kept.length > 1 && Buffer.byteLength(JSON.stringify(kept)) > MAX_BYTES) kept.pop();
  return jobs.filter((job) => kept.includes(job));
}
