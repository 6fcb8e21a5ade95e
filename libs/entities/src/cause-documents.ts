/** The JSON documents about signatures, causes and re-runs. */
import { prioritySchema, RERUN_STATUSES, signatureStatusSchema, ticketStatusSchema } from '@crowsnest/contracts';
import * as z from 'zod';

const failedRunSchema = z.object({
  source: z.string(),
  runId: z.string(),
  runAttempt: z.number(),
  workflowName: z.string().optional(),
  runUrl: z.string().optional(),
  finishedAt: z.string(),
});

/** `TicketSignature` in `contracts` explains the fields. */
export const storedSignatureSchema = z.object({
  signature: z.string(),
  causeId: z.string().nullable(),
  status: signatureStatusSchema,
  firstFailedAt: z.string(),
  lastFailedAt: z.string(),
  endedAt: z.string().optional(),
  failureIds: z.array(z.string()),
  diagnosisId: z.string().optional(),
  headline: z.string().optional(),
  runs: z.array(failedRunSchema),
});

export const causeMemberSchema = storedSignatureSchema.omit({ signature: true, causeId: true }).extend({
  ticketId: z.string(),
  repo: z.string(),
  team: z.string().nullable(),
  priority: prioritySchema,
  isSnoozed: z.boolean(),
  /** Set if it has failed anew since `firstFailedAt`, after it had stopped being red for the cause. */
  failedAgainAt: z.string().optional(),
});
/** What one ticket says about one signature. */
export type CauseMember = z.infer<typeof causeMemberSchema>;

export const memberRecordSchema = z.object({
  ticketVersion: z.number(),
  latest: causeMemberSchema,
  /** The last cause that the ticket joined, and what that cause counts it as. */
  joined: z.object({ causeId: z.string(), member: causeMemberSchema }).optional(),
});
export type MemberRecord = z.infer<typeof memberRecordSchema>;

export const signatureStateSchema = z.object({
  /** The signature's latest causes. Only these can still change. */
  causeIds: z.array(z.string()),
  /** The tickets whose latest report has not been counted in a cause. */
  waiting: z.array(z.string()),
  /** The versions that the last transaction gave to a cause and to the records of tickets, by their ids. */
  written: z.record(z.string(), z.number()).optional(),
});
export type SignatureState = z.infer<typeof signatureStateSchema>;

export const storedCauseSchema = z.object({
  id: z.string(),
  signature: z.string(),
  status: ticketStatusSchema,
  originalTitle: z.string(),
  title: z.string().nullable(),
  note: z.string().nullable(),
  assignee: z.string().nullable(),
  counts: z.record(signatureStatusSchema, z.number()),
  /** Each team with its number of repositories. */
  teams: z.array(z.tuple([z.string(), z.number()])),
  firstMember: causeMemberSchema.pick({
    ticketId: true,
    repo: true,
    firstFailedAt: true,
    diagnosisId: true,
    headline: true,
  }),
  /** One window before its earliest failure. A failure before this belongs to some earlier event. */
  windowStart: z.string(),
  /** When a repository last stopped being red for it, by the runs' own times. */
  lastEndedAt: z.string().optional(),
  createdAt: z.string(),
  updatedAt: z.string(),
});
export type StoredCause = z.infer<typeof storedCauseSchema>;

export const storedRerunSchema = z.object({
  id: z.string(),
  ticketId: z.string(),
  repo: z.string(),
  run: failedRunSchema,
  /** Set if it was requested for a whole cause. */
  cause: z.object({ id: z.string(), signature: z.string() }).optional(),
  status: z.enum(RERUN_STATUSES),
  reason: z.string().nullable(),
  requestedBy: z.string(),
  requestedAt: z.string(),
});
export type StoredRerun = z.infer<typeof storedRerunSchema>;

/** `isSending` is set before the host is called, so that a crash cannot cause a second call. */
export const queuedRerunSchema = z.object({ rerun: storedRerunSchema, isSending: z.boolean() });
export type QueuedRerun = z.infer<typeof queuedRerunSchema>;
