import { randomUUID } from 'node:crypto';
import { ApiError } from '@crowsnest/contracts';
import { needsJobs, classifyGithubRun, type GithubRun } from '../producers/github-run';
import type { RawJob } from '../domain/classify-run';
import { toReport, type Report } from '../domain/report';
import type { ActionsApi } from '../github/actions-api';
import type { Lookups } from './lookups';
import { MAX_LOOK_UPS, VIA_WATCH, type PollTask } from './poll-task';
import {
  compareRanks,
  isFinished,
  toIsoTime,
  lastFinishedAttempt,
  outranksVerdict,
  getRank,
  type Candidate,
  type PollState,
} from './poll-state';

/** How far behind cancelled runs and attempts a first poll looks for a verdict. */
const MAX_PAST_LOOK_UPS = 6;

/** Turns listed runs into reports, with what the list leaves out: their earlier attempts and their jobs. */
export class RunReporter {
  readonly reports: Report[] = [];
  verdicts: PollState['verdicts'];

  constructor(
    private readonly api: ActionsApi,
    private readonly lookups: Lookups,
    private readonly task: PollTask,
  ) {
    this.verdicts = task.memory.verdicts;
  }

  /** A run that is being run again, or whose re-run was cancelled, has the verdict of an earlier attempt. */
  async reportLatestVerdict(newestFirst: readonly Candidate[]): Promise<void> {
    const most = this.lookups.count + MAX_PAST_LOOK_UPS;
    for (const { run, key } of newestFirst) {
      for (let number = lastFinishedAttempt(run); number > 0; number--) {
        const isListed = number === getRank(run).attempt;
        if ((!isListed || run.conclusion === 'cancelled') && this.lookups.count >= most) break;
        const attempt = isListed ? run : await this.attemptOf(run, number);
        if (attempt && (await this.report({ run: attempt, key }, true))) return;
      }
    }
  }

  /** Returns those that have to wait for the next poll. */
  async reportNews(oldestFirst: readonly Candidate[]): Promise<Candidate[]> {
    const most = this.lookups.count + MAX_LOOK_UPS;
    for (const [index, candidate] of oldestFirst.entries()) {
      if (this.lookups.count >= most) return oldestFirst.slice(index);
      await this.reportAttempts(candidate);
    }
    return [];
  }

  private async reportAttempts({ run, key }: Candidate): Promise<void> {
    const { seen, watchedSince } = this.task.memory;
    const [seenAttempt] = seen[run.id] ?? [];
    const { attempt: current } = getRank(run);
    for (let number = Math.max((seenAttempt ?? 0) + 1, current - MAX_LOOK_UPS); number < current; number++) {
      const earlier = await this.attemptOf(run, number);
      if (!earlier) continue;
      const isNews = seenAttempt !== undefined || toIsoTime(earlier.updated_at) >= watchedSince;
      if (isNews || outranksVerdict({ run: earlier, key }, this.verdicts))
        await this.report({ run: earlier, key }, false);
    }
    if (isFinished(run)) await this.report({ run, key }, false);
  }

  /** Returns whether the run had a verdict. */
  private async report({ run, key }: Candidate, isBaseline: boolean): Promise<boolean> {
    const { repository, memory, context, now } = this.task;
    const workflowName = memory.workflows.byId[run.workflow_id ?? '']?.name;
    const failedJobs = await this.getFailedJobs(run);
    let report: Report;
    try {
      const reading = classifyGithubRun({ repository, run, workflowName }, context, failedJobs);
      const metadata = { via: VIA_WATCH, acceptedAt: now, isBaseline: isBaseline || undefined };
      report = toReport(reading, metadata, randomUUID());
    } catch (error) {
      // One run that cannot be read must not blind the watch to the rest.
      if (error instanceof ApiError) return false;
      throw error;
    }
    if (!('run' in report)) return false;
    this.reports.push(report);
    const known = this.verdicts[key];
    if (!known || compareRanks(getRank(run), known) >= 0) {
      const isRed = report.run.status === 'failure';
      this.verdicts = { ...this.verdicts, [key]: { ...getRank(run), isRed, githubId: run.workflow_id ?? undefined } };
    }
    return true;
  }

  private attemptOf({ id }: GithubRun, number: number): Promise<GithubRun | undefined> {
    return this.lookups.make(this.api.attempt(this.task.repository.full_name, id, number), id);
  }

  private async getFailedJobs(run: GithubRun): Promise<RawJob[]> {
    if (!this.task.hasToken || !needsJobs(run)) return [];
    // A failure is worth reporting without its jobs. A cancelled run has no verdict without them.
    const subject = run.conclusion === 'cancelled' ? run.id : undefined;
    return (await this.lookups.make(this.api.failedJobs(this.task.repository.full_name, run), subject)) ?? [];
  }
}
