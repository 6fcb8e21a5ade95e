/** What happens when workflows turn out never to run again. */
import { ApiError, type RetiredWorkflows } from '@crowsnest/contracts';
import type { WorkflowState } from '@crowsnest/entities';
import { getWorkflowKey, isOnOtherHost, isSameWorkflow } from '../../workflows/matching';
import { belongsToBranch, getActiveWorkflows } from '../../workflows/retired';
import { withoutEvents, type Decision } from '../decision';
import { updateCi, type State } from '../state';
import { getCause, type ChangeCause } from '../ticket-changes';
import { applyPolicy } from './policy';

export function retireWorkflows(state: State, event: RetiredWorkflows, now: string): Decision {
  const { branch, workflow: ref, repoId } = event;
  const shouldRetire = (workflow: WorkflowState): boolean =>
    (ref !== undefined && workflow.workflowId !== undefined && isSameWorkflow(workflow, ref)) ||
    (branch !== undefined && belongsToBranch(workflow, branch) && !isOnOtherHost(workflow, repoId?.host));
  return retireMatching(state, shouldRetire, getCause(event), now);
}

/** An admin says that the workflow is gone, which its CI system has no way to report. */
export function removeWorkflow(state: State, key: string, cause: ChangeCause): Decision {
  const workflow = getActiveWorkflows(state.ci).find((active) => getWorkflowKey(active) === key);
  if (!workflow) throw new ApiError('not-found', 'This repository has no workflow with this key.');
  return applyPolicy(markRetired(state, [workflow], cause.at), cause, cause.at);
}

/** A workflow that has run since the event is left alone, because the event may have waited in the bus. */
export function retireMatching(
  state: State,
  shouldRetire: (workflow: WorkflowState) => boolean,
  cause: ChangeCause,
  now: string,
): Decision {
  const retired = state.ci.workflows.filter(
    (workflow) => !workflow.retiredAt && shouldRetire(workflow) && !hasRunSince(workflow, cause.at),
  );
  return retired.length > 0 ? applyPolicy(markRetired(state, retired, cause.at), cause, now) : withoutEvents(state);
}

export function hasRunSince({ heardAt, runs }: WorkflowState, at: string): boolean {
  return heardAt > at && runs[0].at > at;
}

function markRetired(state: State, retired: readonly WorkflowState[], retiredAt: string): State {
  return updateCi(state, {
    workflows: state.ci.workflows.map((workflow) =>
      retired.includes(workflow) ? { ...workflow, retiredAt } : workflow,
    ),
  });
}
