import * as z from 'zod';

export const livenessSchema = z.object({ status: z.literal('alive') });
export type Liveness = z.infer<typeof livenessSchema>;

export const readinessSchema = z.object({
  status: z.enum(['ready', 'unready']),
  down: z.array(z.string()).describe('The components that are down, such as `ingest: bus`'),
});
export type Readiness = z.infer<typeof readinessSchema>;

export const metricsQuerySchema = z.strictObject({
  only: z.literal('gateway').optional().describe('Leaves out the services behind the gateway'),
});
export type MetricsQuery = z.infer<typeof metricsQuerySchema>;
