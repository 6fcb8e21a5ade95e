import { z } from 'zod';
import { LIMITS } from '../limits';
import { cloudEventSchema, instantSchema } from './cloud-event';

export const SOURCES = { githubActions: 'github-actions', gitlabCi: 'gitlab-ci', unnamed: 'custom' } as const;

export const verdictSchema = z.enum(['failure', 'success']);
export type Verdict = z.infer<typeof verdictSchema>;

// zod counts UTF-16 units, and a character can take two.
const name = z
  .string()
  .min(1)
  .max(2 * LIMITS.nameCharacters);

/** What a producer said about one finished run. */
export const runDetailsSchema = z.object({
  source: name,
  workflowId: name.optional(),
  workflowName: name.optional(),
  runId: name.optional(),
  runAttempt: z.int().min(1),
  runNumber: z.int().min(0).optional(),
  runUrl: z.string().max(LIMITS.urlCharacters).optional(),
  message: z
    .string()
    .max(2 * LIMITS.messageCharacters)
    .optional(),
  branch: name.optional(),
  commit: name.optional(),
  finishedAt: instantSchema.optional(),
});
export type RunDetails = z.infer<typeof runDetailsSchema>;

/** The one clean form of a run, whichever door it came through. */
export const runSchema = runDetailsSchema.extend({
  repo: name,
  repoId: z.object({ host: name, id: name }).optional().describe("The producer's own id, which survives a rename"),
  status: verdictSchema,
  reportId: z.string().min(1).describe('Tells reports apart where there is no run id'),
  acceptedAt: instantSchema,
  via: name.describe('The door: `api`, `kafka` or `github-webhook`'),
  reportedBy: name.optional().describe('The login, where a token was used'),
  allowedRepos: z.array(name).optional().describe("The token's patterns: the run changes no ticket outside them"),
});
export type Run = z.infer<typeof runSchema>;

export const RUN_FINISHED = 'crowsnest.run.finished.v1';

export const runEventSchema = cloudEventSchema.extend({ type: z.literal(RUN_FINISHED), data: runSchema });
export type RunEvent = z.infer<typeof runEventSchema>;
