/** What the fake GitLab holds, and how its API describes each thing. */

export interface FakeGitlabJob {
  readonly id: number;
  readonly name: string;
  readonly status: 'failed' | 'success' | 'running' | 'manual' | 'canceled' | 'skipped';
  readonly allow_failure?: boolean;
  readonly failure_reason?: string;
  readonly finished_at?: string;
  /** Absent if the job has no log. */
  readonly trace?: string;
  readonly tests?: readonly { name: string; classname: string; status: 'success' | 'failed'; system_output?: string }[];
}

export interface FakeProject {
  readonly id: number;
  /** Such as `acme/platform/api`. */
  path: string;
  /** GitLab redirects these. */
  formerPaths?: string[];
  defaultBranch?: string;
  createdAt?: string;
  isArchived?: boolean;
  /** A date. GitLab also adds `-deletion_scheduled-` and the id to the path of such a project. */
  markedForDeletionOn?: string;
  topics?: string[];
  /** GitLab shows this only if the token may read the original. */
  isFork?: boolean;
  isCiDisabled?: boolean;
  /** The token sees the project, but may not read its pipelines. */
  isDenied?: boolean;
  /** The path of a group that the project is shared with. */
  sharedWith?: string;
  deletedBranches?: string[];
}

export type FakePipelineStatus = FakeGitlabJob['status'];

export interface FakePipeline {
  readonly id: number;
  readonly project: FakeProject;
  readonly sha: string;
  /** Only the latest try of each job. */
  jobs: FakeGitlabJob[];
  /** If absent, it follows from the jobs. */
  status?: FakePipelineStatus;
  readonly ref?: string;
  readonly isTag?: boolean;
  readonly source?: string;
  readonly parent?: FakePipeline;
  readonly createdAt?: string;
  updatedAt?: string;
  finishedAt?: string;
  /** Its branch is one on which the token may not run pipelines. */
  readonly isProtected?: boolean;
  retryCount?: number;
}

const LONG_AGO = '2020-01-01T00:00:00.000Z';

export function getNamespace({ path }: FakeProject): string {
  return path.slice(0, path.lastIndexOf('/'));
}

export function describeProject(project: FakeProject, url: string, isUserNamespace: boolean): object {
  const { id, path, defaultBranch = 'main', createdAt = LONG_AGO } = project;
  const name = path.split('/').at(-1);
  return {
    id,
    name,
    path: name,
    path_with_namespace: path,
    namespace: { full_path: getNamespace(project), kind: isUserNamespace ? 'user' : 'group' },
    default_branch: defaultBranch,
    web_url: `${url}/${path}`,
    created_at: createdAt,
    // It never moves here, which is how a real one looks within the hour, or with only scheduled pipelines.
    last_activity_at: createdAt,
    archived: project.isArchived ?? false,
    marked_for_deletion_on: project.markedForDeletionOn ?? null,
    topics: project.topics ?? [],
    builds_access_level: project.isCiDisabled ? 'disabled' : 'enabled',
    forked_from_project: project.isFork ? { id: 1 } : undefined,
  };
}

function getPipelineStatus({ status, jobs }: FakePipeline): FakePipelineStatus {
  return status ?? (jobs.some((job) => job.status === 'failed' && !job.allow_failure) ? 'failed' : 'success');
}

/** A list has neither the finish time nor `tag`. */
export function describeListedPipeline(pipeline: FakePipeline, url: string): Record<string, string | number> {
  const { id, project, sha, ref = 'main', parent, createdAt = LONG_AGO, updatedAt = createdAt } = pipeline;
  return {
    id,
    iid: id,
    project_id: project.id,
    sha,
    ref,
    status: getPipelineStatus(pipeline),
    source: parent ? 'parent_pipeline' : (pipeline.source ?? 'push'),
    created_at: createdAt,
    updated_at: updatedAt,
    web_url: `${url}/${project.path}/-/pipelines/${id}`,
  };
}

export function describePipeline(pipeline: FakePipeline, url: string): object {
  return {
    ...describeListedPipeline(pipeline, url),
    tag: pipeline.isTag ?? false,
    user: { id: 1, username: 'root', name: 'Administrator' },
    finished_at: pipeline.finishedAt ?? null,
  };
}

export function describeJob(job: FakeGitlabJob): object {
  const { id, name, status, allow_failure = false, failure_reason = 'script_failure', finished_at = null } = job;
  return { id, name, status, allow_failure, failure_reason: status === 'failed' ? failure_reason : null, finished_at };
}
