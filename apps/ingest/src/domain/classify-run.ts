/** The rules that every producer shares: which branches count, and what a ticket says of a run. */
import {
  LIMITS,
  matchesPattern,
  parseRepo,
  validationError,
  truncate,
  parseWebUrl,
  type FailedJob,
  type PlainEvent,
  type Verdict,
} from '@crowsnest/contracts';
import { parsePlainEvent } from './parse-plain-event';
import type { IgnoredEvent, ParsedRun, ClassifyContext } from '../producers/producer';

type Given = string | null | undefined;
type CopiedFields = Partial<
  Record<Exclude<keyof PlainEvent, 'status' | 'repo' | 'branch' | 'message'>, Given | number>
>;

export interface RawJob {
  readonly name: string;
  readonly steps?: readonly string[];
  readonly url?: Given;
}

/** A run in a producer's own words. */
export interface RawRun extends CopiedFields {
  readonly repo: Given;
  /** Absent where the producer need not know of branches, and then the run counts. Null where it names none. */
  readonly branch?: Given;
  readonly defaultBranch?: Given;
  /** Such as `a pull request`. Such a run never counts, since a fork's branch can be named `main`. */
  readonly excludedPurpose?: string | false | null;
  /** Such a run counts on any branch. */
  readonly isScheduled?: boolean;
  /** Such a run counts too, and its branch is a tag. */
  readonly isRelease?: boolean;
  /** Whether `workflowId` holds the branch already. */
  readonly isKeyedByBranch?: boolean;
  readonly outcome: Given;
  /** Such as the commit's subject. */
  readonly title?: Given;
  readonly failedJobs?: readonly RawJob[];
  readonly isAttemptUnknown?: boolean;
}

/** By the producer's word for the outcome. Any other word is no verdict. */
export type VerdictsByOutcome = Readonly<Record<string, { readonly status: Verdict; readonly verb: string }>>;

export const PASSED = { status: 'success', verb: 'passed' } as const;
export const FAILED = { status: 'failure', verb: 'failed' } as const;

const USUAL_DEFAULT_BRANCHES = ['main', 'master'];
const MAX_JOB_CHARACTERS = 100;

export function classifyRun(
  facts: RawRun,
  verdicts: VerdictsByOutcome,
  context: ClassifyContext,
): ParsedRun | IgnoredEvent {
  const repo = facts.repo && (parseRepo(facts.repo) || !context.hints.repo) ? facts.repo : context.hints.repo;
  const ignore = (ignored: string): IgnoredEvent => ({ ignored, repo: parseRepo(repo ?? '')?.name });

  const reason = findReasonToIgnore(facts, context);
  if (reason) return ignore(reason);
  const verdict = facts.outcome && Object.hasOwn(verdicts, facts.outcome) ? verdicts[facts.outcome] : undefined;
  if (!verdict) return ignore(`The run has no verdict: it is ${truncate(facts.outcome ?? 'not finished', 100)}.`);
  if (!repo) return ignore('The payload names no repository: add ?repo=owner/name to the URL.');

  const failedJobs =
    verdict.status === 'failure' ? (facts.failedJobs ?? []).slice(0, LIMITS.failedJobs).map(cleanJob) : [];
  const read = parsePlainEvent({
    ...facts,
    repo,
    status: verdict.status,
    workflowId: buildWorkflowId(facts, context),
    message: describe(facts, verdict.verb, failedJobs),
  });
  if (read.errors) throw validationError(read.errors);
  return {
    ...read.value,
    failedJobs: failedJobs.length > 0 ? failedJobs : undefined,
    isAttemptUnknown: facts.isAttemptUnknown,
  };
}

export function findReasonToIgnore(facts: RawRun, context: ClassifyContext): string | undefined {
  const { excludedPurpose, branch, isScheduled, isRelease } = facts;
  if (excludedPurpose) return `The run is for ${excludedPurpose}.`;
  if (isScheduled || isRelease || branch === undefined || isOnDefaultBranch(facts, context)) return undefined;
  if (!branch) return 'The run names no branch.';
  if (context.branchPatterns.some((pattern) => matchesPattern(pattern, branch))) return undefined;
  const advice =
    facts.defaultBranch || context.hints.defaultBranch ? '' : ' If it is the default, add ?defaultBranch= to the URL.';
  return `The branch ${truncate(branch, LIMITS.nameCharacters)} is not the default branch, and is not in CROWSNEST_BRANCHES.${advice}`;
}

function isOnDefaultBranch({ branch, defaultBranch }: RawRun, { hints }: ClassifyContext): boolean {
  const known = defaultBranch || hints.defaultBranch;
  return known ? branch === known : USUAL_DEFAULT_BRANCHES.includes(branch ?? '');
}

/** A workflow has a state of its own on each other branch, and for releases, so that a pass there clears nothing else. */
export function buildWorkflowId(facts: RawRun, context: ClassifyContext): string | undefined {
  const key = String(facts.workflowId ?? facts.workflowName ?? '');
  if (!key) return undefined;
  // An id past the limit would refuse the run, where a name is only cut.
  const suffix = suffixOf(facts, context).slice(0, LIMITS.nameCharacters / 2);
  return key.slice(0, LIMITS.nameCharacters - suffix.length) + suffix;
}

function suffixOf(facts: RawRun, context: ClassifyContext): string {
  const { branch, isRelease, isKeyedByBranch } = facts;
  // Each release has a new tag, so a state for each would never turn green.
  if (isRelease) return '@release';
  if (!branch || isKeyedByBranch || isOnDefaultBranch(facts, context)) return '';
  return branch === 'release' ? '@heads/release' : `@${branch}`;
}

function cleanJob({ name, steps = [], url }: RawJob): FailedJob {
  const clean = (words: string): string => truncate(words.trim().toWellFormed(), MAX_JOB_CHARACTERS) || 'unnamed';
  return { name: clean(name), steps: steps.slice(0, LIMITS.stepsPerJob).map(clean), url: parseWebUrl(url ?? '') };
}

function describe({ workflowName, branch, title }: RawRun, verb: string, jobs: readonly FailedJob[]): string {
  const where = branch && !String(workflowName).startsWith(`${branch} (`) ? ` on ${branch}` : '';
  const headline = `${workflowName || 'A workflow'} ${verb}${where}${title && title !== workflowName ? `: ${title}` : ''}`;
  const named = jobs.map(({ name, steps }) => (steps.length > 0 ? `${name} (${steps.join(', ')})` : name));
  return named.length > 0 ? `${headline}\nFailed: ${named.join('; ')}` : headline;
}

export function getFirstLine(message: Given): string | undefined {
  return message?.trim().split(/\r?\n/, 1)[0];
}
