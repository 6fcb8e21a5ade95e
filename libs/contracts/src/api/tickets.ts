import { z } from 'zod';
import { instantSchema } from '../events/cloud-event';
import { runDetailsSchema, verdictSchema } from '../events/run-events';
import { LIMITS } from '../limits';
import { repoNameSchema } from '../text/repo-name';
import { pageQuerySchema } from './paging';

export const TICKET_STATUSES = ['open', 'done'] as const;
export const ticketStatusSchema = z.enum(TICKET_STATUSES);
export type TicketStatus = z.infer<typeof ticketStatusSchema>;

const typedStatus = z.preprocess(
  (typed) => (typeof typed === 'string' ? typed.trim().toLowerCase() : typed),
  ticketStatusSchema,
);

export const ticketSchema = z
  .object({
    id: z.uuid(),
    status: ticketStatusSchema,
    title: z.string(),
    description: z.string().nullable(),
    createdAt: instantSchema,
    updatedAt: instantSchema,
    lastSeenAt: instantSchema,
    occurrenceCount: z.int().min(1),
    source: z.string(),
    repo: z.string(),
    workflowName: z.string().nullable(),
    runId: z.string().nullable(),
    runUrl: z.string().nullable(),
    lastStatus: z.literal('failure'),
    message: z.string().nullable(),
    fingerprint: z.string().describe('The lower-cased name of the repository'),
    mergedInto: z.uuid().nullable().describe('The ticket that carries on, after a rename met it'),
    version: z.int().min(1).describe('Grows by one with each change; also the `ETag`'),
  })
  .meta({ id: 'Ticket' });
export type Ticket = z.infer<typeof ticketSchema>;

export const ticketQuerySchema = pageQuerySchema.extend({
  status: typedStatus.optional(),
  repo: repoNameSchema.optional().describe('The whole name, in any letter case'),
  owner: z.string().trim().max(LIMITS.nameCharacters).optional().describe('The first part of the name'),
});
export type TicketQuery = z.infer<typeof ticketQuerySchema>;

export const ticketPatchSchema = z.strictObject({ status: typedStatus.optional() });
export type TicketPatch = z.infer<typeof ticketPatchSchema>;

export const ticketChangeTypeSchema = z.enum(['opened', 'failed', 'reopened', 'resolved', 'renamed', 'merged']);

export const historyEntrySchema = z
  .object({
    version: z.int().min(1).describe("The ticket's version after this change"),
    type: ticketChangeTypeSchema,
    at: instantSchema,
    actor: z.string().nullable().describe('The login, where a token was used'),
    via: z.string().describe('The door: `api`, `kafka` or `github-webhook`'),
    run: runDetailsSchema.optional().describe('The failure that this entry counted'),
    previousRepo: z.string().optional().describe('The name before a rename'),
    mergedInto: z.uuid().optional(),
  })
  .meta({ id: 'HistoryEntry' });
export type HistoryEntry = z.infer<typeof historyEntrySchema>;

export const workflowSchema = z
  .object({
    repo: z.string(),
    source: z.string(),
    workflowId: z.string().nullable(),
    workflowName: z.string().nullable(),
    status: verdictSchema,
    runId: z.string().nullable(),
    runAttempt: z.int(),
    runNumber: z.int().nullable(),
    runUrl: z.string().nullable(),
    branch: z.string().nullable(),
    commit: z.string().nullable(),
    finishedAt: instantSchema.describe('When the run was accepted, if its producer gave no time'),
  })
  .meta({ id: 'Workflow' });
export type Workflow = z.infer<typeof workflowSchema>;

export const workflowQuerySchema = pageQuerySchema.extend({
  repo: repoNameSchema.optional().describe('The whole name, in any letter case; without it, every repository'),
});
export type WorkflowQuery = z.infer<typeof workflowQuerySchema>;
