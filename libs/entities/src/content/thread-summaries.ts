/** Summaries hold what lists filter and sort by, so that a list can be counted without reading its threads. */
import { item, number, string } from 'dynamodb-toolbox/schema';
import * as z from 'zod';
import { parseStored } from '../stored-json';
import { defineEntity, keyInRange, singleItemKey, type ItemOf, type KeyRange } from './entity-definition';
import { repoPartition, type Scoped } from './repositories';
import { padThreadNumber } from './threads';

/** Even the largest summaries then stay within DynamoDB's limit for an item. */
export const THREADS_PER_BLOCK = 32;

const countsByLogin = z.array(z.tuple([z.string(), z.number()]));

/** An empty list, a count of 0 and anything that does not apply are left out. */
const threadSummarySchema = z.object({
  number: z.number(),
  id: z.number(),
  status: z.enum(['open', 'closed', 'merged']),
  author: z.string(),
  createdAt: z.string(),
  updatedAt: z.string(),
  closedAt: z.string().optional(),
  stateReason: z.string().optional(),
  isLocked: z.boolean().optional(),
  comments: z.number().optional(),
  assignees: z.array(z.string()).optional(),
  labelIds: z.array(z.number()).optional(),
  milestoneId: z.number().optional(),
  /** Present for a pull request. */
  pull: z
    .object({
      base: z.string(),
      head: z.string(),
      headOwner: z.string().optional(),
      lineComments: z.number(),
      issueId: z.number(),
      isDraft: z.boolean().optional(),
      /** The numbers that follow a closing keyword in the body, even in code or for another repository. */
      mayClose: z.array(z.number()).optional(),
    })
    .optional(),
  /** The lower-cased logins that the body mentions. */
  mentions: z.array(z.string()).optional(),
  /** For each lower-cased login, the number of comments that mention it. */
  commentMentions: countsByLogin.optional(),
  /** For each local user's lower-cased login, the number of their comments. */
  commenters: countsByLogin.optional(),
});
export type ThreadSummary = z.infer<typeof threadSummarySchema>;

const threadSummariesSchema = z.array(threadSummarySchema);

export const summaryRanges = {
  blocks: (scope: string): KeyRange => ({ partition: repoPartition(scope), prefix: 'SUMMARIES#' }),
  participants: (scope: string): KeyRange => ({ partition: repoPartition(scope), prefix: 'PARTICIPANT#' }),
  participationsByUser: (login: string): KeyRange => ({
    index: 'GSI1',
    partition: `PARTICIPATIONS#${login.toLowerCase()}`,
    prefix: 'REPO#',
  }),
};

/** The summaries of the threads in one run of `THREADS_PER_BLOCK` numbers. */
export const SummaryBlock = defineEntity(
  'SummaryBlock',
  item({
    scope: string().key(),
    block: number().key(),
    /** The version that the repository got in the same transaction. */
    repo_version: number(),
    /** A JSON array, in the order of the numbers. */
    summaries: string(),
  }),
  ({ scope, block }: Scoped & { block: number }) => keyInRange(summaryRanges.blocks(scope), padThreadNumber(block)),
);
export type SummaryBlock = ItemOf<typeof SummaryBlock>;

export function parseSummaries(block: SummaryBlock | undefined): ThreadSummary[] {
  return block ? parseStored(threadSummariesSchema, block.summaries) : [];
}

/** Records that a login has at some time written, been assigned or been mentioned in a repository. */
export const Participant = defineEntity(
  'Participant',
  item({ scope: string().key(), login: string().key() }),
  ({ scope, login }: Scoped & { login: string }) => keyInRange(summaryRanges.participants(scope), login),
  ({ scope, login }) => [[summaryRanges.participationsByUser(login), scope]],
);
export type Participant = ItemOf<typeof Participant>;

/** Exists once every repository that format 1 stored has its summaries. */
export const SummaryBackfill = defineEntity('SummaryBackfill', item({ finished_at: string() }), () =>
  singleItemKey('SUMMARYBACKFILL'),
);
