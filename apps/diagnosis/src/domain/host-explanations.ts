/** What a CI host itself says about a failed job. It needs no log. */
import { DIAGNOSIS_LIMITS, type Category, type Explanation } from '@crowsnest/contracts';
import { LogReader, toSafeLine, type LogRule } from '@crowsnest/extractor';
import { NO_EXPLANATION } from './present-diagnosis';

/** The values of GitLab's `failure_reason` that have a known category. */
const FAILURE_REASONS = new Map<string, readonly [Category, string]>([
  ['runner_system_failure', ['infrastructure', 'The runner had a system failure']],
  ['api_failure', ['infrastructure', "The runner could not use GitLab's API"]],
  ['scheduler_failure', ['infrastructure', 'GitLab could not assign the job to a runner']],
  ['data_integrity_failure', ['infrastructure', 'GitLab found a data integrity problem with the job']],
  ['stuck_or_timeout_failure', ['infrastructure', 'The job was stuck, or its runner stopped reporting']],
  ['no_matching_runner', ['infrastructure', 'No runner matches the job']],
  ['runner_unsupported', ['infrastructure', 'The runner is too old for the job']],
  ['stale_schedule', ['infrastructure', 'The delayed job could not be started']],
  ['ci_quota_exceeded', ['infrastructure', "The namespace's compute minutes are used up"]],
  ['job_execution_timeout', ['unknown', 'The job ran for longer than its time limit']],
]);

export function explainFailureReason(reason: string | undefined): Explanation | undefined {
  if (reason === undefined) return undefined;
  const [category, text] = FAILURE_REASONS.get(reason) ?? ['unknown', 'GitLab failed the job'];
  return {
    ...NO_EXPLANATION,
    category,
    headline: toSafeLine(`${text} (${reason})`, DIAGNOSIS_LIMITS.headlineCharacters),
  };
}

/** GitHub's annotations are the errors of a job's log, and also those of a job that never got as far as a log. */
export function explainAnnotations(messages: readonly string[], rules: readonly LogRule[]): Explanation | undefined {
  const log = new LogReader({ rules });
  for (const message of messages) {
    if (!/^Process completed with exit code/.test(message)) log.write(Buffer.from(`##[error]${message}\n`));
  }
  const { headline, category, signature } = log.finish().explanation;
  return headline === null ? undefined : { ...NO_EXPLANATION, headline, category, signature };
}
