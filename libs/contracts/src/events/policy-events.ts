import * as z from 'zod';
import { cloudEventSchema } from './cloud-event';

export const POLICY_UPDATED = 'crowsnest.policy.updated.v1';

export const logPolicySchema = z.object({
  version: z.int().describe('Grows with each change. Events may repeat and arrive late, so the highest one stands'),
  rules: z
    .array(
      z.object({
        repo: z.string(),
        readLogs: z.boolean().optional(),
        testArtifacts: z.array(z.string()).optional(),
        allowReruns: z.boolean().optional(),
      }),
    )
    .describe('Every rule that sets one of these fields, the most specific first'),
});
export type LogPolicy = z.infer<typeof logPolicySchema>;

export const policyEventSchema = cloudEventSchema.extend({ type: z.literal(POLICY_UPDATED), data: logPolicySchema });
export type PolicyEvent = z.infer<typeof policyEventSchema>;
