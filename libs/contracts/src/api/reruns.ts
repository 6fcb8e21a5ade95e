import * as z from 'zod';
import { timestampSchema } from '../common/timestamp';
import { LIMITS } from '../limits';
import { failedRunSchema, type FailedRun } from './signatures';

export const rerunRequestSchema = z.strictObject({
  confirm: z
    .boolean()
    .describe('Must be true to re-run anything. With false, the response only says what would happen'),
});
export type RerunRequest = z.infer<typeof rerunRequestSchema>;

export const rerunReceiptSchema = z
  .object({
    queuedCount: z.int().describe('The runs that will be re-run, or that would be without `confirm`'),
    repeatedCount: z.int().describe('The runs that were left out because their re-run has been requested already'),
    refusedCount: z.int(),
    refused: z
      .array(z.object({ repo: z.string(), reason: z.string() }))
      .describe(`The first ${LIMITS.pageItems} that cannot be re-run`),
  })
  .meta({ id: 'RerunReceipt' });
export type RerunReceipt = z.infer<typeof rerunReceiptSchema>;

export const RERUN_STATUSES = ['queued', 'started', 'refused', 'skipped', 'unknown'] as const;

export const rerunSchema = z
  .object({
    id: z.string(),
    ticketId: z.uuid(),
    repo: z.string(),
    run: failedRunSchema,
    status: z
      .enum(RERUN_STATUSES)
      .describe("`started` if the host accepted it. `unknown` if the host's answer did not arrive"),
    reason: z.string().nullable(),
    requestedBy: z.string(),
    requestedAt: timestampSchema,
  })
  .meta({ id: 'Rerun' });
export type Rerun = z.infer<typeof rerunSchema>;

/** A ticket's red runs, which the gateway looks up for the diagnosis service. */
export interface RedRuns {
  readonly ticketId: string;
  readonly repo: string;
  readonly team?: string | null;
  readonly runs: readonly FailedRun[];
}
