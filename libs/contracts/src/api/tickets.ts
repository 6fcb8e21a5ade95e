import * as z from 'zod';
import { keywordSchema, lineSchema, parsedString, queryFlagSchema, teamSchema } from '../common/fields';
import { pageQuerySchema } from '../common/paging';
import { timestampSchema } from '../common/timestamp';
import { traceparentSchema } from '../common/trace';
import { warningsSchema } from '../common/warnings';
import { LIMITS } from '../limits';
import { repoNameSchema } from '../text/repo-name';
import { parseTimestamp, TIMESTAMP_RULE } from '../text/timestamps';
import { CATEGORIES, ticketDiagnosisSchema } from './diagnoses';
import { DEFAULT_PRIORITY, PRIORITIES, prioritySchema, type Priority } from './priority';
import { failedJobSchema, runDetailsSchema } from './runs';
import { ticketSignatureSchema } from './signatures';
import { redWorkflowSchema } from './workflows';

export const TICKET_STATUSES = ['open', 'done'] as const;
export const ticketStatusSchema = z.enum(TICKET_STATUSES);
export type TicketStatus = z.infer<typeof ticketStatusSchema>;

const statusInputSchema = z.preprocess(
  (input) => (typeof input === 'string' ? input.trim().toLowerCase() : input),
  ticketStatusSchema,
);

/** The hosted repository that holds each ticket's discussion. */
export const INCIDENTS = { owner: 'crowsnest', name: 'incidents' } as const;

/** Special values of `assignee`. No login can start with `@`. */
export const ME = '@me';
export const NOBODY = '@none';

const loginInputSchema = lineSchema(40).overwrite((login) =>
  login === ME || login === NOBODY ? login : login.replace(/^@/, ''),
);

export const episodeSchema = z
  .object({
    number: z.int().min(1),
    openedAt: timestampSchema.describe('The time of the run that opened it'),
    resolvedAt: timestampSchema.nullable(),
    resolvedBy: z.string().nullable().describe('Null unless a person resolved it'),
    failures: z.int(),
  })
  .meta({ id: 'Episode' });
export type Episode = z.infer<typeof episodeSchema>;

export const ticketSchema = z
  .object({
    id: z.uuid(),
    status: ticketStatusSchema,
    title: z.string(),
    description: z.string().nullable(),
    createdAt: timestampSchema,
    updatedAt: timestampSchema,
    lastSeenAt: timestampSchema,
    occurrenceCount: z.int().min(1),
    source: z.string(),
    repo: z.string(),
    workflowName: z.string().nullable(),
    runId: z.string().nullable(),
    runUrl: z.string().nullable(),
    lastStatus: z.literal('failure'),
    message: z.string().nullable(),
    fingerprint: z.string().describe('The lower-cased name of the repository'),
    mergedInto: z.uuid().nullable().describe('The ticket that this one was merged into after a rename'),
    version: z.int().min(1).describe('Grows by one with each change; also the `ETag`'),
    failedJobs: z.array(failedJobSchema).describe('The failed jobs of the latest failure, if they are known'),
    // The API always has these five, but the events and notices that an earlier release left do not.
    failureId: z.string().nullish().describe('The id of the latest failure, if it has a run id'),
    diagnosis: ticketDiagnosisSchema.nullish().describe('Why the latest failure happened'),
    diagnosisNote: z.string().nullish().describe('Why there is no diagnosis, if one was attempted'),
    signatures: z.array(ticketSignatureSchema).optional().describe('Those of its recent failures, with their causes'),
    priority: prioritySchema.optional(),
    repoUrl: z.string().nullable().describe("The repository's page, if its host is known"),
    team: z.string().nullable(),
    assignee: z.string().nullable(),
    snoozedUntil: timestampSchema.nullable(),
    episode: episodeSchema.nullable().describe('The latest episode; null for a ticket that has never been open'),
    redWorkflows: z
      .array(redWorkflowSchema)
      .describe(`Up to ${LIMITS.redWorkflowsShown}, longest red first; none once it is done`),
    redWorkflowCount: z.int(),
    redSince: timestampSchema.nullable(),
    passingSince: timestampSchema.nullable().describe('Set while the ticket is open and all its workflows are green'),
    discussion: z
      .object({ repo: z.string(), number: z.int() })
      .nullable()
      .describe('The issue in which it is discussed, which is created shortly after the ticket'),
  })
  .meta({ id: 'Ticket' });
export type Ticket = z.infer<typeof ticketSchema>;

/** Whether it is open with a red workflow. */
export function isRed(ticket: Pick<Ticket, 'redWorkflowCount'> | undefined): boolean {
  return ticket !== undefined && ticket.redWorkflowCount > 0;
}

/** Says why a ticket is red. Its latest failure may have been fixed while something else is still broken. */
export function getRedFailure(ticket: Ticket): Pick<Ticket, 'workflowName' | 'runUrl' | 'diagnosis' | 'diagnosisNote'> {
  const { redWorkflows, source, workflowName } = ticket;
  const latest = redWorkflows.find((red) => red.source === source && red.workflowName === workflowName);
  const red = latest ?? redWorkflows[0];
  return red ? { ...red, diagnosisNote: latest && ticket.diagnosisNote } : ticket;
}

export function getPriority({ priority = DEFAULT_PRIORITY }: Pick<Ticket, 'priority'>): Priority {
  return priority;
}

/** Returns the causes for which a ticket is red. For a ticket that is not red, they are those of its latest episode. */
export function getCauseIds(ticket: Ticket): string[] {
  const { signatures = [], episode } = ticket;
  return signatures.flatMap(({ causeId, status, lastFailedAt }) => {
    const wasInEpisode = status !== 'removed' && lastFailedAt >= (episode?.openedAt ?? '');
    return causeId && (isRed(ticket) ? status === 'red' : wasInEpisode) ? causeId : [];
  });
}

/** Whether a ticket is red, and causes explain all that is red about it. */
export function isExplainedByCauses(ticket: Ticket): boolean {
  const explained = ticket.redWorkflows.filter(({ causeId, isSilent }) => causeId && !isSilent);
  return isRed(ticket) && explained.length === ticket.redWorkflowCount;
}

export function isFlaky({ redWorkflows }: Pick<Ticket, 'redWorkflows'>): boolean {
  return redWorkflows.some((workflow) => workflow.isFlaky);
}

export function isSnoozed({ snoozedUntil }: Pick<Ticket, 'snoozedUntil'>, now: string): boolean {
  return snoozedUntil !== null && snoozedUntil > now;
}

export const TICKET_SORTS = ['latestFailure', 'priority', 'timeRed', 'failures'] as const;
export type TicketSort = (typeof TICKET_SORTS)[number];

export const ticketQuerySchema = pageQuerySchema.extend({
  status: statusInputSchema.optional(),
  repo: repoNameSchema.optional().describe('The whole name, in any letter case'),
  owner: z.string().trim().max(LIMITS.nameCharacters).optional().describe('The first part of the name'),
  team: teamSchema.optional().describe('A name, `@mine` or `@none`'),
  assignee: loginInputSchema.optional().describe('A login, `@me` or `@none`'),
  source: lineSchema(LIMITS.nameCharacters)
    .optional()
    .describe('The CI system of the latest failure, or of a red workflow'),
  snoozed: queryFlagSchema.optional(),
  red: queryFlagSchema.optional().describe('Whether it is open with a red workflow'),
  cause: lineSchema(100)
    .toLowerCase()
    .optional()
    .describe("A cause's id, or `@none` for the tickets that causes do not fully explain"),
  category: keywordSchema(CATEGORIES)
    .optional()
    .describe("Of a red workflow's diagnosis or, if nothing is red, of the latest failure's"),
  flaky: queryFlagSchema.optional().describe('Whether one of its red workflows is flaky'),
  priority: keywordSchema(PRIORITIES).optional(),
  sort: keywordSchema(TICKET_SORTS)
    .optional()
    .describe('The latest, the most urgent, the longest or the most come first. The default is `latestFailure`'),
  search: lineSchema(LIMITS.nameCharacters)
    .optional()
    .describe("Words in the repository's name, a workflow's, the message or the headline"),
});
export type TicketQuery = z.infer<typeof ticketQuerySchema>;

export const ticketPageSchema = z.object({
  items: z.array(ticketSchema),
  nextCursor: z.string().nullable(),
  total: z
    .int()
    .nullable()
    .describe(
      `The number of matches. Null only if counting them would take reading over ${LIMITS.ticketsReadPerList} tickets`,
    ),
  warnings: warningsSchema,
});
export type TicketPage = z.infer<typeof ticketPageSchema>;

const choicesSchema = z.array(z.object({ value: z.string(), count: z.int().describe('Open and done tickets') }));

export const ticketFiltersSchema = z
  .object({
    team: choicesSchema,
    assignee: choicesSchema,
    source: choicesSchema,
    priority: choicesSchema,
    category: choicesSchema,
    cause: z.array(z.object({ value: z.uuid(), title: z.string() })).describe('The open ones'),
  })
  .meta({ id: 'TicketFilters' });
export type TicketFilterChoices = z.infer<typeof ticketFiltersSchema>;

export const ticketPatchSchema = z.strictObject({
  status: statusInputSchema.optional(),
  assignee: loginInputSchema.nullish().describe('A login or `@me`; null unassigns'),
  snoozedUntil: parsedString(parseTimestamp, TIMESTAMP_RULE).nullish().describe('Null ends the snooze'),
  causeId: lineSchema(100)
    .toLowerCase()
    .nullish()
    .describe('Puts its red workflows in this open cause, or with null takes them out of any, until they pass'),
});
export type TicketPatch = z.infer<typeof ticketPatchSchema>;

export const ticketsPatchSchema = ticketPatchSchema.extend({
  ids: z.array(z.string().trim().max(100)).min(1).max(LIMITS.pageItems),
});
export type TicketsPatch = z.infer<typeof ticketsPatchSchema>;

export const patchedTicketsSchema = z.object({
  items: z.array(ticketSchema),
  refused: z.array(z.object({ id: z.string(), code: z.string(), reason: z.string() })),
});
export type PatchedTickets = z.infer<typeof patchedTicketsSchema>;

/** `updated` covers derived changes, such as the red workflows or the team, and is stored in the history only if a person moved the ticket to or from a cause. */
export const ticketChangeTypeSchema = z.enum([
  'opened',
  'failed',
  'reopened',
  'resolved',
  'passing',
  'assigned',
  'snoozed',
  'unsnoozed',
  'renamed',
  'merged',
  'updated',
]);

export const historyEntrySchema = z
  .object({
    version: z.int().min(1).describe("The ticket's version after this change"),
    type: ticketChangeTypeSchema,
    at: timestampSchema,
    actor: z.string().nullable().describe('The login of the user, if a token was used'),
    via: z
      .string()
      .describe(
        'The entry point, such as `api`, `kafka`, `watch` or `github-webhook`; or `diagnosis`, `discussion`, `policy` or `timer`',
      ),
    episode: z.int().optional().describe('Absent between episodes'),
    run: runDetailsSchema.optional().describe('The failure that this entry counted'),
    pass: runDetailsSchema.optional().describe('The run that left no workflow red'),
    reason: z.enum(['passing', 'retired']).optional().describe('Why it was resolved, if not by a person'),
    turn: z
      .enum(['broke', 'fixed'])
      .optional()
      .describe('Set if this change made the ticket or one more workflow red (`broke`), or left nothing red (`fixed`)'),
    unfixed: z
      .object({
        reason: z.enum(['resolved', 'resolvedEarlier', 'ignored', 'removed']),
        by: z.string().nullable().describe('The login of the person who did that, if one did'),
        workflows: z.array(z.string()),
      })
      .optional()
      .describe('Set if these workflows stopped counting as red although their last run failed'),
    isQuiet: z.boolean().optional().describe('If true, no notification is sent'),
    assignee: z.string().nullable().optional(),
    assigneeId: z.uuid().optional(),
    answers: z
      .int()
      .optional()
      .describe('The `subjectsequence` of the request from its discussion that this change responds to'),
    snoozedUntil: timestampSchema.optional(),
    previousRepo: z.string().optional().describe('The name before a rename'),
    mergedInto: z.uuid().optional(),
    causeId: z.string().nullable().optional().describe('Set if a person put the ticket in a cause, or took it out'),
    traceparent: traceparentSchema,
  })
  .meta({ id: 'HistoryEntry' });
export type HistoryEntry = z.infer<typeof historyEntrySchema>;

/** Explains why nothing is red although a run failed, as in "mona ignored CI. Its last run failed." */
export function describeUnfixed({ reason, by, workflows }: NonNullable<HistoryEntry['unfixed']>): string {
  const names = new Intl.ListFormat('en').format(workflows);
  const isOne = workflows.length === 1;
  if (reason === 'resolvedEarlier') return `A job of ${names} has not passed since its failure was resolved by hand.`;
  if (reason === 'resolved') {
    return `${by ?? 'Someone'} resolved the ticket. The last run of ${isOne ? '' : 'each of '}${names} failed.`;
  }
  const action = reason === 'removed' && !by ? `${names} can no longer run` : `${by ?? 'Someone'} ${reason} ${names}`;
  return `${action}. ${isOne ? 'Its last run' : 'Their last runs'} failed.`;
}

/** Whether the ticket may have been red since before its `redSince`. */
export function isStartUnknown({ redWorkflows }: Pick<Ticket, 'redWorkflows'>): boolean {
  return redWorkflows.some((workflow) => workflow.isStartUnknown);
}
