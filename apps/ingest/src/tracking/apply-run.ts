/** Brings what ingest remembers about a workflow up to date with one run, and reads the jobs that this calls for. */
import type { TrackedWorkflow } from '@crowsnest/entities';
import type { ClassifyContext } from '../domain/classify-run';
import type { IgnoredEvent, ParsedRun } from '../domain/parsed-event';
import {
  classifyGithubRun,
  compareRanks,
  getRank,
  needsJobs,
  type GithubRun,
  type GithubRunWithRepo,
} from '../github/github-run';
import type { RunLookups } from './run-lookups';
import {
  addFailure,
  addPass,
  clearJobs,
  hasRedJobBefore,
  setUnread,
  toGithubRun,
  withoutRun,
} from './tracked-workflow';

export interface RunInput {
  readonly given: GithubRunWithRepo;
  readonly context: ClassifyContext;
  readonly lookups: RunLookups;
}

export interface AppliedRun {
  readonly workflow: TrackedWorkflow;
  readonly run: ParsedRun | IgnoredEvent;
  /** Other runs whose jobs have just been read. They are to be published first, and in this order. */
  readonly others: readonly ParsedRun[];
}

/** First asks again for the jobs that GitHub did not return earlier. */
export async function applyRun(input: RunInput, before: TrackedWorkflow): Promise<AppliedRun> {
  const { run } = input.given;
  let workflow = before;
  const others: ParsedRun[] = [];
  for (const unread of withoutRun([...before.unread, ...before.passes.filter((pass) => pass.needsJobs)], run)) {
    const applied = await applyOne(input, workflow, toGithubRun(unread, run));
    ({ workflow } = applied);
    others.push(...applied.others, ...withJobs(applied.run));
  }
  const own = await applyOne(input, workflow, run);
  return { ...own, others: [...others, ...own.others] };
}

function applyOne(input: RunInput, workflow: TrackedWorkflow, run: GithubRun): Promise<AppliedRun> {
  return run.conclusion === 'success' ? applyPass(input, workflow, run) : applyOtherRun(input, workflow, run);
}

/** If GitHub does not answer, the jobs stay red here, so that the next run asks again. */
async function applyPass(
  { given, context, lookups }: RunInput,
  before: TrackedWorkflow,
  run: GithubRun,
): Promise<AppliedRun> {
  const isNeeded = hasRedJobBefore(before, getRank(run));
  const jobs = isNeeded ? await lookups.readJobs(run) : undefined;
  const isUnread = isNeeded && !jobs;
  const workflow = addPass(isUnread ? before : clearJobs(before, getRank(run), jobs?.results), run, isUnread);
  return { workflow, run: classifyGithubRun({ ...given, run }, context, jobs), others: [] };
}

/** A failure that arrives late may have been cleared already, so the newer passes are read until one has done that. */
async function applyOtherRun(input: RunInput, before: TrackedWorkflow, run: GithubRun): Promise<AppliedRun> {
  const { given, context, lookups } = input;
  const jobs = needsJobs(run) ? await lookups.readJobs(run) : undefined;
  const parsed = classifyGithubRun({ ...given, run }, context, jobs);
  let workflow = setUnread(before, run, needsJobs(run) && !jobs);
  if ('ignored' in parsed) return { workflow, run: parsed, others: [] };

  workflow = addFailure(workflow, run, jobs?.results);
  const others: ParsedRun[] = [];
  for (const pass of before.passes.filter((known) => compareRanks(known, getRank(run)) > 0)) {
    const applied = await applyPass(input, workflow, toGithubRun(pass, run));
    ({ workflow } = applied);
    others.push(...withJobs(applied.run));
  }
  return { workflow, run: parsed, others };
}

function withJobs(run: ParsedRun | IgnoredEvent): ParsedRun[] {
  return 'ignored' in run || !run.jobs ? [] : [run];
}
