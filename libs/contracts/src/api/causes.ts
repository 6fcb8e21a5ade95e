import * as z from 'zod';
import { ApiError } from '../common/api-error';
import { keywordSchema, lineSchema } from '../common/fields';
import { pageQuerySchema } from '../common/paging';
import { timestampSchema } from '../common/timestamp';
import { LIMITS } from '../limits';
import { excerptLineSchema } from './diagnoses';
import { prioritySchema } from './priority';
import { signatureStatusSchema } from './signatures';
import { TICKET_STATUSES, ticketPatchSchema, ticketStatusSchema } from './tickets';

export const CAUSE_LIMITS = {
  titleCharacters: 300,
  noteCharacters: 4_000,
  teams: 500,
  /** The repositories that a cause's own document lists. The others are in its list of repositories. */
  reposShown: 50,
  /** The repositories that a message about a cause carries. */
  reposPerMessage: 50,
  /** The repositories that share a signature without being in a cause yet. */
  waitingRepos: 200,
  signaturesPerTicket: 10,
} as const;

export const causeRepoSchema = z
  .object({
    ticketId: z.uuid(),
    repo: z.string(),
    team: z.string().nullable(),
    priority: prioritySchema,
    status: signatureStatusSchema,
    isSnoozed: z.boolean(),
    failedAt: timestampSchema.describe('When it first failed for this reason'),
    failedAgainAt: timestampSchema.nullable().describe('When it last turned red for this reason again'),
    headline: z.string().nullable().describe('Null if a person put it in the cause'),
  })
  .meta({ id: 'CauseRepo' });
export type CauseRepo = z.infer<typeof causeRepoSchema>;

export const causeSchema = z
  .object({
    id: z.uuid(),
    title: z.string(),
    status: ticketStatusSchema.describe('`open` while one of its repositories is red for it'),
    signature: z.string(),
    repoCount: z.int(),
    redCount: z.int().describe('The repositories that are still red for it'),
    recoveredCount: z.int().describe('The repositories whose failed workflows have passed since'),
    otherCount: z.int().describe('The repositories that are red for another reason now'),
    resolvedCount: z.int().describe('The repositories that were resolved or ignored without a passing run'),
    teams: z.array(z.string()),
    firstFailure: z.object({
      at: timestampSchema,
      repo: z.string(),
      ticketId: z.uuid(),
      diagnosisId: z.string().nullable(),
      headline: z.string().nullable(),
    }),
    note: z.string().nullable(),
    assignee: z.string().nullable(),
    createdAt: timestampSchema,
    updatedAt: timestampSchema,
    closedAt: timestampSchema.nullable(),
  })
  .meta({ id: 'Cause' });
export type Cause = z.infer<typeof causeSchema>;

export const causeDetailsSchema = causeSchema
  .extend({
    excerpt: z.array(excerptLineSchema).describe("From the first failure's log, for as long as its diagnosis is kept"),
    keyLine: z.int().nullable(),
    repos: z.array(causeRepoSchema).describe(`The first ${CAUSE_LIMITS.reposShown}, red ones first`),
  })
  .meta({ id: 'CauseDetails' });
export type CauseDetails = z.infer<typeof causeDetailsSchema>;

export const causeQuerySchema = pageQuerySchema.extend({ status: keywordSchema(TICKET_STATUSES).optional() });
export type CauseQuery = z.infer<typeof causeQuerySchema>;

export const causePatchSchema = z.strictObject({
  title: lineSchema(CAUSE_LIMITS.titleCharacters).nullish().describe('Null restores the original title'),
  note: z
    .string()
    .trim()
    .max(CAUSE_LIMITS.noteCharacters)
    .overwrite((note) => note.toWellFormed())
    .nullish(),
  assignee: ticketPatchSchema.shape.assignee,
});
export type CausePatch = z.infer<typeof causePatchSchema>;

export const causeTicketsPatchSchema = ticketPatchSchema
  .pick({ assignee: true, snoozedUntil: true })
  .extend({ status: keywordSchema(['done']).optional() });
export type CauseTicketsPatch = z.infer<typeof causeTicketsPatchSchema>;

export const patchedCauseTicketsSchema = z.object({
  changedCount: z.int(),
  skippedCount: z.int(),
  skipped: z
    .array(z.object({ id: z.uuid(), repo: z.string() }))
    .describe(
      `The first ${LIMITS.pageItems} tickets that were left alone, because they are also red for another reason`,
    ),
});
export type PatchedCauseTickets = z.infer<typeof patchedCauseTicketsSchema>;

/** What a channel is told. The counts cover only the repositories that pass the channel's filters. */
export const causeNoticeSchema = causeSchema.extend({
  change: z.enum(['opened', 'grew', 'reminder', 'closed']),
  repos: z.array(causeRepoSchema).describe(`The first ${CAUSE_LIMITS.reposPerMessage}`),
  totalRepoCount: z.int().describe("Includes the repositories that the channel's filters leave out"),
});
export type CauseNotice = z.infer<typeof causeNoticeSchema>;

export type CauseCounts = Pick<Cause, 'repoCount' | 'redCount' | 'recoveredCount' | 'otherCount' | 'resolvedCount'>;

const MAX_CHOICES = 10;

export function unknownCauseError(open: readonly Pick<Cause, 'id' | 'title'>[]): ApiError {
  const choices = open.slice(0, MAX_CHOICES).map(({ id, title }) => `${id} (${title})`);
  const rest = open.length > MAX_CHOICES ? ', and more' : '';
  const advice = choices.length > 0 ? `The open ones are: ${choices.join(', ')}${rest}.` : 'None is open.';
  return new ApiError('not-found', `There is no cause with this id. ${advice}`);
}
