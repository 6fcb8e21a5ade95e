/**
 * The content service runs GraphQL requests, but only the gateway knows every account and may call the search service.
 * So content can answer a request with `GraphqlNeeds`, before it has changed anything. The gateway then sends the
 * request again, with `lookups` that hold what was asked for.
 */
import * as z from 'zod';
import { roleSchema } from '../common/roles';
import { graphqlRequestSchema } from './graphql';

/** The status of a response whose body is `GraphqlNeeds`. */
export const GRAPHQL_NEEDS_STATUS = 202;

const searchSchema = z.object({ query: z.string(), isAdvanced: z.boolean(), offset: z.int(), count: z.int() });
export type GraphqlSearch = z.infer<typeof searchSchema>;

export const graphqlNeedsSchema = z.object({ accounts: z.boolean(), searches: z.array(searchSchema) });
export type GraphqlNeeds = z.infer<typeof graphqlNeedsSchema>;

const accountsSchema = z.object({
  users: z.array(z.object({ id: z.string(), login: z.string(), role: roleSchema, createdAt: z.string() })),
  organizations: z.array(z.string()),
});
export type GraphqlAccounts = z.infer<typeof accountsSchema>;

const searchResultSchema = z.union([
  z.object({
    total: z.int(),
    hits: z.array(z.object({ kind: z.enum(['issue', 'pr']), repoId: z.int(), number: z.int() })),
  }),
  z.object({ error: z.string(), isUnavailable: z.boolean() }),
]);
export type GraphqlSearchResult = z.infer<typeof searchResultSchema>;

const lookupsSchema = z.object({
  accounts: accountsSchema.optional(),
  searches: z.array(z.object({ search: searchSchema, result: searchResultSchema })),
});
export type GraphqlLookups = z.infer<typeof lookupsSchema>;

/** The gateway builds this body itself, so a client cannot supply `lookups`. */
export const forwardedGraphqlRequestSchema = graphqlRequestSchema.extend({ lookups: lookupsSchema });
export type ForwardedGraphqlRequest = z.infer<typeof forwardedGraphqlRequestSchema>;
