import { parseInput, SOURCES } from '@crowsnest/contracts';
import * as z from 'zod';
import { classifyRun, FAILED, PASSED } from '../domain/classify-run';
import { count, id, text } from '../domain/payload-fields';
import { personSchema } from '../domain/run-people';
import { ignoreEventType, type Producer } from './producer';
import { findHmacError } from './signatures';

const eventTypeSchema = z.object({ type: z.string() });

const deliverySchema = z.object({
  happened_at: text,
  project: z.object({ id: id.nullish(), slug: text }).nullish(),
  workflow: z.object({ id, name: text, url: text, status: text, stopped_at: text }),
  pipeline: z.object({
    number: count,
    trigger: z.object({ type: text }).nullish(),
    // A project has either `vcs` or `trigger_parameters`, depending on how it is connected to its repository.
    vcs: z
      .object({
        origin_repository_url: text,
        target_repository_url: text,
        branch: text,
        revision: text,
        commit: z.object({ subject: text, author: personSchema }).nullish(),
      })
      .nullish(),
    trigger_parameters: z
      .object({ git: z.object({ checkout_url: text, branch: text, checkout_sha: text }).nullish() })
      .nullish(),
  }),
});

export const circleci: Producer = {
  findSignatureError: (request) => findHmacError(request, 'Circleci-Signature', 'v1='),
  read(incoming) {
    const eventType = incoming.header('circleci-event-type') ?? parseInput(eventTypeSchema, incoming.payload()).type;
    if (eventType !== 'workflow-completed') return ignoreEventType(eventType, 'workflow-completed');

    const { project, workflow, pipeline, happened_at } = parseInput(deliverySchema, incoming.payload());
    const { vcs } = pipeline;
    const git = pipeline.trigger_parameters?.git;
    const branch = vcs?.branch || git?.branch || null;
    const isFork =
      vcs?.origin_repository_url &&
      vcs.target_repository_url &&
      vcs.origin_repository_url !== vcs.target_repository_url;
    return classifyRun(
      {
        repo: vcs?.target_repository_url || git?.checkout_url,
        excludedPurpose: isFork ? 'a fork' : branch === null && 'a tag or an unknown branch',
        countsOnAnyBranch: pipeline.trigger?.type?.startsWith('schedule'),
        outcome: workflow.status,
        source: SOURCES.circleci,
        // Several projects can build one repository, and each numbers its own pipelines.
        origin: project?.id ?? project?.slug,
        workflowName: workflow.name,
        runId: workflow.id,
        isAttemptUnknown: true,
        runNumber: pipeline.number,
        runUrl: workflow.url,
        title: vcs?.commit?.subject,
        branch,
        commit: vcs?.revision || git?.checkout_sha,
        commitAuthor: vcs?.commit?.author?.name,
        commitAuthorEmail: vcs?.commit?.author?.email,
        finishedAt: workflow.stopped_at ?? happened_at,
      },
      {
        failed: FAILED,
        error: FAILED,
        unauthorized: { status: 'failure', verb: 'was not authorized' },
        success: PASSED,
      },
      incoming,
    );
  },
};
