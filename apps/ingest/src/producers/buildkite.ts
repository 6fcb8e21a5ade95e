import { parseInput, SOURCES } from '@crowsnest/contracts';
import { z } from 'zod';
import { count, id, text } from './fields';
import { FAILED, firstLine, judge, PASSED } from './judge';
import { otherKind, type Producer } from './producer';
import { faultOfAge, faultOfToken, isSigned, mismatch } from './signatures';

const kindSchema = z.object({ event: z.string() });

const deliverySchema = z.object({
  pipeline: z.object({ id: id.nullish(), name: text, repository: text, default_branch: text }),
  build: z.object({
    id,
    number: count,
    state: z.string(),
    blocked: z.boolean().nullish(),
    web_url: text,
    message: text,
    branch: text,
    tag: text,
    commit: text,
    source: text,
    pull_request: z.object({ id: id.nullish() }).nullish(),
    finished_at: text,
  }),
});

export const buildkite: Producer = {
  faultOfSignature(request) {
    const given = request.header('x-buildkite-signature');
    if (!given) return faultOfToken(request, 'X-Buildkite-Token');
    const parts = new URLSearchParams(given.replace(/\s*,\s*/g, '&'));
    const timestamp = parts.get('timestamp') ?? '';
    return isSigned(request, parts.get('signature') ?? '', `${timestamp}.`)
      ? faultOfAge(request, timestamp)
      : mismatch('X-Buildkite-Signature');
  },
  read(incoming) {
    const kind = incoming.header('x-buildkite-event') ?? parseInput(kindSchema, incoming.payload()).event;
    if (kind !== 'build.finished') return otherKind(kind, 'build.finished');

    const { pipeline, build } = parseInput(deliverySchema, incoming.payload());
    return judge(
      {
        repo: pipeline.repository,
        defaultBranch: pipeline.default_branch,
        isFor: build.pull_request?.id ? 'a pull request' : build.tag && 'a tag',
        isScheduled: build.source === 'schedule',
        // At a manual gate a build "passes" before its last steps have run.
        outcome: build.blocked && build.state === 'passed' ? 'blocked' : build.state,
        source: SOURCES.buildkite,
        workflowId: pipeline.id,
        workflowName: pipeline.name,
        runId: build.id,
        isAttemptUnknown: true,
        runNumber: build.number,
        runUrl: build.web_url,
        title: firstLine(build.message),
        branch: build.branch ?? null,
        // A build that failed before its checkout still has the word that it was started with.
        commit: build.commit === 'HEAD' ? undefined : build.commit,
        finishedAt: build.finished_at,
      },
      { failed: FAILED, passed: PASSED },
      incoming,
    );
  },
};
