import { hash } from 'node:crypto';
import { SOURCES } from '@crowsnest/contracts';
import { addMilliseconds } from '@crowsnest/utils';
import type { Repo } from '../repos/repo';
import { liveWorkflowsOf } from '../workflows/retired';
import { refOf, type WorkflowRef, type WorkflowState } from '../workflows/workflow-state';
import { fitsWorkflow, ignores, type RepoPolicy } from './rules';

/** The next run that `expectRuns` asks of a workflow. */
export interface ExpectedRun {
  /** It changes whenever the workflow reports, so it names one silence. */
  readonly key: string;
  readonly ref: WorkflowRef;
  /** Absent if it has never reported. */
  readonly workflow?: WorkflowState;
  readonly withinMs: number;
  readonly dueAt: string;
}

export function expectedRunsOf(repo: Repo, policy: RepoPolicy): ExpectedRun[] {
  if (policy.expectRuns.length === 0 || repo.retiredAt || repo.mergedInto) return [];
  const known = liveWorkflowsOf(repo).flatMap((workflow) => {
    const times = policy.expectRuns
      .filter(({ workflow: pattern }) => fitsWorkflow(pattern, workflow))
      .map(({ withinMs }) => withinMs);
    return times.length > 0 ? expected(refOf(workflow), workflow.heardAt, Math.min(...times), workflow) : [];
  });
  const neverHeard = policy.expectRuns.flatMap(({ workflow: name, since, withinMs }) =>
    since && !repo.workflows.some((workflow) => fitsWorkflow(name, workflow))
      ? expected({ source: SOURCES.unnamed, workflowName: name }, since, withinMs)
      : [],
  );
  const all = [...known, ...neverHeard].filter(({ ref }) => !ignores(policy, ref));
  return [...new Map(all.map((run) => [run.key, run])).values()];
}

function expected(ref: WorkflowRef, heardAt: string, withinMs: number, workflow?: WorkflowState): ExpectedRun {
  const identity = JSON.stringify([ref.source, ref.workflowId ?? ref.workflowName, heardAt]).toLowerCase();
  return {
    key: hash('sha256', identity, 'base64url').slice(0, 16),
    ref,
    workflow,
    withinMs,
    dueAt: addMilliseconds(heardAt, withinMs),
  };
}
