/** Converts between a rule of the policy and the values of its form. */
import type { Expectation, PolicyRule, Priority } from '@crowsnest/contracts';
import { union, unionBy } from 'es-toolkit/array';
import { omitBy } from 'es-toolkit/object';
import { formatList, Values } from '../ui/form-values';
import { formatExpectations } from './policy-fields';

export type RuleFields = Partial<Omit<PolicyRule, 'updatedAt' | 'updatedBy'>>;

const SWITCHES = ['autoResolve', 'trackJobs', 'readLogs', 'allowReruns'] as const;

/** A workflow's name may contain commas, so only a comma after a duration ends an entry. */
const EXPECTATION_SEPARATOR = /\n|(?<==[^,=\n]*),/;

export function toFormValues(rule: RuleFields): Record<string, string> {
  return {
    team: rule.team ?? '',
    priority: rule.priority ?? '',
    ignoreWorkflows: formatList(rule.ignoreWorkflows, '\n'),
    testArtifacts: formatList(rule.testArtifacts, '\n'),
    expectRuns: formatExpectations(rule)?.join('\n') ?? '',
    ...Object.fromEntries(SWITCHES.map((name) => [name, String(rule[name] ?? '')])),
  };
}

/** Leaves out the blank fields. An empty list in `before`, which overrides a wider rule's, stays. */
export function toRuleFields(values: Values, before: RuleFields = {}): RuleFields {
  const isSet = (name: 'ignoreWorkflows' | 'expectRuns' | 'testArtifacts', items: readonly unknown[]): boolean =>
    items.length > 0 || before[name]?.length === 0;
  const ignoreWorkflows = values.list('ignoreWorkflows');
  const testArtifacts = values.list('testArtifacts');
  const expectRuns = parseExpectations(values.text('expectRuns') ?? '');
  const fields: RuleFields = {
    team: values.text('team'),
    priority: values.text('priority') as Priority | undefined,
    ignoreWorkflows: isSet('ignoreWorkflows', ignoreWorkflows) ? ignoreWorkflows : undefined,
    testArtifacts: isSet('testArtifacts', testArtifacts) ? testArtifacts : undefined,
    expectRuns: isSet('expectRuns', expectRuns) ? expectRuns : undefined,
    ...Object.fromEntries(SWITCHES.map((name) => [name, values.text(name) && values.text(name) === 'true'])),
  };
  return omitBy(fields, (value) => value === undefined);
}

/** Adds what was typed for a new rule to the rule that exists already. Its lists only grow. */
export function addToRule(rule: RuleFields, typed: RuleFields): RuleFields {
  return {
    ...rule,
    ...typed,
    ignoreWorkflows: union(rule.ignoreWorkflows ?? [], typed.ignoreWorkflows ?? []),
    testArtifacts: union(rule.testArtifacts ?? [], typed.testArtifacts ?? []),
    expectRuns: unionBy(typed.expectRuns ?? [], rule.expectRuns ?? [], ({ workflow }) => workflow.toLowerCase()),
  };
}

function parseExpectations(text: string): Expectation[] {
  return text
    .split(EXPECTATION_SEPARATOR)
    .filter((entry) => entry.trim())
    .map((entry) => ({
      workflow: entry.replace(/=[^=]*$/, '').trim(),
      within: /=([^=]*)$/.exec(entry)?.[1]?.trim() ?? '',
    }));
}
