import { randomUUID } from 'node:crypto';
import { ApiError } from '@crowsnest/contracts';
import type { PollState } from '@crowsnest/entities';
import type { RawJob } from '../domain/classify-run';
import { toReport, type Report } from '../domain/report';
import type { ActionsApi } from '../github/actions-api';
import { classifyGithubRun, needsJobs, type GithubRun } from '../github/github-run';
import type { Lookups } from './lookups';
import {
  compareRanks,
  getRank,
  isFinished,
  lastFinishedAttempt,
  outranksVerdict,
  toIsoTime,
  type Candidate,
} from './poll-state';
import { MAX_LOOKUPS, VIA_WATCH, type PollTask } from './poll-task';

/** Limits how many cancelled runs and earlier attempts a first poll examines to find a workflow's verdict. */
const MAX_BASELINE_LOOKUPS = 6;

/** Turns listed runs into reports, with what the list leaves out: their earlier attempts and their jobs. */
export class RunReporter {
  readonly reports: Report[] = [];
  verdicts: PollState['verdicts'];

  constructor(
    private readonly api: ActionsApi,
    private readonly lookups: Lookups,
    private readonly task: PollTask,
  ) {
    this.verdicts = task.state.verdicts;
  }

  /** A run that is being re-run, or whose re-run was cancelled, has the verdict of an earlier attempt. */
  async reportLatestVerdict(newestFirst: readonly Candidate[]): Promise<void> {
    const maxLookups = this.lookups.count + MAX_BASELINE_LOOKUPS;
    for (const { run, key } of newestFirst) {
      for (let number = lastFinishedAttempt(run); number > 0; number--) {
        const isListed = number === getRank(run).attempt;
        if ((!isListed || run.conclusion === 'cancelled') && this.lookups.count >= maxLookups) break;
        const attempt = isListed ? run : await this.getAttempt(run, number);
        if (attempt && (await this.report({ run: attempt, key }, true))) return;
      }
    }
  }

  /** Returns the runs that have to wait for the next poll. */
  async reportNewRuns(oldestFirst: readonly Candidate[]): Promise<Candidate[]> {
    const maxLookups = this.lookups.count + MAX_LOOKUPS;
    for (const [index, candidate] of oldestFirst.entries()) {
      if (this.lookups.count >= maxLookups) return oldestFirst.slice(index);
      await this.reportAttempts(candidate);
    }
    return [];
  }

  private async reportAttempts({ run, key }: Candidate): Promise<void> {
    const { seen, watchedSince } = this.task.state;
    const [seenAttempt] = seen[run.id] ?? [];
    const { attempt: current } = getRank(run);
    for (let number = Math.max((seenAttempt ?? 0) + 1, current - MAX_LOOKUPS); number < current; number++) {
      const earlier = await this.getAttempt(run, number);
      if (!earlier) continue;
      const isNew = seenAttempt !== undefined || toIsoTime(earlier.updated_at) >= watchedSince;
      if (isNew || outranksVerdict({ run: earlier, key }, this.verdicts))
        await this.report({ run: earlier, key }, false);
    }
    if (isFinished(run)) await this.report({ run, key }, false);
  }

  /** Returns whether the run had a verdict. */
  private async report({ run, key }: Candidate, isBaseline: boolean): Promise<boolean> {
    const { repository, state, context, now } = this.task;
    const workflowName = state.workflows.byId[run.workflow_id ?? '']?.name;
    const failedJobs = await this.getFailedJobs(run);
    let report: Report;
    try {
      const parsed = classifyGithubRun({ repository, run, workflowName }, context, failedJobs);
      const metadata = { via: VIA_WATCH, acceptedAt: now, isBaseline: isBaseline || undefined };
      report = toReport(parsed, metadata, randomUUID());
    } catch (error) {
      // One unreadable run must not hide the others.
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

  private getAttempt({ id }: GithubRun, number: number): Promise<GithubRun | undefined> {
    return this.lookups.attempt(this.api.getAttempt(this.task.repository.full_name, id, number), id);
  }

  private async getFailedJobs(run: GithubRun): Promise<RawJob[]> {
    if (!this.task.hasToken || !needsJobs(run)) return [];
    // A failure is worth reporting without its jobs. A cancelled run has no verdict without them.
    const subject = run.conclusion === 'cancelled' ? run.id : undefined;
    return (await this.lookups.attempt(this.api.listFailedJobs(this.task.repository.full_name, run), subject)) ?? [];
  }
}
