/**
 * A signature is a kind of error and its subject, such as `host:registry.example.com`. Failures of different
 * repositories that share one probably have one cause.
 */
import * as z from 'zod';
import { timestampSchema } from '../common/timestamp';

export type SignatureKind = 'action' | 'workflow' | 'image' | 'package' | 'runner' | 'host' | 'rule';

export const SIGNATURE_STATUSES = ['red', 'other', 'recovered', 'resolved', 'removed'] as const;
export const signatureStatusSchema = z
  .enum(SIGNATURE_STATUSES)
  .describe(
    '`red` for this reason; red for an `other` reason now; `recovered` by a passing run; `resolved` or ignored without one; or `removed` from the cause by a person, or by a better diagnosis',
  );
export type SignatureStatus = z.infer<typeof signatureStatusSchema>;

export const failedRunSchema = z.object({
  source: z.string(),
  runId: z.string(),
  runAttempt: z.int(),
  workflowName: z.string().optional(),
  runUrl: z.string().optional(),
  finishedAt: timestampSchema,
});
export type FailedRun = z.infer<typeof failedRunSchema>;

/** A repository's latest failures that have one signature. */
export const ticketSignatureSchema = z.object({
  signature: z.string(),
  causeId: z.string().nullable(),
  status: signatureStatusSchema,
  firstFailedAt: timestampSchema,
  lastFailedAt: timestampSchema,
  endedAt: timestampSchema.optional().describe('When it stopped being red for this reason'),
  failureIds: z.array(z.string()),
  diagnosisId: z.string().optional().describe('Of the first failure. Absent if a person put the ticket in the cause'),
  headline: z.string().optional(),
  runs: z.array(failedRunSchema).describe('The runs that are red for this reason'),
});
export type TicketSignature = z.infer<typeof ticketSignatureSchema>;

export function parseSignature(signature: string): { kind: SignatureKind; subject: string } {
  const colon = signature.indexOf(':');
  return { kind: signature.slice(0, colon) as SignatureKind, subject: signature.slice(colon + 1) };
}
