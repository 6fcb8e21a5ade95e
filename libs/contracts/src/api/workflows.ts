import { z } from 'zod';
import { pageQuerySchema } from '../common/paging';
import { timestampSchema } from '../common/timestamp';
import { repoNameSchema } from '../text/repo-name';
import { verdictSchema } from './runs';

export const redWorkflowSchema = z
  .object({
    source: z.string(),
    workflowId: z.string().nullable(),
    workflowName: z.string().nullable(),
    branch: z.string().nullable(),
    runUrl: z.string().nullable().describe('The link to its latest run'),
    redSince: timestampSchema.describe('When its first red run finished, or its expected run fell due'),
    lastGreenCommit: z.string().nullable(),
    firstRedCommit: z.string().nullable(),
    isSilent: z.boolean().describe('Whether it has missed a run that `expectRuns` asks for'),
    isFlaky: z.boolean().describe('Whether it failed and then passed on one commit, within 30 days of its latest run'),
  })
  .meta({ id: 'RedWorkflow' });
export type RedWorkflow = z.infer<typeof redWorkflowSchema>;

export const workflowSchema = z
  .object({
    repo: z.string(),
    ...redWorkflowSchema.shape,
    status: verdictSchema.describe('The verdict of its latest run'),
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
  })
  .meta({ id: 'Workflow' });
export type Workflow = z.infer<typeof workflowSchema>;

export const workflowQuerySchema = pageQuerySchema.extend({
  repo: repoNameSchema.optional().describe('The whole name, in any letter case; without it, every repository'),
});
export type WorkflowQuery = z.infer<typeof workflowQuerySchema>;
