import { z } from 'zod';
import { timestampSchema } from '../events/cloud-event';
import { LIMITS } from '../limits';
import { durationSchema, lineSchema, repoScopeSchema, teamSchema } from './fields';

/** As a glob, such a pattern would silently match nothing. Brackets and bars alone do occur in workflows' names. */
const REGULAR_EXPRESSION = /^\^|\$$|\\[dws.]|^\/.*\/[gi]?$|\(\?|[\])][+?]|\.\+/;

const workflowPatternSchema = lineSchema(LIMITS.nameCharacters).refine(
  (pattern) => !REGULAR_EXPRESSION.test(pattern),
  'must be a glob, in which * stands for any characters, not a regular expression',
);

const expectationSchema = z.strictObject({
  workflow: workflowPatternSchema.describe("A workflow's name or id, or a pattern"),
  within: durationSchema.describe('Such as `90m`, `26h` or `7d`'),
});
export type Expectation = z.infer<typeof expectationSchema>;

function asExpectations(given: unknown): unknown {
  const isMap = typeof given === 'object' && given !== null && !Array.isArray(given);
  if (!isMap) return given;
  if ('workflow' in given) return [given];
  return Object.entries(given).map(([workflow, within]: [string, unknown]) => ({ workflow, within }));
}

/** A field that is absent or null comes from the next less specific rule. */
export const policyFieldsSchema = z.strictObject({
  autoResolve: z
    .boolean({ error: 'must be true or false' })
    .nullish()
    .describe('Close the ticket once no workflow is red'),
  team: teamSchema.nullish(),
  ignoreWorkflows: z
    .array(workflowPatternSchema)
    .max(LIMITS.patternsPerRule)
    .nullish()
    .describe('Patterns of names or ids'),
  expectRuns: z
    .preprocess(asExpectations, z.array(expectationSchema).max(LIMITS.patternsPerRule))
    .nullish()
    .describe('Also written `{ "Nightly": "26h" }`'),
});
export type PolicyFields = z.infer<typeof policyFieldsSchema>;

const settledFields = {
  autoResolve: z.boolean(),
  team: z.string().nullable(),
  ignoreWorkflows: z.array(z.string()),
  expectRuns: z.array(z.object({ workflow: z.string(), within: z.string() })),
};

const scope = z.string().describe('A name, a pattern, or `*` for all');

export const policySchema = z.object({ repo: scope, ...settledFields }).meta({ id: 'Policy' });
export type Policy = z.infer<typeof policySchema>;

export const policyRuleSchema = z
  .object({
    repo: scope,
    ...z.object(settledFields).partial().shape,
    updatedAt: timestampSchema,
    updatedBy: z.string(),
  })
  .meta({ id: 'PolicyRule' });
export type PolicyRule = z.infer<typeof policyRuleSchema>;

export const ALL_REPOS = '*';

export const policyQuerySchema = z.strictObject({
  repo: repoScopeSchema.default(ALL_REPOS).describe('A name or a pattern; without it, the default for all'),
});
export type PolicyQuery = z.infer<typeof policyQuerySchema>;

/** `repo` is let through so that an answer can be edited and sent back. */
export const policyBodySchema = policyFieldsSchema.extend({
  repo: repoScopeSchema.optional().describe('If given, it must be that of the query'),
});
export type PolicyBody = z.infer<typeof policyBodySchema>;
