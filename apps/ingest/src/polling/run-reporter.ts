import { randomUUID } from 'node:crypto';
import { ApiError } from '@crowsnest/contracts';
import type { PollState } from '@crowsnest/entities';
import type { ParsedRun, RelatedEvent } from '../domain/parsed-event';
import { toReport, type RelatedReport, type Report, type ReportMetadata } from '../domain/report';
import type { ActionsApi } from '../github/actions-api';
import { classifyGithubRun, compareRanks, getListedWorkflowId, getRank, type GithubRun } from '../github/github-run';
import { RunLookups } from '../tracking/run-lookups';
import type { TrackedRun } from '../tracking/run-tracker';
import type { Lookups } from './lookups';
import { isFinished, outranksVerdict, toIsoTime, type Candidate } from './poll-state';
import { MAX_LOOKUPS, VIA_WATCH, type PollTask } from './poll-task';

export type RunWithVerdict = TrackedRun & { readonly run: ParsedRun };

/** Turns listed runs into reports, with what the list leaves out: their earlier attempts and their jobs. */
export class RunReporter {
  readonly reports: (Report | RelatedReport)[] = [];
  readonly runLookups: RunLookups;
  verdicts: PollState['verdicts'];
  /** The id of the run that the lookups are being made for, which is handled again if one of them fails. */
  private subject?: string;

  constructor(
    private readonly api: ActionsApi,
    private readonly lookups: Lookups,
    private readonly task: PollTask,
  ) {
    this.verdicts = task.state.verdicts;
    this.runLookups = new RunLookups(api, task.repository.full_name, (call) => lookups.attempt(call(), this.subject));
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

  getAttempt({ id }: GithubRun, number: number): Promise<GithubRun | undefined> {
    return this.lookups.attempt(this.api.getAttempt(this.task.repository.full_name, id, number), id);
  }

  /** Reads as much about the run as its verdict needs. Returns undefined if it has none. */
  async track(run: GithubRun, isBaseline = false): Promise<RunWithVerdict | undefined> {
    const tracked = await this.tryTrack(run);
    if (!tracked) return undefined;
    // A first poll sends the other runs as history instead.
    const related = [...(isBaseline ? [] : tracked.others), ...tracked.removals];
    this.reports.push(...related.map((event) => ({ related: this.toReport(event) })));
    return 'ignored' in tracked.run ? undefined : { ...tracked, run: tracked.run };
  }

  toReport(parsed: RelatedEvent['related'], isBaseline = false): Report {
    const metadata: ReportMetadata = { via: VIA_WATCH, acceptedAt: this.task.now, isBaseline: isBaseline || undefined };
    return toReport(parsed, metadata, randomUUID());
  }

  setVerdict({ run, key }: Candidate, { run: parsed, redJobs }: RunWithVerdict): void {
    const known = this.verdicts[key];
    const isLatest = !known || compareRanks(getRank(run), known) >= 0;
    const isRed = this.task.tracker ? redJobs.length > 0 : isLatest ? parsed.status === 'failure' : known.isRed;
    const verdict = isLatest ? { ...getRank(run), isRed, githubId: getListedWorkflowId(run) } : { ...known, isRed };
    this.verdicts = { ...this.verdicts, [key]: verdict };
  }

  private async reportAttempts({ run, key }: Candidate): Promise<void> {
    const { seen, watchedSince } = this.task.state;
    const [seenAttempt] = seen[run.id] ?? [];
    const { attempt: current } = getRank(run);
    for (let number = Math.max((seenAttempt ?? 0) + 1, current - MAX_LOOKUPS); number < current; number++) {
      const earlier = await this.getAttempt(run, number);
      if (!earlier) continue;
      const isNew = seenAttempt !== undefined || toIsoTime(earlier.updated_at) >= watchedSince;
      if (isNew || outranksVerdict({ run: earlier, key }, this.verdicts)) await this.report({ run: earlier, key });
    }
    if (isFinished(run)) await this.report({ run, key });
  }

  private async report(candidate: Candidate): Promise<void> {
    const tracked = await this.track(candidate.run);
    if (!tracked) return;
    const { run, redJobs } = tracked;
    // A failure is worth reporting without its jobs. A pass waits for them, because it may have skipped what is red.
    if (run.status === 'success' && !run.jobs && redJobs.length > 0 && this.lookups.shouldRetry(candidate.run.id))
      return;
    this.reports.push(this.toReport(run));
    this.setVerdict(candidate, tracked);
  }

  private async tryTrack(run: GithubRun): Promise<TrackedRun | undefined> {
    const { repository, state, context, tracker } = this.task;
    const given = { repository, run, workflowName: state.workflows.byId[run.workflow_id ?? '']?.name };
    this.subject = run.id;
    try {
      if (tracker) return await tracker.track({ given, context, lookups: this.runLookups, listsWorkflows: false });
      return { run: classifyGithubRun(given, context), others: [], removals: [], redJobs: [] };
    } catch (error) {
      // One unreadable run must not hide the others.
      if (error instanceof ApiError) return undefined;
      throw error;
    }
  }
}
