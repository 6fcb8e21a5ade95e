/** Reports a workflow that a watch sees for the first time: its verdict, and the runs that led up to it. */
import { LIMITS, type JobResults, type PastRun } from '@crowsnest/contracts';
import { pick } from 'es-toolkit';
import type { ActionsApi } from '../github/actions-api';
import {
  compareRanks,
  getListedVerdict,
  getPeople,
  getRank,
  isPlaceholderRun,
  needsJobs,
  type GithubRun,
} from '../github/github-run';
import type { Lookups } from './lookups';
import { isFinished, lastFinishedAttempt, toIsoTime, type Candidate } from './poll-state';
import { findCandidates, type PollTask } from './poll-task';
import type { RunReporter, RunWithVerdict } from './run-reporter';

/** Limits how many cancelled runs and earlier attempts are examined to find a workflow's verdict. */
const MAX_VERDICT_LOOKUPS = 6;
/** A failure this few runs back may be of a job that has been skipped ever since. */
const MAX_RUNS_TO_EXAMINE = 10;
const MAX_FAILURES_TO_EXAMINE = 5;
/** Keeps the event well within its limit of 300 KB. */
const MAX_HISTORY_JOB_BYTES = 50_000;

export class BaselineReporter {
  constructor(
    private readonly api: ActionsApi,
    private readonly lookups: Lookups,
    private readonly task: PollTask,
    private readonly reporter: RunReporter,
  ) {}

  /** `isCutOff` is true if the repository has earlier runs than those that were read. */
  async report(newestFirst: readonly Candidate[], isCutOff: boolean): Promise<void> {
    const found = await this.findLatestVerdict(newestFirst);
    if (!found) return;
    const { latest, tracked } = found;
    let earlier = getEarlierRuns(newestFirst, latest);
    let isStartUnknown = false;
    if (isCutOff && ![latest.run, ...earlier].some(isPass))
      ({ earlier, isStartUnknown } = await this.readFurtherBack(newestFirst, latest));

    const examined = await this.examineRecentRuns(latest.run, tracked, earlier);
    const { redJobs } = examined.get(latest.run) ?? tracked;
    // If the latest run passed but skipped a red job, the ticket is about the run in which that job failed.
    const redRun = isPass(latest.run)
      ? earlier.find((run) => redJobs.some((job) => compareRanks(job, getRank(run)) === 0))
      : undefined;
    const shown = redRun && examined.has(redRun) ? redRun : latest.run;

    const report = this.reporter.toReport((examined.get(shown) ?? tracked).run, true);
    if (!('run' in report)) return;
    // Only its jobs can show that a cancelled run was a failure.
    const others = [latest.run, ...earlier]
      .filter((run) => run !== shown && (getListedVerdict(run) ?? examined.has(run)))
      .slice(0, LIMITS.historyRuns);
    const history = toHistory(others, getJobsByRunId([...examined.values()]));
    this.reporter.reports.push({ run: { ...report.run, history, isStartUnknown: isStartUnknown || undefined } });
    this.reporter.setVerdict(latest, { ...tracked, redJobs });
  }

  /** A run that is being re-run, or whose re-run was cancelled, has the verdict of an earlier attempt. */
  private async findLatestVerdict(
    newestFirst: readonly Candidate[],
  ): Promise<{ latest: Candidate; tracked: RunWithVerdict } | undefined> {
    const maxLookups = this.lookups.count + MAX_VERDICT_LOOKUPS;
    for (const { run, key } of newestFirst) {
      for (let number = lastFinishedAttempt(run); number > 0; number--) {
        const isListed = number === getRank(run).attempt;
        if ((!isListed || run.conclusion === 'cancelled') && this.lookups.count >= maxLookups) break;
        const attempt = isListed ? run : await this.reporter.getAttempt(run, number);
        const tracked = attempt && (await this.reporter.track(attempt, true));
        if (attempt && tracked) return { latest: { run: attempt, key }, tracked };
      }
    }
    return undefined;
  }

  /** Looks for the start of a red streak among the workflow's own newest 100 runs. */
  private async readFurtherBack(
    known: readonly Candidate[],
    latest: Candidate,
  ): Promise<{ earlier: GithubRun[]; isStartUnknown: boolean }> {
    const { head_branch: branch, workflow_id: id, event } = latest.run;
    // Each release has its own tag, so there is no branch to list the runs of.
    const canList = branch && id && event !== 'release';
    const page = canList
      ? await this.lookups.attempt(this.api.listRunsOnBranch(this.task.repository.full_name, branch, id))
      : undefined;
    const all = findCandidates([...known.map(({ run }) => run), ...(page?.runs ?? [])], this.task);
    const earlier = getEarlierRuns(all, latest);
    return { earlier, isStartUnknown: (page?.hasNext ?? true) && !earlier.some(isPass) };
  }

  /** Reads the jobs of the recent runs, oldest first, if they could matter. Returns what was learned about each. */
  private async examineRecentRuns(
    latest: GithubRun,
    tracked: RunWithVerdict,
    earlier: readonly GithubRun[],
  ): Promise<Map<GithubRun, RunWithVerdict>> {
    const examined = new Map([[latest, tracked]]);
    const recent = earlier.slice(0, MAX_RUNS_TO_EXAMINE);
    const oldest = recent.filter(needsJobs).slice(0, MAX_FAILURES_TO_EXAMINE).at(-1);
    const runs = oldest ? [latest, ...recent.slice(0, recent.indexOf(oldest) + 1)] : [];
    if (!oldest || !this.task.tracker || !this.task.mayExamine() || !(await this.couldJobsMatter(runs)))
      return examined;

    for (const run of runs.reverse()) {
      const result = await this.reporter.track(run, true);
      if (result) examined.set(run, result);
    }
    return examined;
  }

  /** Returns false if the newest pass ran every job, and no later run was cancelled. */
  private async couldJobsMatter(newestFirst: readonly GithubRun[]): Promise<boolean> {
    const pass = newestFirst.find(isPass);
    if (!pass || newestFirst.slice(1, newestFirst.indexOf(pass)).some(({ conclusion }) => conclusion === 'cancelled'))
      return true;
    const jobs = await this.reporter.runLookups.readJobs(pass);
    return (jobs?.results?.skipped.length ?? 0) > 0;
  }
}

/** GitHub's placeholder workflow is green once a real one has passed. */
export function isReplacedPlaceholder([newest]: readonly Candidate[], all: readonly Candidate[]): boolean {
  if (!newest || !isPlaceholderRun(newest.run)) return false;
  return all.some(({ run }) => isPass(run) && Number(run.id) > Number(newest.run.id));
}

function isPass(run: GithubRun): boolean {
  return getListedVerdict(run) === 'success';
}

/** Returns the workflow's runs before `latest` that may have a verdict, newest first. */
function getEarlierRuns(candidates: readonly Candidate[], latest: Candidate): GithubRun[] {
  return candidates
    .filter(
      ({ run, key }) =>
        key === latest.key && isFinished(run) && (getListedVerdict(run) ?? needsJobs(run)) && run.id !== latest.run.id,
    )
    .map(({ run }) => run)
    .filter((run) => compareRanks(getRank(run), getRank(latest.run)) < 0)
    .sort((a, b) => compareRanks(getRank(b), getRank(a)));
}

function getJobsByRunId(examined: readonly RunWithVerdict[]): Map<string | undefined, JobResults | undefined> {
  const runs = examined.flatMap(({ run, others }) => [run, ...others]);
  return new Map(runs.flatMap((run) => (run.jobs ? [[run.runId, run.jobs]] : [])));
}

/** Returns the runs oldest first. Past the limit on their jobs, the earlier runs are left out. */
function toHistory(
  newestFirst: readonly GithubRun[],
  jobsByRunId: ReadonlyMap<string | undefined, JobResults | undefined>,
): PastRun[] {
  const history: PastRun[] = [];
  let bytes = 0;
  for (const run of newestFirst) {
    const jobs = jobsByRunId.get(run.id);
    bytes += jobs ? Buffer.byteLength(JSON.stringify(jobs)) : 0;
    if (bytes > MAX_HISTORY_JOB_BYTES) break;
    history.unshift({
      status: isPass(run) ? 'success' : 'failure',
      runId: run.id,
      runAttempt: getRank(run).attempt || 1,
      runNumber: run.run_number ?? undefined,
      commit: run.head_sha?.slice(0, LIMITS.nameCharacters) || undefined,
      ...(!isPass(run) && pick(getPeople(run), ['commitAuthor', 'actor'])),
      finishedAt: toIsoTime(run.updated_at),
      jobs,
    });
  }
  return history;
}
