import { z } from 'zod';
import { LIMITS } from '../limits';
import { cloudEventSchema, timestampSchema } from './cloud-event';
import { traceparentSchema } from './trace';

export const SOURCES = {
  githubActions: 'github-actions',
  gitlabCi: 'gitlab-ci',
  giteaActions: 'gitea-actions',
  forgejoActions: 'forgejo-actions',
  buildkite: 'buildkite',
  circleci: 'circleci',
  jenkins: 'jenkins',
  cdevents: 'cdevents',
  unnamed: 'custom',
} as const;

export const verdictSchema = z.enum(['failure', 'success']);
export type Verdict = z.infer<typeof verdictSchema>;

// zod counts UTF-16 units, and a character can take two.
const name = z
  .string()
  .min(1)
  .max(2 * LIMITS.nameCharacters);
const link = z.string().max(LIMITS.urlCharacters);

export const failedJobSchema = z.object({
  name,
  steps: z.array(name).max(LIMITS.stepsPerJob).describe('Those that failed'),
  url: link.optional(),
});
export type FailedJob = z.infer<typeof failedJobSchema>;

/** What a producer said about one finished run. */
export const runDetailsSchema = z.object({
  source: name,
  workflowId: name.optional(),
  workflowName: name.optional(),
  runId: name.optional(),
  runAttempt: z.int().min(1),
  runNumber: z.int().min(0).optional(),
  runUrl: link.optional(),
  message: z
    .string()
    .max(2 * LIMITS.messageCharacters)
    .optional(),
  branch: name.optional(),
  commit: name.optional(),
  finishedAt: timestampSchema.optional(),
  failedJobs: z.array(failedJobSchema).max(LIMITS.failedJobs).optional(),
});
export type RunDetails = z.infer<typeof runDetailsSchema>;

export const repoNewsSchema = z.object({
  repo: name,
  repoId: z.object({ host: name, id: name }).optional().describe("The producer's own id, which survives a rename"),
  acceptedAt: timestampSchema,
  via: name.describe('The door, such as `api`, `kafka`, `watch` or `github-webhook`'),
});
export type RepoNews = z.infer<typeof repoNewsSchema>;

/** The one clean form of a run, whichever door it came through. */
export const runSchema = runDetailsSchema.extend({
  ...repoNewsSchema.shape,
  repoUrl: link.optional().describe("The repository's page, where its host is known"),
  status: verdictSchema,
  reportId: z.string().min(1).describe('Tells reports apart where there is no run id'),
  isAttemptUnknown: z
    .boolean()
    .optional()
    .describe('The producer numbers no attempts, so `finishedAt` tells them apart'),
  startedAfter: timestampSchema
    .optional()
    .describe('From a producer whose run numbers can restart: it began no earlier'),
  queueId: name.optional().describe('From such a producer: tells apart two runs that had one number'),
  isBaseline: z.boolean().optional().describe("From a watch's first poll, of which nobody is told"),
  reportedBy: name.optional().describe('The login, where a token was used'),
  traceparent: traceparentSchema,
  allowedRepos: z.array(name).optional().describe("The token's patterns: the run changes no ticket outside them"),
});
export type Run = z.infer<typeof runSchema>;

const workflowListSchema = repoNewsSchema.extend({
  source: name,
  activeIds: z.array(name),
  retiredIds: z.array(name).describe('Deleted, or disabled by a person'),
  isComplete: z.boolean().describe('If so, a workflow in neither list has been deleted'),
});
export type WorkflowList = z.infer<typeof workflowListSchema>;

export const RUN_FINISHED = 'crowsnest.run.finished.v1';
/** Archived or deleted at its host. */
export const REPO_RETIRED = 'crowsnest.repository.retired.v1';
/** It goes by this name at its host, and is not archived. */
export const REPO_CONFIRMED = 'crowsnest.repository.confirmed.v1';
/** Which of its workflows can run. */
export const WORKFLOWS_LISTED = 'crowsnest.workflows.listed.v1';

/** The subject is the lower-cased name of the repository. */
export const runEventSchema = z.discriminatedUnion('type', [
  cloudEventSchema.extend({ type: z.literal(RUN_FINISHED), data: runSchema }),
  cloudEventSchema.extend({ type: z.literal(REPO_RETIRED), data: repoNewsSchema }),
  cloudEventSchema.extend({ type: z.literal(REPO_CONFIRMED), data: repoNewsSchema }),
  cloudEventSchema.extend({ type: z.literal(WORKFLOWS_LISTED), data: workflowListSchema }),
]);
export type RunEvent = z.infer<typeof runEventSchema>;
