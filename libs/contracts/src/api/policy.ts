import * as z from 'zod';
import { durationSchema, keywordSchema, lineSchema, repoScopeSchema, teamSchema } from '../common/fields';
import { pageQuerySchema } from '../common/paging';
import { timestampSchema } from '../common/timestamp';
import { LIMITS } from '../limits';
import { PRIORITIES, prioritySchema } from './priority';
import { teamOriginSchema } from './team-sources';

/**
 * Detects regular expressions, which would silently match nothing as globs. Brackets and bars alone are allowed,
 * because workflow names contain them.
 */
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

function toExpectations(value: unknown): unknown {
  const isMap = typeof value === 'object' && value !== null && !Array.isArray(value);
  if (!isMap) return value;
  if ('workflow' in value) return [value];
  return Object.entries(value).map(([workflow, within]: [string, unknown]) => ({ workflow, within }));
}

/** A field that is absent or null comes from the next less specific rule. */
export const policyFieldsSchema = z.strictObject({
  autoResolve: z
    .boolean({ error: 'must be true or false' })
    .nullish()
    .describe('Close the ticket once no workflow is red'),
  trackJobs: z
    .boolean({ error: 'must be true or false' })
    .nullish()
    .describe('Keep a failed job red until it passes, even if later runs skip it. This is on by default'),
  readLogs: z
    .boolean({ error: 'must be true or false' })
    .nullish()
    .describe('Fetch and accept logs and test reports. This is on by default'),
  testArtifacts: z
    .array(workflowPatternSchema)
    .max(LIMITS.patternsPerRule)
    .nullish()
    .describe('Patterns of the names of the GitHub artifacts that hold test reports'),
  allowReruns: z
    .boolean({ error: 'must be true or false' })
    .nullish()
    .describe('Let members re-run failed jobs on GitHub and GitLab. This is off by default'),
  team: teamSchema.nullish(),
  priority: keywordSchema(PRIORITIES).nullish().describe('The default is `normal`'),
  ignoreWorkflows: z
    .array(workflowPatternSchema)
    .max(LIMITS.patternsPerRule)
    .nullish()
    .describe('Patterns of names or ids'),
  expectRuns: z
    .preprocess(toExpectations, z.array(expectationSchema).max(LIMITS.patternsPerRule))
    .nullish()
    .describe('Also written `{ "Nightly": "26h" }`'),
});
export type PolicyFields = z.infer<typeof policyFieldsSchema>;

const resolvedFields = {
  autoResolve: z.boolean(),
  trackJobs: z.boolean(),
  readLogs: z.boolean(),
  testArtifacts: z.array(z.string()),
  allowReruns: z.boolean(),
  team: z.string().nullable(),
  priority: prioritySchema,
  ignoreWorkflows: z.array(z.string()),
  expectRuns: z.array(z.object({ workflow: z.string(), within: z.string() })),
};

const scope = z.string().describe('A name, a pattern, or `*` for all');

export const policySchema = z
  .object({ repo: scope, ...resolvedFields, ...teamOriginSchema.shape })
  .meta({ id: 'Policy' });
export type Policy = z.infer<typeof policySchema>;

export const policyRuleSchema = z
  .object({
    repo: scope,
    ...z.object(resolvedFields).partial().shape,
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

export const policyRuleQuerySchema = pageQuerySchema.extend({
  repo: repoScopeSchema.optional().describe('Only the rule for exactly this name or pattern'),
});
export type PolicyRuleQuery = z.infer<typeof policyRuleQuerySchema>;

/** `repo`, `teamRule` and `derivedTeam` are accepted so that a response can be edited and sent back. */
export const policyBodySchema = policyFieldsSchema.extend({
  repo: repoScopeSchema.optional().describe('If given, it must match the `repo` of the query'),
  teamRule: teamOriginSchema.shape.teamRule.describe('Ignored'),
  derivedTeam: teamOriginSchema.shape.derivedTeam.describe('Ignored'),
});
export type PolicyBody = z.infer<typeof policyBodySchema>;
