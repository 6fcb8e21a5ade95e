/** Reads the claims of a CI job's OIDC token, whose signature has been checked. */
import {
  ApiError,
  describeFieldError,
  isLoopbackHost,
  LIMITS,
  repoNameSchema,
  SOURCES,
  truncate,
  validate,
  type IssuerKind,
  type VerifiedRun,
} from '@crowsnest/contracts';
import * as z from 'zod';

export interface JobClaims {
  readonly run: VerifiedRun;
  readonly jobId?: string;
  readonly isProtected: boolean;
  /** For example, `a pull request`. Such a job never counts, whatever its branch is called. */
  readonly excludedPurpose?: string;
}

const BRANCH_PREFIX = 'refs/heads/';

/**
 * Other events, such as `pull_request_target`, `workflow_run` and `issue_comment`, have the default branch as their ref
 * even if the job tests a pull request.
 */
const GITHUB_EVENTS = new Set(['push', 'schedule', 'workflow_dispatch', 'repository_dispatch']);
const GITLAB_SOURCES = new Set(['push', 'schedule', 'web', 'api', 'trigger', 'pipeline', 'parent_pipeline']);

// Both systems send most numbers and all booleans as strings.
const id = z.union([z.string().min(1).max(LIMITS.nameCharacters), z.int()], { error: 'is required' }).transform(String);
const count = z.coerce.number().int().min(1);
const text = z.string().min(1);
const isTrue = z
  .unknown()
  .optional()
  .transform((value) => value === 'true' || value === true);

const githubClaimsSchema = z.object({
  repository: repoNameSchema,
  repository_id: id.optional(),
  workflow: text.optional(),
  run_id: id,
  run_number: count.optional(),
  run_attempt: count.default(1),
  check_run_id: id.optional(),
  event_name: text,
  ref: text,
  ref_protected: isTrue,
  sha: id,
});

const gitlabClaimsSchema = z.object({
  project_path: repoNameSchema,
  project_id: id.optional(),
  job_project_path: repoNameSchema.optional(),
  pipeline_id: id,
  pipeline_source: text,
  job_id: id.optional(),
  ref: text,
  ref_type: text,
  ref_path: text.optional(),
  ref_protected: isTrue,
  sha: id,
});

/** Returns an error if the claims are not those of a job of this kind. */
export function readJobClaims(kind: IssuerKind, issuer: string, payload: unknown): JobClaims | ApiError {
  const parse = <T>(schema: z.ZodType<T>, read: (claims: T, issuer: URL) => JobClaims): JobClaims | ApiError => {
    const checked = validate(schema, payload);
    if (!checked.errors) return read(checked.value, new URL(issuer));
    const details = checked.errors.map(describeFieldError).join('; ');
    return new ApiError('unauthenticated', `The token does not have the claims of a ${kind} job: ${details}.`);
  };
  return kind === SOURCES.githubActions ? parse(githubClaimsSchema, readGithub) : parse(gitlabClaimsSchema, readGitlab);
}

function readGithub(claims: z.infer<typeof githubClaimsSchema>, issuer: URL): JobClaims {
  const { repository, run_id, event_name, ref } = claims;
  const server = findGithubServer(issuer);
  const isBranch = ref.startsWith(BRANCH_PREFIX);
  return {
    run: {
      source: SOURCES.githubActions,
      repo: repository,
      repoId: claims.repository_id,
      repoHost: server?.hostname,
      workflowName: claims.workflow && shorten(claims.workflow),
      runId: run_id,
      runAttempt: claims.run_attempt,
      runNumber: claims.run_number,
      runUrl: server && `${server.origin}/${repository}/actions/runs/${run_id}`,
      branch: shorten(isBranch ? ref.slice(BRANCH_PREFIX.length) : ref),
      commit: claims.sha,
    },
    jobId: claims.check_run_id,
    isProtected: claims.ref_protected,
    excludedPurpose: !GITHUB_EVENTS.has(event_name)
      ? `the event ${shorten(event_name)}`
      : isBranch
        ? undefined
        : `${shorten(ref)}, which is not a branch`,
  };
}

/** Returns the server that hosts the repositories, if the issuer's URL has a form that tells it. */
function findGithubServer({ origin, hostname, pathname }: URL): URL | undefined {
  if (pathname === '/_services/token') return new URL(origin);
  if (hostname === 'token.actions.githubusercontent.com') return new URL('https://github.com');
  const tenant = /^token\.actions\.([\w-]+\.ghe\.com)$/.exec(hostname)?.[1];
  return tenant ? new URL(`https://${tenant}`) : undefined;
}

function readGitlab(claims: z.infer<typeof gitlabClaimsSchema>, issuer: URL): JobClaims {
  // In a merge request's pipeline, `project_path` is the source project, even if the job runs in the target.
  const { project_path, job_project_path: repo = project_path, pipeline_id, ref } = claims;
  // A loopback address is not the name under which the server's webhooks and links know it.
  const server = isLoopbackHost(issuer.hostname) ? undefined : issuer;
  // The webhook and the CLI name the workflow in the same way.
  const workflow = shorten(`${ref} (${claims.pipeline_source})`);
  return {
    run: {
      source: SOURCES.gitlabCi,
      repo,
      repoId: repo === project_path ? claims.project_id : undefined,
      repoHost: server?.hostname,
      workflowId: workflow,
      workflowName: workflow,
      runId: pipeline_id,
      runAttempt: 1,
      runUrl: server && `${server.href.replace(/\/$/, '')}/${repo}/-/pipelines/${pipeline_id}`,
      branch: shorten(ref),
      commit: claims.sha,
    },
    jobId: claims.job_id,
    isProtected: claims.ref_protected,
    excludedPurpose: repo === project_path ? getGitlabPurpose(claims) : 'a fork',
  };
}

function getGitlabPurpose(claims: z.infer<typeof gitlabClaimsSchema>): string | undefined {
  const { pipeline_source, ref, ref_type, ref_path = BRANCH_PREFIX + ref } = claims;
  if (!GITLAB_SOURCES.has(pipeline_source)) return `the pipeline source ${shorten(pipeline_source)}`;
  if (ref_type !== 'branch' || ref_path !== BRANCH_PREFIX + ref) return `${shorten(ref)}, which is not a branch`;
  // The token of a child pipeline does not say what started its parent.
  return pipeline_source === 'parent_pipeline' && !claims.ref_protected
    ? "a child pipeline on an unprotected branch, which may be a merge request's"
    : undefined;
}

function shorten(name: string): string {
  return truncate(name.toWellFormed(), LIMITS.nameCharacters);
}
