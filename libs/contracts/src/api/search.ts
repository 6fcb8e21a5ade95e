import * as z from 'zod';
import { pageQuerySchema } from '../common/paging';
import { timestampSchema } from '../common/timestamp';
import { BLANK } from '../github/errors';
import { direction, flag, listQuerySchema, oneOf } from '../github/fields';
import { SEARCH_KINDS, SEARCH_LIMITS, SEARCH_SORTS, type SearchKind } from '../search/search-query';

/** The services whose data is indexed. */
export const SEARCH_SOURCES = ['content', 'tickets', 'diagnosis'] as const;
export const searchSourceSchema = z.enum(SEARCH_SOURCES);
export type SearchSource = z.infer<typeof searchSourceSchema>;

export const SOURCE_OF_KIND: Readonly<Record<SearchKind, SearchSource>> = {
  issue: 'content',
  pr: 'content',
  ticket: 'tickets',
  diagnosis: 'diagnosis',
};

const queryText = z.string().trim().min(1, BLANK).describe("Words and qualifiers, in GitHub's syntax");

export const issueSearchQuerySchema = listQuerySchema.omit({ after: true }).extend({
  q: queryText,
  sort: oneOf('best-match', ...SEARCH_SORTS).optional(),
  order: direction,
  advanced_search: flag.optional().describe('If true, a space between two repositories or owners means AND'),
});
export type IssueSearchQuery = z.infer<typeof issueSearchQuerySchema>;

export const searchParametersSchema = pageQuerySchema.extend({ q: queryText, kind: z.enum(SEARCH_KINDS).optional() });
export type SearchParameters = z.infer<typeof searchParametersSchema>;

const snippetSchema = z
  .array(z.object({ text: z.string(), isMatch: z.boolean() }))
  .describe('A short piece of plain text, split where the matching words begin and end');
export type Snippet = z.infer<typeof snippetSchema>;

export const searchResultSchema = z
  .object({
    kind: z.enum(SEARCH_KINDS),
    id: z.string().describe('The id of a ticket or a diagnosis, or `OWNER/NAME#NUMBER`'),
    repo: z.string(),
    number: z.int().nullable().describe('Of an issue or a pull request'),
    title: z.string(),
    state: z.enum(['open', 'closed', 'merged']).nullable().describe('A ticket that is done is `closed`'),
    updatedAt: timestampSchema,
    url: z.string().describe("Its page in the web app, or the matching comment's. A diagnosis leads to its ticket"),
    discussionUrl: z.string().nullable().describe("The discussion of a ticket, or of a diagnosis's ticket"),
    runUrl: z.string().nullable().describe('The failed run or job of a ticket or a diagnosis'),
    snippet: snippetSchema,
  })
  .meta({ id: 'SearchResult' });
export type SearchResult = z.infer<typeof searchResultSchema>;

export const searchPageSchema = z.object({
  items: z.array(searchResultSchema),
  nextCursor: z.string().nullable(),
  total: z.int(),
  isTotalExact: z.boolean().describe(`False if counting stopped at ${SEARCH_LIMITS.countedMatches} matches`),
  isIndexComplete: z.boolean().describe('False until existing data has been indexed for the first time'),
});
export type SearchPage = z.infer<typeof searchPageSchema>;

export const similarFailuresSchema = z.object({
  query: z.string().nullable().describe('The search that was made. Null if the diagnosis has no headline'),
  failures: z.array(searchResultSchema).describe('Earlier diagnoses with the same error, newest first'),
  threads: z.array(searchResultSchema).describe('Issues, pull requests and discussions that mention it'),
});
export type SimilarFailures = z.infer<typeof similarFailuresSchema>;

export const searchIndexSchema = z
  .object({
    isRebuilding: z.boolean(),
    sources: z.array(
      z.object({
        name: searchSourceSchema,
        status: z
          .enum(['waiting', 'reading', 'cleaning', 'done'])
          .describe('`waiting` until the service first answers, and `cleaning` while what it no longer has is removed'),
        itemsRead: z.int().describe('In the latest rebuild'),
        startedAt: timestampSchema,
        finishedAt: timestampSchema.nullable().describe('When a rebuild last finished'),
      }),
    ),
  })
  .meta({ id: 'SearchIndex' });
export type SearchIndex = z.infer<typeof searchIndexSchema>;
