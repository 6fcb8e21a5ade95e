import { LIMITS, UNKNOWN_JOB, type RedWorkflow } from '@crowsnest/contracts';
import { getRunKey, getVerdict, type WorkflowRuns } from './verdict';

const MAX_JOBS_IN_NOTE = 3;

/** Names the jobs that keep a workflow failing, and says which of them the latest run did not run. */
export function describeRedJobs(workflow: WorkflowRuns): Pick<RedWorkflow, 'redJobs' | 'note'> {
  const { open, redRuns } = getVerdict(workflow);
  const named = open.filter(({ job, run }) => job !== UNKNOWN_JOB && (redRuns.length === 0 || !run.forgotten));
  if (named.length === 0) return {};

  const [latest] = workflow.runs;
  const redJobs = [...new Set(named.map(({ job }) => job))].sort();
  const inLatestRun = new Set(named.filter(({ run }) => getRunKey(run) === getRunKey(latest)).map(({ job }) => job));
  // A failure whose jobs are unknown may have run any of them.
  const notRun = latest.jobs ? redJobs.filter((job) => !inLatestRun.has(job)) : [];
  return { redJobs: redJobs.slice(0, LIMITS.failedJobs), ...(notRun.length > 0 && { note: buildNote(notRun) }) };
}

function buildNote(jobs: readonly string[]): string {
  if (jobs.length === 1) return `${jobs[0]} has not run since it failed`;
  const names =
    jobs.length > MAX_JOBS_IN_NOTE
      ? [...jobs.slice(0, MAX_JOBS_IN_NOTE - 1), `${jobs.length - MAX_JOBS_IN_NOTE + 1} other jobs`]
      : jobs;
  return `${new Intl.ListFormat('en').format(names)} have not run since they failed`;
}
