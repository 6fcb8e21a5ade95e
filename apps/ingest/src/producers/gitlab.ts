import { parseInput, SOURCES } from '@crowsnest/contracts';
import { z } from 'zod';
import { classifyRun, FAILED, getFirstLine, PASSED } from '../domain/classify-run';
import { count, getHostname, id, text } from '../domain/payload-fields';
import { getRequiredHeader, ignoreEventType, type Producer } from './producer';
import { findStandardSignatureError, findTokenError } from './signatures';

const eventTypeSchema = z.object({ object_kind: text, event_name: text });

const pipelineSchema = z.object({
  project: z.object({ id: id.nullish(), path_with_namespace: text, default_branch: text, web_url: text }),
  commit: z.object({ message: text }).nullish(),
  builds: z
    .array(z.object({ id: id.nullish(), name: z.string(), status: text, allow_failure: z.boolean().nullish() }))
    .nullish(),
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

const PURPOSES = new Map([
  ['merge_request_event', 'a merge request'],
  ['external_pull_request_event', 'a pull request'],
  ['parent_pipeline', 'a child pipeline, whose parent has the verdict'],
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
    if (eventType !== 'pipeline' && eventType !== 'Pipeline Hook') return ignoreEventType(eventType, 'pipeline');

    const { project, commit, builds, object_attributes: pipeline } = parseInput(pipelineSchema, payload);
    const source = pipeline.source ?? 'push';
    // A pipeline's own name is optional, and can differ from run to run.
    const workflow = `${pipeline.ref} (${source})`;
    const page = (path: string): string | undefined => (project.web_url ? `${project.web_url}/-/${path}` : undefined);
    return classifyRun(
      {
        repo: project.path_with_namespace,
        repoId: project.id,
        repoHost: getHostname(project.web_url),
        defaultBranch: project.default_branch,
        excludedPurpose: PURPOSES.get(source) ?? (pipeline.tag && source !== 'schedule' && 'a tag'),
        isScheduled: source === 'schedule',
        outcome: pipeline.status,
        source: SOURCES.gitlabCi,
        workflowId: workflow,
        workflowName: workflow,
        isKeyedByBranch: true,
        runId: pipeline.id,
        isAttemptUnknown: true,
        runNumber: pipeline.iid,
        runUrl: pipeline.url ?? page(`pipelines/${pipeline.id}`),
        title: getFirstLine(commit?.message),
        branch: pipeline.ref,
        commit: pipeline.sha,
        finishedAt: pipeline.finished_at,
        failedJobs: builds
          ?.filter((job) => job.status === 'failed' && !job.allow_failure)
          .map((job) => ({ name: job.name, url: job.id && page(`jobs/${job.id}`) })),
      },
      { failed: FAILED, success: PASSED },
      incoming,
    );
  },
};
