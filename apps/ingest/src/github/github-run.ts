/** GitHub's workflow run, which has the same form in webhooks and in the REST API. */
import { PLACEHOLDER_WORKFLOW, SOURCES, type JobResults, type Verdict } from '@crowsnest/contracts';
import * as z from 'zod';
import {
  classifyRun,
  FAILED,
  PASSED,
  type ClassifyContext,
  type RawJob,
  type RawRun,
  type VerdictsByOutcome,
} from '../domain/classify-run';
import type { IgnoredEvent, ParsedRun } from '../domain/parsed-event';
import { count, getHostname, id, text } from '../domain/payload-fields';
import { personSchema, toPeople } from '../domain/run-people';

export const actionSchema = z.object({ action: z.string() });

export const NOT_COMPLETED: IgnoredEvent = { ignored: 'The run has not completed yet.' };

export const githubRepoSchema = z.object({
  id: id.nullish(),
  full_name: z.string(),
  default_branch: text,
  html_url: text,
});
export type GithubRepo = z.infer<typeof githubRepoSchema>;

export const githubRunSchema = z.object({
  id,
  workflow_id: id.nullish(),
  run_number: count,
  run_attempt: count,
  name: text,
  path: text,
  display_title: text,
  event: text,
  status: text,
  conclusion: text,
  html_url: text,
  head_branch: text,
  head_sha: text,
  head_commit: z.object({ author: personSchema }).nullish().catch(undefined),
  actor: personSchema,
  head_repository: z.object({ id: id.nullish() }).nullish(),
  created_at: text,
  updated_at: text,
});
export type GithubRun = z.infer<typeof githubRunSchema>;

export interface GithubRunWithRepo {
  readonly repository: GithubRepo;
  readonly run: GithubRun;
  readonly workflowName?: string | null;
}

export interface RunJobs {
  /** Absent if the run has no jobs, or GitHub does not show them. */
  readonly results?: JobResults;
  readonly failedJobs: readonly RawJob[];
  /** True if the run was cancelled, and failed only because of that. */
  readonly isSuperseded?: boolean;
}

export const UNKNOWN_JOBS: RunJobs = { failedJobs: [] };

const TIMED_OUT = { status: 'failure', verb: 'timed out' } as const;

const VERDICTS: VerdictsByOutcome = {
  success: PASSED,
  failure: FAILED,
  timed_out: TIMED_OUT,
  startup_failure: { status: 'failure', verb: 'failed to start' },
};

/** Returns true if the run's jobs could add something: their names, or that a cancelled run has in fact failed. */
export function needsJobs({ conclusion }: GithubRun): boolean {
  return conclusion === 'failure' || conclusion === 'timed_out' || conclusion === 'cancelled';
}

export function classifyGithubRun(
  given: GithubRunWithRepo,
  context: ClassifyContext,
  { results, failedJobs, isSuperseded }: RunJobs = UNKNOWN_JOBS,
): ParsedRun | IgnoredEvent {
  const raw = toRawRun(given);
  const hasTimedOut = failedJobs.every((job) => job.hasTimedOut);
  const verdicts = failedJobs.length > 0 ? { ...VERDICTS, cancelled: hasTimedOut ? TIMED_OUT : FAILED } : VERDICTS;
  return classifyRun(
    { ...raw, outcome: isSuperseded ? 'cancelled' : raw.outcome, failedJobs, jobs: results },
    verdicts,
    context,
  );
}

/** Returns the verdict that the run has whatever its jobs did. */
export function getListedVerdict({ conclusion }: GithubRun): Verdict | undefined {
  return conclusion && Object.hasOwn(VERDICTS, conclusion) ? VERDICTS[conclusion]?.status : undefined;
}

/** The placeholder is always listed as deleted, so its runs are not judged by the list of workflows. */
export function getListedWorkflowId(run: GithubRun): string | undefined {
  return isPlaceholderRun(run) ? undefined : (run.workflow_id ?? undefined);
}

export function isPlaceholderRun({ path }: GithubRun): boolean {
  return path === PLACEHOLDER_WORKFLOW;
}

function isPagesBuild({ event, path }: GithubRun): boolean {
  return event === 'dynamic' && path?.startsWith('dynamic/pages/') === true;
}

export function toRawRun({ repository, run, workflowName }: GithubRunWithRepo): RawRun {
  return {
    repo: repository.full_name,
    repoId: repository.id,
    repoHost: getHostname(repository.html_url),
    defaultBranch: repository.default_branch,
    excludedPurpose: getExcludedPurpose(run, repository),
    // A repository has one site, which is often built from the branch `gh-pages`.
    countsOnAnyBranch: run.event === 'schedule' || isPagesBuild(run),
    hasFinalId: isPagesBuild(run) || isPlaceholderRun(run),
    isRelease: run.event === 'release',
    outcome: run.conclusion,
    source: SOURCES.githubActions,
    workflowId: getListedWorkflowId(run) ?? run.path,
    // The run's own name can differ from run to run, so it is only a fallback.
    workflowName: isPlaceholderRun(run) ? 'GitHub Actions' : workflowName || run.name || run.path,
    runId: run.id,
    runAttempt: run.run_attempt,
    runNumber: run.run_number,
    runUrl: run.html_url,
    title: run.display_title,
    branch: run.head_branch ?? null,
    commit: run.head_sha,
    ...getPeople(run),
    finishedAt: run.updated_at,
  };
}

export function getPeople({ head_commit, actor }: GithubRun): ReturnType<typeof toPeople> {
  const { name, email } = head_commit?.author ?? {};
  return toPeople({ commitAuthor: name, commitAuthorEmail: email, actor: actor?.login });
}

function getExcludedPurpose(run: GithubRun, repository: GithubRepo): string | undefined {
  const origin = run.head_repository?.id;
  if (run.event?.startsWith('pull_request')) return 'a pull request';
  if (origin && repository.id && origin !== repository.id) return 'a fork';
  if (run.event === 'merge_group') return 'a merge queue';
  return run.event === 'dynamic' && !isPagesBuild(run) ? "a dynamic workflow, such as Dependabot's" : undefined;
}

export function getRepoIdentity(repository: GithubRepo): { repo: string; repoId?: { host: string; id: string } } {
  const host = getHostname(repository.html_url) ?? 'github.com';
  return { repo: repository.full_name, repoId: repository.id ? { host, id: repository.id } : undefined };
}

/** The order of a workflow's runs. */
export interface Rank {
  readonly number: number;
  readonly attempt: number;
}

export function getRank(run: GithubRun): Rank {
  return { number: run.run_number ?? 0, attempt: run.run_attempt ?? 1 };
}

export function compareRanks(a: Rank, b: Rank): number {
  return a.number - b.number || a.attempt - b.attempt;
}
