import { parseInput, SOURCES, type JobResults } from '@crowsnest/contracts';
import * as z from 'zod';
import { classifyRun, FAILED, getFirstLine, PASSED } from '../domain/classify-run';
import { count, id, text } from '../domain/payload-fields';
import { personSchema } from '../domain/run-people';
import { ignoreEventType, type Producer } from './producer';
import { findTimestampError, findTokenError, formatMismatch, matchesHmac } from './signatures';

const eventTypeSchema = z.object({ event: z.string() });

const deliverySchema = z.object({
  pipeline: z.object({ id: id.nullish(), name: text, repository: text, default_branch: text }),
  build: z.object({
    id,
    number: count,
    state: z.string(),
    blocked: z.boolean().nullish(),
    blocked_state: text,
    jobs: z.array(z.object({ state: text, soft_failed: z.boolean().nullish() })).nullish(),
    web_url: text,
    message: text,
    branch: text,
    tag: text,
    commit: text,
    author: personSchema,
    creator: personSchema,
    source: text,
    pull_request: z.object({ id: id.nullish() }).nullish(),
    finished_at: text,
  }),
});

/** The webhook names no jobs, so a build that waits at a block step is taken as two: the steps before, and those after. */
const PASSED_UP_TO_BLOCK_STEP: JobResults = {
  failed: [],
  passed: [],
  skipped: ['the part after the block step'],
  isComplete: true,
};

const FAILED_JOB_STATES = new Set<unknown>(['failed', 'timed_out', 'expired']);

export const buildkite: Producer = {
  findSignatureError(request) {
    const given = request.header('x-buildkite-signature');
    if (!given) return findTokenError(request, 'X-Buildkite-Token');
    const parts = new URLSearchParams(given.replace(/\s*,\s*/g, '&'));
    const timestamp = parts.get('timestamp') ?? '';
    return matchesHmac(request, parts.get('signature') ?? '', `${timestamp}.`)
      ? findTimestampError(request, timestamp)
      : formatMismatch('X-Buildkite-Signature');
  },
  read(incoming) {
    const eventType = incoming.header('x-buildkite-event') ?? parseInput(eventTypeSchema, incoming.payload()).event;
    if (eventType !== 'build.finished') return ignoreEventType(eventType, 'build.finished');

    const { pipeline, build } = parseInput(deliverySchema, incoming.payload());
    return classifyRun(
      {
        repo: pipeline.repository,
        defaultBranch: pipeline.default_branch,
        excludedPurpose: build.pull_request?.id ? 'a pull request' : build.tag && 'a tag',
        countsOnAnyBranch: build.source === 'schedule',
        outcome: isOnlyBlocked(build) ? 'blocked' : build.state,
        jobs: build.blocked && build.state === 'passed' ? PASSED_UP_TO_BLOCK_STEP : undefined,
        source: SOURCES.buildkite,
        workflowId: pipeline.id,
        workflowName: pipeline.name,
        runId: build.id,
        isAttemptUnknown: true,
        runNumber: build.number,
        runUrl: build.web_url,
        title: getFirstLine(build.message),
        branch: build.branch ?? null,
        // A build that failed before its checkout still has `HEAD` as its commit.
        commit: build.commit === 'HEAD' ? undefined : build.commit,
        commitAuthor: build.author?.name,
        commitAuthorEmail: build.author?.email,
        actor: build.creator?.name,
        finishedAt: build.finished_at,
      },
      { failed: FAILED, passed: PASSED },
      incoming,
    );
  },
};

/** A block step can be set to show a waiting build as failed. */
function isOnlyBlocked({ state, blocked, blocked_state, jobs }: z.infer<typeof deliverySchema>['build']): boolean {
  const hasFailedJob = jobs?.some((job) => FAILED_JOB_STATES.has(job.state) && !job.soft_failed);
  return state === 'failed' && blocked !== false && blocked_state === 'failed' && !hasFailedJob;
}
