import { parseInput, SOURCES } from '@crowsnest/contracts';
import { standardSignature } from '@crowsnest/platform';
import { z } from 'zod';
import { count, getHostname, id, getRequiredHeader, text } from './fields';
import { FAILED, getFirstLine, classifyRun, PASSED } from '../domain/classify-run';
import { ignoreEventType, type Producer, type SignedRequest } from './producer';
import { findTimestampError, findTokenError, isSameSecret, formatMismatch } from './signatures';

const kindSchema = z.object({ object_kind: text, event_name: text });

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
    const ofToken = findTokenError(request, 'X-Gitlab-Token');
    return ofToken && request.header('webhook-signature') ? faultOfStandardSignature(request) : ofToken;
  },
  deliveryIdHeader: 'idempotency-key',
  read(incoming) {
    const payload = incoming.payload();
    const { object_kind, event_name } = parseInput(kindSchema, payload);
    const kind = object_kind ?? event_name ?? getRequiredHeader(incoming.header, 'X-Gitlab-Event');
    if (kind !== 'pipeline' && kind !== 'Pipeline Hook') return ignoreEventType(kind, 'pipeline');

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

function faultOfStandardSignature(request: SignedRequest): string | undefined {
  const [messageId = '', timestamp = '', given = ''] = ['id', 'timestamp', 'signature'].map((name) =>
    request.header(`webhook-${name}`),
  );
  const expected = request.secrets.map((secret) => standardSignature(secret, messageId, timestamp, request.body));
  const matchesHmac = given.split(' ', 5).some((signature) => expected.some((own) => isSameSecret(signature, own)));
  return matchesHmac ? findTimestampError(request, timestamp) : formatMismatch('Webhook-Signature');
}
