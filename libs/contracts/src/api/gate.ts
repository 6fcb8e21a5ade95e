import { z } from 'zod';
import { repoScopeSchema } from '../common/fields';
import { LIMITS } from '../limits';
import { redWorkflowSchema } from './workflows';

export const gateQuerySchema = z.strictObject({
  repo: repoScopeSchema.describe('A name, or a pattern such as `acme/shop-*`'),
});
export type GateQuery = z.infer<typeof gateQuerySchema>;

export const failingWorkflowsSchema = z
  .object({
    repoCount: z.int().describe('The number of known repositories that match'),
    failingCount: z.int(),
    failing: z
      .array(z.object({ repo: z.string(), ...redWorkflowSchema.shape }))
      .describe(`The first ${LIMITS.pageItems}, by repository`),
  })
  .meta({ id: 'FailingWorkflows' });
export type FailingWorkflows = z.infer<typeof failingWorkflowsSchema>;

export const gateSchema = z
  .object({
    repo: z.string(),
    isOpen: z.boolean().describe('True only if there is no reason against a deploy'),
    repoCount: z.int().describe('The number of known repositories that match'),
    reasons: z.array(z.object({ kind: z.enum(['red', 'unknown', 'watch']), message: z.string() })),
  })
  .meta({ id: 'Gate' });
export type Gate = z.infer<typeof gateSchema>;
