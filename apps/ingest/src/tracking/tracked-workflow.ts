/** What ingest remembers about a GitHub workflow, so that it reads a passing run's jobs only while that is needed. */
import { createClearTest, LIMITS, truncate, UNKNOWN_JOB, UNTRACKED_JOBS, type JobResults } from '@crowsnest/contracts';
import type { RecentRun, TrackedWorkflow } from '@crowsnest/entities';
import { groupBy } from '@crowsnest/utils';
import { compareRanks, getPeople, getRank, type GithubRun, type Rank } from '../github/github-run';

export const NEW_WORKFLOW: TrackedWorkflow = { redJobs: [], passes: [], unread: [] };

/** If a failure arrives after more passes than this, the jobs of the earliest are not read and its verdict stands. */
const MAX_PASSES = 20;
const MAX_UNREAD = 3;
const MAX_RED_JOBS = 2 * LIMITS.jobsPerRun;

/** Tests whether a named job is red from a run before this one. */
export function hasRedJobBefore({ redJobs }: TrackedWorkflow, rank: Rank): boolean {
  return redJobs.some((job) => job.name !== UNKNOWN_JOB && compareRanks(job, rank) < 0);
}

export function addFailure(workflow: TrackedWorkflow, run: GithubRun, jobs: JobResults | undefined): TrackedWorkflow {
  const rank = getRank(run);
  const clears = jobs && createClearTest(jobs);
  const isCleared = (job: TrackedWorkflow['redJobs'][number]): boolean =>
    clears !== undefined && job.name !== UNKNOWN_JOB && compareRanks(job, rank) < 0 && clears(job.name);
  const added = (jobs?.failed.length ? jobs.failed : [UNKNOWN_JOB]).map((name) => ({ name, ...rank }));
  const all = [...workflow.redJobs.filter((job) => !isCleared(job)), ...added].sort(compareRanks);
  const firstAndLatest = [...groupBy(all, ({ name }) => name).values()].flatMap((failures) =>
    failures.toSpliced(1, failures.length - 2),
  );
  const dropped = firstAndLatest.slice(0, -MAX_RED_JOBS);
  const kept = firstAndLatest.slice(-MAX_RED_JOBS);
  const untracked = dropped.sort(compareRanks).filter((_, index) => index === 0 || index === dropped.length - 1);
  return { ...workflow, redJobs: [...untracked.map((job) => ({ ...job, name: UNTRACKED_JOBS })), ...kept] };
}

/** Without `jobs`, the pass clears every earlier failure. */
export function clearJobs(workflow: TrackedWorkflow, pass: Rank, jobs: JobResults | undefined): TrackedWorkflow {
  const clears = jobs && createClearTest(jobs);
  const staysRed = (name: string): boolean => clears !== undefined && name !== UNKNOWN_JOB && !clears(name);
  return { ...workflow, redJobs: workflow.redJobs.filter((job) => compareRanks(job, pass) >= 0 || staysRed(job.name)) };
}

export function addPass(workflow: TrackedWorkflow, run: GithubRun, needsJobs: boolean): TrackedWorkflow {
  const pass = { ...toRecentRun(run), needsJobs: needsJobs || undefined };
  const passes = [pass, ...withoutRun(workflow.passes, run)].sort((a, b) => compareRanks(b, a));
  return { ...workflow, passes: passes.slice(0, MAX_PASSES) };
}

export function setUnread(workflow: TrackedWorkflow, run: GithubRun, isUnread: boolean): TrackedWorkflow {
  const title = truncate(run.display_title ?? '', LIMITS.nameCharacters);
  const added = isUnread
    ? [{ ...toRecentRun(run), conclusion: run.conclusion ?? undefined, title, ...getPeople(run) }]
    : [];
  return { ...workflow, unread: [...withoutRun(workflow.unread, run), ...added].slice(-MAX_UNREAD) };
}

export function withoutRun(runs: readonly RecentRun[], run: GithubRun): RecentRun[] {
  return runs.filter((known) => compareRanks(known, getRank(run)) !== 0);
}

/** Rebuilds a remembered run. `sibling` is any run with the same workflow id in reports. */
export function toGithubRun(recent: RecentRun, sibling: GithubRun): GithubRun {
  return {
    ...sibling,
    id: recent.id,
    run_number: recent.number,
    run_attempt: recent.attempt,
    conclusion: recent.conclusion ?? 'success',
    display_title: recent.title,
    html_url: recent.url,
    head_sha: recent.commit,
    head_commit: { author: { name: recent.commitAuthor, email: recent.commitAuthorEmail } },
    actor: { login: recent.actor },
    updated_at: recent.finishedAt,
  };
}

function toRecentRun(run: GithubRun): RecentRun {
  return {
    ...getRank(run),
    id: run.id,
    url: run.html_url?.slice(0, LIMITS.urlCharacters),
    commit: run.head_sha?.slice(0, LIMITS.nameCharacters),
    finishedAt: run.updated_at ?? undefined,
  };
}
