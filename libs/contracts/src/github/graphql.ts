import * as z from 'zod';
import { MEGABYTE } from '../limits';
import { jsonValues } from '../text/json-values';

/** Where GitHub's GraphQL API is served, as on GitHub Enterprise Server. */
export const GRAPHQL_PATH = '/api/graphql';

export const GRAPHQL_LIMITS = {
  documentCharacters: 500_000,
  documentTokens: 10_000,
  /** Counts fields and fragment spreads. A fragment's own are counted again wherever it is used. */
  selections: 5_000,
  depth: 20,
  /** For the arguments of one field, as JSON. A mutation's input has REST's limits instead. */
  argumentCharacters: 10_000,
  pageItems: 100,
  /** The number of fields in the response if every page is full. */
  cost: 500_000,
  /** What one list adds to the cost, since it may have to be read from the table. */
  connectionCost: 50,
  /** What one mutation adds to the cost. */
  mutationCost: 10_000,
  /** Counts only the searches that the search service answers. */
  searches: 10,
  itemsRead: 50_000,
  /** A filter tests every issue and pull request of its repository. */
  threadsFiltered: 2_000_000,
  responseTextCharacters: 50 * MEGABYTE,
} as const;

/** GitHub also accepts the variables as a string of JSON. */
function parseVariables(input: unknown): unknown {
  try {
    if (typeof input !== 'string') return input;
    const [first, second] = jsonValues(input);
    return second ? input : first?.value;
  } catch {
    return input;
  }
}

export const graphqlRequestSchema = z.object({
  query: z.string().nullish().describe('The GraphQL document'),
  variables: z.preprocess(parseVariables, z.record(z.string(), z.unknown()).nullish()),
  operationName: z.string().nullish().describe('The operation to run, if the document has several'),
});
export type GraphqlRequest = z.infer<typeof graphqlRequestSchema>;

export const graphqlResponseSchema = z.object({
  data: z.record(z.string(), z.unknown()).nullish(),
  errors: z
    .array(
      z.object({
        type: z.string().optional(),
        path: z.array(z.union([z.string(), z.number()])).optional(),
        locations: z.array(z.object({ line: z.number(), column: z.number() })).optional(),
        message: z.string(),
      }),
    )
    .optional(),
});
export type GraphqlResponse = z.infer<typeof graphqlResponseSchema>;
