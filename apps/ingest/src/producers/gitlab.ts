import { parseInput, parseRepo, parseTimestamp, SOURCES, toFailureReason, type JobResults } from '@crowsnest/contracts';
import { latest } from '@crowsnest/utils';
import * as z from 'zod';
import {
  classifyRun,
  FAILED,
  getFirstLine,
  isListedBranch,
  PASSED,
  type ClassifyContext,
} from '../domain/classify-run';
import type { ParsedEvent, RemovedWorkflows } from '../domain/parsed-event';
import { count, getHostname, id, text } from '../domain/payload-fields';
import { personSchema } from '../domain/run-people';
import { getRequiredHeader, ignoreEventType, type Producer } from './producer';
import { findStandardSignatureError, findTokenError } from './signatures';

const eventTypeSchema = z.object({ object_kind: text, event_name: text });

const projectSchema = z.object({ id: id.nullish(), path_with_namespace: text, default_branch: text, web_url: text });
const pushSchema = z.object({ project: projectSchema, ref: z.string(), after: z.string() });

const jobSchema = z.object({
  id: id.nullish(),
  name: z.string(),
  status: text,
  allow_failure: z.boolean().nullish(),
  failure_reason: text,
  finished_at: text,
});
type Job = z.infer<typeof jobSchema>;

const pipelineSchema = z.object({
  project: projectSchema,
  commit: z.object({ message: text, author: personSchema }).nullish(),
  user: personSchema,
  merge_request: z.object({}).nullish(),
  source_pipeline: z.object({ pipeline_id: id.nullish() }).nullish(),
  builds: z.array(jobSchema).nullish(),
  object_attributes: z.object({
    id,
    iid: count,
    url: text,
    ref: z.string(),
    tag: z.boolean().nullish(),
    sha: text,
    source: text,
    status: z.string(),
    finished_at: text,
  }),
});

export const EXCLUDED_PURPOSES = new Map([
  ['merge_request_event', 'a merge request'],
  ['external_pull_request_event', 'a pull request'],
]);

export const gitlab: Producer = {
  findSignatureError(request) {
    const tokenError = findTokenError(request, 'X-Gitlab-Token');
    return tokenError && request.header('webhook-signature') ? findStandardSignatureError(request) : tokenError;
  },
  deliveryIdHeader: 'idempotency-key',
  read(incoming) {
    const payload = incoming.payload();
    const { object_kind, event_name } = parseInput(eventTypeSchema, payload);
    const eventType = object_kind ?? event_name ?? getRequiredHeader(incoming.header, 'X-Gitlab-Event');
    if (eventType === 'pipeline' || eventType === 'Pipeline Hook') return readPipeline(payload, incoming);
    return (eventType === 'push' && readDeletedBranch(payload)) || ignoreEventType(eventType, 'pipeline');
  },
};

/** A watch passes what it has read from the API in the same form. */
export function readPipeline(payload: unknown, context: ClassifyContext): ParsedEvent {
  const {
    project,
    commit,
    user,
    merge_request,
    source_pipeline,
    builds,
    object_attributes: pipeline,
  } = parseInput(pipelineSchema, payload);
  const { ref, status } = pipeline;
  const source = pipeline.source ?? 'push';
  const isChild = source === 'parent_pipeline';
  // A pipeline's own name is optional, and can differ from run to run.
  const workflow = `${ref} (${source})`;
  const page = (path: string): string | undefined => (project.web_url ? `${project.web_url}/-/${path}` : undefined);
  // A pipeline passes only if every job that failed was allowed to.
  const jobs = getLatestAttempts(builds ?? []).map((job) =>
    status === 'success' ? { ...job, allow_failure: true } : job,
  );
  const results = toJobResults(jobs);
  // The payload says neither which schedule started a pipeline, nor which file a child was made from.
  const identifiesPipeline = isChild || source === 'schedule' || undefined;
  const parsed = classifyRun(
    {
      repo: project.path_with_namespace,
      repoId: project.id,
      repoHost: getHostname(project.web_url),
      defaultBranch: project.default_branch,
      excludedPurpose:
        isChild && merge_request
          ? 'a merge request'
          : (EXCLUDED_PURPOSES.get(source) ?? (pipeline.tag && source !== 'schedule' && 'a tag')),
      countsOnAnyBranch: source === 'schedule',
      outcome: status === 'manual' ? getWaitingPipelineStatus(jobs, results) : status,
      source: SOURCES.gitlabCi,
      workflowId: workflow,
      workflowName: workflow,
      hasFinalId: true,
      runId: pipeline.id,
      parentRunId: isChild ? source_pipeline?.pipeline_id : undefined,
      isAttemptUnknown: true,
      runNumber: pipeline.iid,
      runUrl: pipeline.url ?? page(`pipelines/${pipeline.id}`),
      title: getFirstLine(commit?.message),
      branch: ref,
      commit: pipeline.sha,
      commitAuthor: commit?.author?.name,
      commitAuthorEmail: commit?.author?.email,
      actor: user?.username,
      // A waiting pipeline has no finish time, or still has the one from before a job was retried.
      finishedAt: (status === 'manual' && getLastFinishTime(jobs)) || pipeline.finished_at,
      failedJobs: jobs.filter(hasFailed).map((job) => ({
        name: job.name,
        url: job.id && page(`jobs/${job.id}`),
        reason: toFailureReason(job.failure_reason),
      })),
      jobs: jobs.length > 0 || (builds && identifiesPipeline) ? { ...results, identifiesPipeline } : undefined,
    },
    { failed: FAILED, success: PASSED },
    context,
  );
  const followsDefaultBranch = source !== 'schedule' && ref === project.default_branch && !isListedBranch(ref, context);
  return 'ignored' in parsed || !followsDefaultBranch ? parsed : { ...parsed, followsDefaultBranch };
}

/** A job that was retried can be listed once for each try. */
function getLatestAttempts(jobs: readonly Job[]): Job[] {
  const oldestFirst = jobs.toSorted((a, b) => Number(a.id) - Number(b.id) || 0);
  return [...new Map(oldestFirst.map((job) => [job.name, job])).values()];
}

function hasFailed({ status, allow_failure }: Job): boolean {
  return status === 'failed' && !allow_failure;
}

/** The list is never complete, because GitLab omits the jobs that its rules leave out. */
function toJobResults(jobs: readonly Job[]): JobResults {
  const hasPassed = (job: Job): boolean => job.status === 'success' || (job.status === 'failed' && !hasFailed(job));
  const getNames = (matches: (job: Job) => boolean): string[] => jobs.filter(matches).map(({ name }) => name);
  const skipped = getNames((job) => !hasFailed(job) && !hasPassed(job));
  return { failed: getNames(hasFailed), passed: getNames(hasPassed), skipped, isComplete: false };
}

/** A pipeline that waits at a manual job is judged by the jobs that have run. */
function getWaitingPipelineStatus(jobs: readonly Job[], { failed, passed }: JobResults): string {
  if (failed.length > 0) return 'failed';
  return passed.length > 0 && !jobs.some(({ status }) => status === 'canceled') ? 'success' : 'manual';
}

function getLastFinishTime(jobs: readonly Job[]): string | undefined {
  return latest(jobs.map(({ finished_at }) => parseTimestamp(finished_at ?? '')));
}

/** GitLab reports a deleted branch as a push to the commit 000…0. */
function readDeletedBranch(payload: unknown): RemovedWorkflows | undefined {
  const { project, ref = '', after = '' } = pushSchema.safeParse(payload).data ?? {};
  const repo = parseRepo(project?.path_with_namespace ?? '')?.name;
  if (!repo || !/^0+$/.test(after) || !ref.startsWith('refs/heads/')) return undefined;
  const repoId = project?.id ? { host: getHostname(project.web_url) ?? 'gitlab.com', id: project.id } : undefined;
  return { removed: { repo, repoId, branch: ref.slice('refs/heads/'.length) } };
}
