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
import { readEvent } from '../reports/read-event';
import type { Ignored, RunReading, Surroundings } from './producer';

type Given = string | null | undefined;
type CopiedFields = Partial<
  Record<Exclude<keyof PlainEvent, 'status' | 'repo' | 'branch' | 'message'>, Given | number>
>;

export interface JobFacts {
  readonly name: string;
  readonly steps?: readonly string[];
  readonly url?: Given;
}

/** A run in a producer's own words. */
export interface RunFacts extends CopiedFields {
  readonly repo: Given;
  /** Absent where the producer need not know of branches, and then the run counts. Null where it names none. */
  readonly branch?: Given;
  readonly defaultBranch?: Given;
  /** Such as `a pull request`. Such a run never counts, since a fork's branch can be named `main`. */
  readonly isFor?: string | false | null;
  /** Such a run counts on any branch. */
  readonly isScheduled?: boolean;
  /** Such a run counts too, and its branch is a tag. */
  readonly isRelease?: boolean;
  /** Whether `workflowId` holds the branch already. */
  readonly isKeyedByBranch?: boolean;
  readonly outcome: Given;
  /** Such as the commit's subject. */
  readonly title?: Given;
  readonly failedJobs?: readonly JobFacts[];
  readonly isAttemptUnknown?: boolean;
}

/** By the producer's word for the outcome. Any other word is no verdict. */
export type Verdicts = Readonly<Record<string, { readonly status: Verdict; readonly verb: string }>>;

export const PASSED = { status: 'success', verb: 'passed' } as const;
export const FAILED = { status: 'failure', verb: 'failed' } as const;

const USUAL_DEFAULT_BRANCHES = ['main', 'master'];
const MAX_JOB_CHARACTERS = 100;

export function judge(facts: RunFacts, verdicts: Verdicts, surroundings: Surroundings): RunReading | Ignored {
  const repo = facts.repo && (parseRepo(facts.repo) || !surroundings.hints.repo) ? facts.repo : surroundings.hints.repo;
  const ignore = (ignored: string): Ignored => ({ ignored, repo: parseRepo(repo ?? '')?.name });

  const reason = reasonToIgnore(facts, surroundings);
  if (reason) return ignore(reason);
  const verdict = facts.outcome && Object.hasOwn(verdicts, facts.outcome) ? verdicts[facts.outcome] : undefined;
  if (!verdict) return ignore(`The run has no verdict: it is ${truncate(facts.outcome ?? 'not finished', 100)}.`);
  if (!repo) return ignore('The payload names no repository: add ?repo=owner/name to the URL.');

  const failedJobs =
    verdict.status === 'failure' ? (facts.failedJobs ?? []).slice(0, LIMITS.failedJobs).map(cleanJob) : [];
  const read = readEvent({
    ...facts,
    repo,
    status: verdict.status,
    workflowId: workflowIdOf(facts, surroundings),
    message: describe(facts, verdict.verb, failedJobs),
  });
  if (read.errors) throw validationError(read.errors);
  return {
    ...read.value,
    failedJobs: failedJobs.length > 0 ? failedJobs : undefined,
    isAttemptUnknown: facts.isAttemptUnknown,
  };
}

export function reasonToIgnore(facts: RunFacts, surroundings: Surroundings): string | undefined {
  const { isFor, branch, isScheduled, isRelease } = facts;
  if (isFor) return `The run is for ${isFor}.`;
  if (isScheduled || isRelease || branch === undefined || isOnDefaultBranch(facts, surroundings)) return undefined;
  if (!branch) return 'The run names no branch.';
  if (surroundings.branchPatterns.some((pattern) => matchesPattern(pattern, branch))) return undefined;
  const advice =
    facts.defaultBranch || surroundings.hints.defaultBranch
      ? ''
      : ' If it is the default, add ?defaultBranch= to the URL.';
  return `The branch ${truncate(branch, LIMITS.nameCharacters)} is not the default branch, and is not in CROWSNEST_BRANCHES.${advice}`;
}

function isOnDefaultBranch({ branch, defaultBranch }: RunFacts, { hints }: Surroundings): boolean {
  const known = defaultBranch || hints.defaultBranch;
  return known ? branch === known : USUAL_DEFAULT_BRANCHES.includes(branch ?? '');
}

/** A workflow has a state of its own on each other branch, and for releases, so that a pass there clears nothing else. */
export function workflowIdOf(facts: RunFacts, surroundings: Surroundings): string | undefined {
  const key = String(facts.workflowId ?? facts.workflowName ?? '');
  if (!key) return undefined;
  // An id past the limit would refuse the run, where a name is only cut.
  const suffix = suffixOf(facts, surroundings).slice(0, LIMITS.nameCharacters / 2);
  return key.slice(0, LIMITS.nameCharacters - suffix.length) + suffix;
}

function suffixOf(facts: RunFacts, surroundings: Surroundings): string {
  const { branch, isRelease, isKeyedByBranch } = facts;
  // Each release has a new tag, so a state for each would never turn green.
  if (isRelease) return '@release';
  if (!branch || isKeyedByBranch || isOnDefaultBranch(facts, surroundings)) return '';
  return branch === 'release' ? '@heads/release' : `@${branch}`;
}

function cleanJob({ name, steps = [], url }: JobFacts): FailedJob {
  const clean = (words: string): string => truncate(words.trim().toWellFormed(), MAX_JOB_CHARACTERS) || 'unnamed';
  return { name: clean(name), steps: steps.slice(0, LIMITS.stepsPerJob).map(clean), url: parseWebUrl(url ?? '') };
}

function describe({ workflowName, branch, title }: RunFacts, verb: string, jobs: readonly FailedJob[]): string {
  const where = branch && !String(workflowName).startsWith(`${branch} (`) ? ` on ${branch}` : '';
  const headline = `${workflowName || 'A workflow'} ${verb}${where}${title && title !== workflowName ? `: ${title}` : ''}`;
  const named = jobs.map(({ name, steps }) => (steps.length > 0 ? `${name} (${steps.join(', ')})` : name));
  return named.length > 0 ? `${headline}\nFailed: ${named.join('; ')}` : headline;
}

export function firstLine(message: Given): string | undefined {
  return message?.trim().split(/\r?\n/, 1)[0];
}
