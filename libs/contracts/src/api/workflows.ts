import * as z from 'zod';
import { pageQuerySchema } from '../common/paging';
import { timestampSchema } from '../common/timestamp';
import { LIMITS } from '../limits';
import { repoNameSchema } from '../text/repo-name';
import { ticketDiagnosisSchema } from './diagnoses';
import { verdictSchema } from './runs';

export const redWorkflowSchema = z
  .object({
    source: z.string(),
    workflowId: z.string().nullable(),
    workflowName: z.string().nullable(),
    origin: z.string().optional().describe('The server or project within which its names and numbers are unique'),
    repoUrl: z.string().optional().describe("The repository's page on the host that the workflow builds from"),
    branch: z.string().nullable(),
    runUrl: z.string().nullable().describe('The link to the run that decides its verdict'),
    redSince: timestampSchema.describe('When its first red run finished, or its expected run fell due'),
    isStartUnknown: z.boolean().optional().describe('If true, it may have been red since before `redSince`'),
    redJobs: z
      .array(z.string())
      .optional()
      .describe(`Up to ${LIMITS.failedJobs} jobs that failed and have not passed since`),
    note: z
      .string()
      .optional()
      .describe('Why it is red in spite of later runs, as in "backend has not run since it failed"'),
    diagnosis: ticketDiagnosisSchema.optional().describe('Why the run that decides its verdict failed'),
    causeId: z.string().optional().describe('The cause for which it is red'),
    lastGreenCommit: z.string().nullable(),
    firstRedCommit: z.string().nullable(),
    firstRedCommitAuthor: z.string().optional().describe('A suspect: the run may have failed for another reason'),
    firstRedActor: z.string().optional().describe('Who started the first red run'),
    isSilent: z.boolean().describe('Whether it has missed a run that `expectRuns` asks for'),
    isFlaky: z.boolean().describe('Whether it failed and then passed on one commit, within 30 days of its latest run'),
  })
  .meta({ id: 'RedWorkflow' });
export type RedWorkflow = z.infer<typeof redWorkflowSchema>;

const recentRunSchema = z.object({
  status: verdictSchema,
  finishedAt: timestampSchema.describe('In whole seconds'),
  label: z.string().nullable().describe("The run's number or, if it has none, its id"),
  runAttempt: z.int(),
  runUrl: z.string().nullable().describe('Kept only for the latest few failures'),
});
export type RecentRun = z.infer<typeof recentRunSchema>;

export const workflowSchema = z
  .object({
    repo: z.string(),
    key: z.string().describe('Identifies it within its repository'),
    ...redWorkflowSchema.shape,
    status: verdictSchema.describe('`failure` while a job that failed has not passed again'),
    runId: z.string().nullable(),
    runAttempt: z.int(),
    runNumber: z.int().nullable(),
    commit: z.string().nullable(),
    finishedAt: timestampSchema.describe('When the run was accepted, if its producer gave no time'),
    isRed: z.boolean().describe('False for a failure that is ignored, or that a person has resolved'),
    redSince: timestampSchema.nullable(),
    passingSince: timestampSchema.nullable(),
    isIgnored: z.boolean(),
    flakeCount: z.int(),
    recentRuns: z.array(recentRunSchema).describe(`Its last ${LIMITS.recentRunsShown} runs, newest first`),
  })
  .meta({ id: 'Workflow' });
export type Workflow = z.infer<typeof workflowSchema>;

export const workflowQuerySchema = pageQuerySchema.extend({
  repo: repoNameSchema.optional().describe('The whole name, in any letter case; without it, every repository'),
});
export type WorkflowQuery = z.infer<typeof workflowQuerySchema>;

export const removeWorkflowQuerySchema = z.strictObject({ repo: repoNameSchema });
export type RemoveWorkflowQuery = z.infer<typeof removeWorkflowQuerySchema>;

/** For messages. */
export function getWorkflowLabel({
  workflowName,
  workflowId,
}: Partial<Pick<RedWorkflow, 'workflowName' | 'workflowId'>>): string {
  return workflowName ?? workflowId ?? 'The unnamed workflow';
}
