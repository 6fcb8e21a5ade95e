/** Reports a project that a watch sees for the first time: each workflow's verdict, and the runs that led up to it. */
import type { PastRun, Run } from '@crowsnest/contracts';
import { groupBy } from '@crowsnest/utils';
import type { ParsedRun } from '../domain/parsed-event';
import type { Report } from '../domain/report';
import type { GitlabApi, ListedPipeline, PipelineFilter } from './gitlab-api';
import { mayCount, mayHaveVerdict, type PipelineReader, type ProjectTask } from './pipeline-reader';
import { toWatchReport } from './watch-report';

/** GitLab's list has no finish times, so each run that is read costs a call. */
const MAX_RUNS_PER_WORKFLOW = 10;
/** Keeps the event well within its limit of 300 KB. */
const MAX_HISTORY_BYTES = 150_000;

export interface FirstPoll {
  readonly reports: Report[];
  /** The latest changes of the project, whether they count or not. */
  readonly listed: readonly ListedPipeline[];
}

export async function readFirstPoll(api: GitlabApi, reader: PipelineReader, task: ProjectTask): Promise<FirstPoll> {
  const first = await api.listPipelines(task.project, {});
  const byId = new Map(first.items.map((pipeline) => [pipeline.id, pipeline]));
  for (const filter of first.hasNext ? getFiltersForBusyProject(task) : []) {
    for (const pipeline of (await api.listPipelines(task.project, filter)).items) byId.set(pipeline.id, pipeline);
  }
  const newestFirst = [...byId.values()].sort((a, b) => Number(b.id) - Number(a.id));
  const counting = newestFirst.filter((pipeline) => mayCount(pipeline, task));
  const reports: Report[] = [];
  for (const pipelines of groupBy(counting.filter(mayHaveVerdict), ({ ref, source }) => `${ref} ${source}`).values())
    reports.push(...(await readWorkflow(reader, task, pipelines, first.hasNext)));
  for (const pipeline of counting) reader.markHandled(pipeline);
  return { reports, listed: first.items };
}

/** The pipelines of merge requests, or of a frequent schedule, can crowd the others off the first page. */
function getFiltersForBusyProject({ project, context }: ProjectTask): PipelineFilter[] {
  return [
    ...(context.branchPatterns.length > 0 ? [{ scope: 'branches' } as const] : []),
    ...(project.default_branch
      ? [{ ref: project.default_branch }, { ref: project.default_branch, source: 'push' }]
      : []),
    { source: 'schedule' },
  ];
}

async function readWorkflow(
  reader: PipelineReader,
  task: ProjectTask,
  newestFirst: readonly ListedPipeline[],
  isCutOff: boolean,
): Promise<Report[]> {
  const recent = newestFirst.slice(0, MAX_RUNS_PER_WORKFLOW);
  // The jobs of a pass matter only if there is an earlier failure for them to clear.
  const oldestWithJobs = Math.max(
    0,
    recent.findLastIndex(({ status }) => status !== 'success'),
  );
  const runs: Run[] = [];
  const toBaseline = (parsed: ParsedRun): Report => toWatchReport(parsed, task, true);
  for (const [index, pipeline] of recent.entries()) {
    const parsed = await reader.read(pipeline, index <= oldestWithJobs);
    const report = parsed && toBaseline(parsed);
    if (report && 'run' in report) runs.push(report.run);
  }
  const childRuns: ParsedRun[] = [];
  if (recent[0]) await reader.readChildren(recent[0], childRuns);
  const children = childRuns.map(toBaseline);

  const shown = runs.find((run, index) => staysRed(run, runs.slice(0, index))) ?? runs[0];
  if (!shown) return children;
  const hasEarlierRuns = isCutOff || newestFirst.length > recent.length;
  const isStartUnknown = (hasEarlierRuns && runs.every(({ status }) => status === 'failure')) || undefined;
  return [{ run: { ...shown, history: toHistory(runs.filter((run) => run !== shown)), isStartUnknown } }, ...children];
}

/** GitLab omits the jobs that its rules leave out, so a later pass need not have run the job that failed. */
function staysRed({ status, jobs }: Run, later: readonly Run[]): boolean {
  if (status !== 'failure') return false;
  const hasPassed = (job: string): boolean => later.some((run) => run.jobs?.passed.includes(job));
  return later.length === 0 || jobs?.failed.some((job) => !hasPassed(job)) === true;
}

/** Returns the runs oldest first. Past the limit on their size, the earlier runs are left out. */
function toHistory(newestFirst: readonly Run[]): PastRun[] {
  const history: PastRun[] = [];
  let bytes = 0;
  for (const { status, runId, runAttempt, runNumber, commit, finishedAt, jobs } of newestFirst) {
    const past = { status, runId, runAttempt, runNumber, commit, finishedAt, jobs };
    bytes += Buffer.byteLength(JSON.stringify(past));
    if (bytes > MAX_HISTORY_BYTES) break;
    history.unshift(past);
  }
  return history;
}
