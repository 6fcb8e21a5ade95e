import type { GitlabPollState } from '@crowsnest/entities';
import { findReasonToIgnore, type ClassifyContext } from '../domain/classify-run';
import type { ParsedRun } from '../domain/parsed-event';
import { EXCLUDED_PURPOSES, readPipeline } from '../producers/gitlab';
import {
  undefinedIfNotFound,
  type GitlabApi,
  type Job,
  type ListedPipeline,
  type Pipeline,
  type Project,
} from './gitlab-api';

export interface ProjectTask {
  readonly project: Project;
  readonly state: GitlabPollState;
  /** A first poll counts only the latest verdict of each workflow on the ticket. */
  readonly isFirst: boolean;
  readonly context: ClassifyContext;
  readonly now: string;
}

/** A pipeline that waits at a manual job is judged by the jobs that have run. */
const VERDICT_STATUSES = new Set(['success', 'failed', 'manual']);

export function mayHaveVerdict({ status }: ListedPipeline): boolean {
  return VERDICT_STATUSES.has(status);
}

export function isRunning(pipeline: ListedPipeline): boolean {
  return !mayHaveVerdict(pipeline) && pipeline.status !== 'canceled' && pipeline.status !== 'skipped';
}

/** The list does not say whether a ref is a tag, so a pipeline that passes this test may still be ignored. */
export function mayCount({ ref, source }: ListedPipeline, { project, context }: ProjectTask): boolean {
  const run = {
    repo: project.path_with_namespace,
    branch: ref,
    defaultBranch: project.default_branch,
    excludedPurpose: EXCLUDED_PURPOSES.get(source ?? ''),
    countsOnAnyBranch: source === 'schedule',
    outcome: undefined,
  };
  return findReasonToIgnore(run, context) === undefined;
}

/** Turns listed pipelines into the runs that their webhooks would give, and keeps track of what it has read. */
export class PipelineReader {
  readonly handled: GitlabPollState['handled'];
  readonly parents: GitlabPollState['parents'];
  readonly verdicts: GitlabPollState['verdicts'];
  /** The ids of the pipelines that changed while they were being read. The next poll reads them again. */
  readonly changedIds = new Set<string>();

  constructor(
    private readonly api: GitlabApi,
    private readonly task: ProjectTask,
  ) {
    const { handled, parents, verdicts } = task.state;
    this.handled = { ...handled };
    this.parents = { ...parents };
    this.verdicts = { ...verdicts };
  }

  isHandled({ id, updated_at }: ListedPipeline): boolean {
    return this.handled[id] === updated_at;
  }

  markHandled({ id, updated_at }: ListedPipeline): void {
    if (!this.changedIds.has(id)) this.handled[id] = updated_at;
  }

  /** Returns undefined if the pipeline has no verdict, does not count, or has been deleted. */
  async read(listed: ListedPipeline, withJobs = true): Promise<ParsedRun | undefined> {
    const { project, context } = this.task;
    if (!mayHaveVerdict(listed)) return undefined;
    const jobs = withJobs ? await undefinedIfNotFound(this.api.listJobs(project, listed.id)) : undefined;
    if (withJobs && !jobs) return undefined;
    const pipeline = await undefinedIfNotFound(this.api.getPipeline(project, listed.id));
    if (!pipeline) return undefined;
    // After a retry, the jobs may be those of another attempt than the verdict.
    if (pipeline.updated_at !== listed.updated_at) return void this.changedIds.add(listed.id);

    const parsed = readPipeline(toPayload(project, pipeline, jobs, this.parents[pipeline.id]), context);
    if (!('status' in parsed)) return undefined;
    this.setVerdict(pipeline, parsed);
    // A pass without a list of jobs would clear every job that is red, including those that it did not run.
    return withJobs ? parsed : { ...parsed, jobs: { failed: [], passed: [], skipped: [], isComplete: false } };
  }

  /** Adds the runs of the children that have changed, and of their children, to `runs`. */
  async readChildren(parent: ListedPipeline, runs: ParsedRun[]): Promise<void> {
    const children = (await undefinedIfNotFound(this.api.listChildren(this.task.project, parent.id))) ?? [];
    for (const child of children) {
      this.parents[child.id] = parent.id;
      if (!this.isHandled(child) && !isRunning(child)) await this.readWithChildren(child, runs);
    }
  }

  /** Adds each run to `runs` as soon as it is read, so that a call that fails later loses none. */
  async readWithChildren(listed: ListedPipeline, runs: ParsedRun[]): Promise<void> {
    const run = await this.read(listed);
    if (run) runs.push(run);
    await this.readChildren(listed, runs);
    this.markHandled(listed);
  }

  private setVerdict({ id, ref, tag }: Pipeline, { workflowId = '', status }: ParsedRun): void {
    const pipelineId = Number(id);
    if (pipelineId < (this.verdicts[workflowId]?.pipelineId ?? 0)) return;
    const branch = tag || ref === this.task.project.default_branch ? undefined : ref;
    this.verdicts[workflowId] = { pipelineId, isRed: status === 'failure', branch };
  }
}

function toPayload(project: Project, pipeline: Pipeline, jobs: readonly Job[] | undefined, parentId?: string): object {
  const commit = jobs?.[0]?.commit;
  return {
    project,
    user: pipeline.user,
    commit: commit && { message: commit.message, author: { name: commit.author_name, email: commit.author_email } },
    source_pipeline: { pipeline_id: parentId },
    builds: jobs,
    object_attributes: { ...pipeline, url: pipeline.web_url },
  };
}
