import { z } from 'zod';
import { timestampSchema } from '../common/timestamp';
import { LIMITS } from '../limits';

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
export const runTextSchema = z
  .string()
  .min(1)
  .max(2 * LIMITS.nameCharacters);
export const runLinkSchema = z.string().max(LIMITS.urlCharacters);

export const failedJobSchema = z.object({
  name: runTextSchema,
  steps: z.array(runTextSchema).max(LIMITS.stepsPerJob).describe('The steps that failed'),
  url: runLinkSchema.optional(),
});
export type FailedJob = z.infer<typeof failedJobSchema>;

/** What a producer said about one finished run. */
export const runDetailsSchema = z.object({
  source: runTextSchema,
  workflowId: runTextSchema.optional(),
  workflowName: runTextSchema.optional(),
  runId: runTextSchema.optional(),
  runAttempt: z.int().min(1),
  runNumber: z.int().min(0).optional(),
  runUrl: runLinkSchema.optional(),
  message: z
    .string()
    .max(2 * LIMITS.messageCharacters)
    .optional(),
  branch: runTextSchema.optional(),
  commit: runTextSchema.optional(),
  finishedAt: timestampSchema.optional(),
  failedJobs: z.array(failedJobSchema).max(LIMITS.failedJobs).optional(),
});
export type RunDetails = z.infer<typeof runDetailsSchema>;
