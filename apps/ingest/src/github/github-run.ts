/** GitHub's workflow run, which has the same form in webhooks and in the REST API. */
import { SOURCES } from '@crowsnest/contracts';
import { z } from 'zod';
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

const VERDICTS: VerdictsByOutcome = {
  success: PASSED,
  failure: FAILED,
  timed_out: { status: 'failure', verb: 'timed out' },
  startup_failure: { status: 'failure', verb: 'failed to start' },
};

/** Returns true if the run's jobs could add something: their names, or that a cancelled run has in fact failed. */
export function needsJobs({ conclusion }: GithubRun): boolean {
  return conclusion === 'failure' || conclusion === 'timed_out' || conclusion === 'cancelled';
}

export function classifyGithubRun(
  given: GithubRunWithRepo,
  context: ClassifyContext,
  failedJobs: readonly RawJob[] = [],
): ParsedRun | IgnoredEvent {
  const verdicts = failedJobs.length > 0 ? { ...VERDICTS, cancelled: FAILED } : VERDICTS;
  return classifyRun({ ...toRawRun(given), failedJobs }, verdicts, context);
}

export function toRawRun({ repository, run, workflowName }: GithubRunWithRepo): RawRun {
  return {
    repo: repository.full_name,
    repoId: repository.id,
    repoHost: getHostname(repository.html_url),
    defaultBranch: repository.default_branch,
    excludedPurpose: getExcludedPurpose(run, repository),
    isScheduled: run.event === 'schedule',
    isRelease: run.event === 'release',
    outcome: run.conclusion,
    source: SOURCES.githubActions,
    workflowId: run.workflow_id ?? run.path,
    // The run's own name can differ from run to run, so it is only a fallback.
    workflowName: workflowName || run.name || run.path,
    runId: run.id,
    runAttempt: run.run_attempt,
    runNumber: run.run_number,
    runUrl: run.html_url,
    title: run.display_title,
    branch: run.head_branch ?? null,
    commit: run.head_sha,
    finishedAt: run.updated_at,
  };
}

function getExcludedPurpose(
  run: Pick<GithubRun, 'event' | 'head_repository'>,
  repository: GithubRepo,
): string | undefined {
  const origin = run.head_repository?.id;
  if (run.event?.startsWith('pull_request')) return 'a pull request';
  if (origin && repository.id && origin !== repository.id) return 'a fork';
  if (run.event === 'merge_group') return 'a merge queue';
  return run.event === 'dynamic' ? "a dynamic workflow, such as Dependabot's" : undefined;
}

export function getRepoIdentity(repository: GithubRepo): { repo: string; repoId?: { host: string; id: string } } {
  const host = getHostname(repository.html_url) ?? 'github.com';
  return { repo: repository.full_name, repoId: repository.id ? { host, id: repository.id } : undefined };
}
