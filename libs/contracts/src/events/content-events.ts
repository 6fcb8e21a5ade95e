import * as z from 'zod';
import { ticketStatusSchema } from '../api/tickets';
import { timestampSchema } from '../common/timestamp';
import { traceparentSchema } from '../common/trace';
import { MEMBERSHIP_ROLES } from '../github/accounts';
import { REACTION_CONTENTS } from '../github/comments';
import { PERMISSIONS } from '../github/repos';
import { STATE_REASONS } from '../github/threads';
import { eventTypeSchema, numberedEventSchema } from './cloud-event';

// prettier-ignore
const CHANGES = [
  'account.created', 'account.edited', 'account.deleted', 'membership.set', 'membership.deleted',
  'repository.created', 'repository.edited', 'repository.renamed', 'repository.transferred', 'repository.deleted',
  'collaborator.set', 'collaborator.deleted', 'label.created', 'label.edited', 'label.deleted',
  'issue.opened', 'issue.edited', 'issue.closed', 'issue.reopened', 'issue.deleted',
  'pull.opened', 'pull.edited', 'pull.closed', 'pull.reopened', 'pull.merged', 'pull.deleted',
  'comment.created', 'comment.edited', 'comment.deleted', 'reaction.created', 'reaction.deleted',
  'star.created', 'star.deleted', 'fork.created', 'fork.deleted',
  'milestone.created', 'milestone.edited', 'milestone.deleted',
] as const;
export type ContentChange = (typeof CHANGES)[number];

const excerpt = z.string().nullable().describe('The start of the body');
const text = z
  .string()
  .optional()
  .describe('The body, if it is longer than the excerpt. Its end is cut off if the event would be too large');
const reactionCounts = z
  .record(z.string(), z.int())
  .optional()
  .describe('By the content of the reactions, such as `+1`');

/** Each part shows its state after the change, or before a deletion. */
export const contentEventDataSchema = z.object({
  actor: z.string().nullable(),
  traceparent: traceparentSchema,
  account: z.object({ id: z.int(), login: z.string(), type: z.enum(['User', 'Organization']) }).optional(),
  member: z.object({ login: z.string(), role: z.enum(MEMBERSHIP_ROLES) }).optional(),
  repository: z
    .object({
      id: z.int(),
      fullName: z.string(),
      description: z.string().nullable(),
      language: z.string().nullable(),
      isPrivate: z.boolean(),
      isArchived: z.boolean(),
      isFork: z.boolean(),
      topics: z.array(z.string()).optional(),
      isMirror: z.boolean().optional().describe('True for a copy from GitHub, whose changes should notify nobody'),
      stars: z.int(),
      forks: z.int(),
      openIssues: z.int().describe('Without pull requests'),
      closedIssues: z.int(),
      openPulls: z.int(),
      createdAt: timestampSchema,
    })
    .optional(),
  previousName: z.string().optional(),
  collaborator: z.object({ login: z.string(), permission: z.enum(PERMISSIONS) }).optional(),
  label: z.object({ id: z.int(), name: z.string() }).optional(),
  milestone: z
    .object({ id: z.int(), number: z.int(), title: z.string(), state: z.enum(['open', 'closed']) })
    .optional(),
  thread: z
    .object({
      number: z.int(),
      isPull: z.boolean(),
      title: z.string(),
      excerpt,
      text,
      status: z.enum(['open', 'closed', 'merged']),
      stateReason: z.enum(STATE_REASONS).nullable(),
      author: z.string(),
      assignees: z.array(z.string()),
      labels: z.array(z.string()),
      labelIds: z.array(z.int()).optional(),
      milestone: z.object({ id: z.int(), number: z.int(), title: z.string() }).nullish(),
      isLocked: z.boolean().optional(),
      createdAt: timestampSchema,
      updatedAt: timestampSchema.optional(),
      closedAt: timestampSchema.nullable(),
      reactionCounts,
      pull: z.object({ isDraft: z.boolean(), base: z.string(), head: z.string() }).optional(),
    })
    .optional()
    .describe('An issue or a pull request'),
  comment: z
    .object({
      id: z.int(),
      number: z.int(),
      author: z.string(),
      excerpt,
      text,
      path: z.string().nullable(),
      createdAt: timestampSchema.optional(),
    })
    .optional(),
  reaction: z
    .object({
      id: z.int(),
      content: z.enum(REACTION_CONTENTS),
      user: z.string(),
      number: z.int(),
      commentId: z.int().nullable(),
      counts: reactionCounts,
    })
    .optional(),
  mentions: z
    .array(z.string())
    .optional()
    .describe('The logins that a person has newly mentioned in the thread or comment, of users who may read it'),
  fork: z.object({ id: z.int() }).optional(),
  discussion: z
    .object({
      ticketId: z.uuid(),
      request: z
        .object({
          status: ticketStatusSchema.optional(),
          assignee: z.string().nullable().optional(),
          editableTeams: z
            .array(z.string())
            .optional()
            .describe('Present if the person may change only the tickets of these teams'),
        })
        .optional()
        .describe("The change to the ticket that a person's edit requests"),
    })
    .optional()
    .describe("Present if the thread is a ticket's discussion"),
});
export type ContentEventData = z.infer<typeof contentEventDataSchema>;

/** The subject is the id of the repository in which the change was made, else of the account. */
export const contentEventSchema = numberedEventSchema.extend({
  type: eventTypeSchema('', CHANGES),
  data: contentEventDataSchema,
});
export type ContentEvent = z.infer<typeof contentEventSchema>;
