import { matchesPattern, type Expectation, type Policy } from '@crowsnest/contracts';
import type { WorkflowRef } from '@crowsnest/entities';

export interface RunExpectation extends Expectation {
  readonly withinMs: number;
  /** Set if the rule names one repository and one workflow, which is then expected even if it has never run. */
  readonly since?: string;
}

/** The policy that applies to one repository. */
export interface RepoPolicy extends Omit<Policy, 'repo'> {
  readonly expectRuns: RunExpectation[];
  /** The login of the admin who set `ignoreWorkflows`. */
  readonly ignoredBy: string | null;
}

/** Matches the workflow's name or id, ignoring case. A workflow with neither is treated as having an empty name. */
export function matchesWorkflow(
  pattern: string,
  { workflowId, workflowName = workflowId ? undefined : '' }: WorkflowRef,
): boolean {
  return [workflowName, workflowId].some(
    (text) => text !== undefined && matchesPattern(pattern.toLowerCase(), text.toLowerCase()),
  );
}

export function isIgnored({ ignoreWorkflows }: RepoPolicy, workflow: WorkflowRef): boolean {
  return ignoreWorkflows.some((pattern) => matchesWorkflow(pattern, workflow));
}
