import * as z from 'zod';
import {
  issueSearchQuerySchema,
  searchIndexSchema,
  searchPageSchema,
  searchParametersSchema,
  similarFailuresSchema,
} from '../api/search';
import type { Route } from '../common/route';
import { GITHUB_API_PATH } from '../github/errors';
import { SEARCH_KINDS, SEARCH_SORTS } from '../search/search-query';

const search = { service: 'gateway', tag: 'Search', method: 'GET', access: 'member', status: 200 } as const;
const errors = { 422: 'The query has an unknown qualifier, or passes a limit' } as const;
const index = {
  ...search,
  service: 'search',
  access: 'admin',
  isExtendedByGateway: true,
  response: searchIndexSchema,
} as const;

export const SEARCH_ROUTES = {
  search: {
    ...search,
    path: '/api/v1/search',
    summary: 'Search issues, pull requests, comments, tickets and diagnoses',
    query: searchParametersSchema,
    response: searchPageSchema,
    errors,
  },
  'search/issues-and-pull-requests': {
    ...search,
    path: `${GITHUB_API_PATH}/search/issues`,
    summary: 'Search issues and pull requests',
    query: issueSearchQuerySchema,
    errors,
  },
  listSimilarFailures: {
    ...search,
    path: '/api/v1/diagnoses/:id/similar',
    summary: 'Find earlier failures with the same error, and what was said about it',
    response: similarFailuresSchema,
  },
  getSearchIndex: {
    ...index,
    path: '/api/v1/search/index',
    summary: "Show the progress of the index's latest rebuild",
  },
  rebuildSearchIndex: {
    ...index,
    method: 'POST',
    path: '/api/v1/search/rebuild',
    summary: 'Rebuild the search index in the background',
    description: 'Searches keep working meanwhile, and nobody is notified. A rebuild that is running starts again.',
    status: 202,
  },
} as const satisfies Record<string, Route>;

const nameCheckSchema = z.object({
  repos: z.array(z.string()),
  owners: z.array(z.string()),
  logins: z.array(z.string()),
});
export type SearchNames = z.infer<typeof nameCheckSchema>;

const resolvedNamesSchema = z.object({
  /** The repositories that the caller can see. A former name finds a repository too. */
  repos: z.array(z.object({ name: z.string(), id: z.int() })),
  /** The owners that exist. */
  owners: z.array(z.string()),
  /** The logins of purged users, whose writing must no longer be found by their name. */
  purgedLogins: z.array(z.string()),
});
export type ResolvedSearchNames = z.infer<typeof resolvedNamesSchema>;

const matchRequestSchema = z.object({
  query: z.string(),
  isAdvanced: z.boolean().optional(),
  /** Replaces the query's own order. */
  order: z.object({ by: z.enum(SEARCH_SORTS), direction: z.enum(['asc', 'desc']) }).optional(),
  kinds: z.array(z.enum(SEARCH_KINDS)),
  offset: z.int().min(0),
  limit: z.int().min(0),
  /** If true, all matches are counted, however long that takes. */
  countsAll: z.boolean().optional(),
  /** If true, a hit has a `commentId` where a comment matches best. */
  findsComments: z.boolean().optional(),
  names: resolvedNamesSchema,
  hiddenRepoIds: z.array(z.int()),
});
export type MatchRequest = z.infer<typeof matchRequestSchema>;

const threadHitSchema = z.object({
  kind: z.enum(['issue', 'pr']),
  repoId: z.int(),
  number: z.int(),
  /** Set if a comment has more of the words than the title and the body. */
  commentId: z.int().optional(),
});
export type ThreadHit = z.infer<typeof threadHitSchema>;

const hitSchema = z.union([threadHitSchema, z.object({ kind: z.enum(['ticket', 'diagnosis']), id: z.string() })]);
export type SearchHit = z.infer<typeof hitSchema>;

const matchesSchema = z.object({
  hits: z.array(hitSchema),
  total: z.int(),
  isTotalExact: z.boolean(),
  isIndexComplete: z.boolean(),
  /** Every hosted repository that has affected the count or the page. */
  repoIds: z.array(z.int()),
});
export type Matches = z.infer<typeof matchesSchema>;

const loadedThreadSchema = z.object({
  repo: z.string(),
  /** As `GET R/issues/{n}` gives it. */
  issue: z.looseObject({
    title: z.string(),
    body: z.string().nullable(),
    state: z.enum(['open', 'closed']),
    updated_at: z.string(),
    html_url: z.string(),
    pull_request: z.looseObject({ merged_at: z.string().nullable() }).optional(),
  }),
  comment: z.object({ body: z.string(), url: z.string() }).optional(),
});
export type LoadedThread = z.infer<typeof loadedThreadSchema>;

const repoIdsSchema = z.object({ repoIds: z.array(z.int()) });
export type RepoIds = z.infer<typeof repoIdsSchema>;

const internal = { tag: 'Search', method: 'POST', access: 'viewer', isReadOnly: true, status: 200 } as const;

/** The gateway calls these itself. They are not in `ROUTES`, so it does not forward them for anyone else. */
export const INTERNAL_SEARCH_ROUTES = {
  match: {
    ...internal,
    service: 'search',
    path: '/internal/search/matches',
    summary: 'Find and count matches. It knows nothing of rights, and only leaves out `hiddenRepoIds`',
    body: matchRequestSchema,
    response: matchesSchema,
  },
  listPrivateRepos: {
    ...internal,
    service: 'search',
    method: 'GET',
    path: '/internal/search/private-repos',
    summary: 'List the repositories that the index knows to be private',
    response: repoIdsSchema,
  },
  resolveNames: {
    ...internal,
    service: 'content',
    path: '/internal/search/names',
    summary: 'Look up the repositories and accounts that a query names',
    body: nameCheckSchema,
    response: resolvedNamesSchema,
  },
  findHiddenRepos: {
    ...internal,
    service: 'content',
    path: '/internal/search/hidden-repos',
    summary: 'Say which of these repositories the caller cannot see',
    body: repoIdsSchema,
    response: repoIdsSchema,
  },
  loadThreads: {
    ...internal,
    service: 'content',
    path: '/internal/search/threads',
    summary: 'Load issues and pull requests, with null for each that is deleted or hidden from the caller',
    body: z.object({ hits: z.array(threadHitSchema) }),
    response: z.object({ threads: z.array(loadedThreadSchema.nullable()) }),
  },
} as const satisfies Record<string, Route>;
