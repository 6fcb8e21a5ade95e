/** A deleted or disabled workflow is hidden but keeps its state, so that its verdict returns if it is enabled again. */
import { isSameName } from '@crowsnest/contracts';
import type { StoredWorkflowList, WorkflowRef, WorkflowState } from '@crowsnest/entities';

/** Matches an id that the host gave, such as `7` or `7@BRANCH`. Any other id is a reporter's own, and is in no list. */
const HOST_WORKFLOW_ID = /^(\d+)(?:@|$)/;

export function isRetired(
  list: StoredWorkflowList | undefined,
  { source, workflowId }: WorkflowRef,
  lastRunAt: string,
): boolean {
  // A run that finished after the list was read shows that the list is out of date.
  if (!list || lastRunAt > list.acceptedAt || !isSameName(source, list.source)) return false;
  const id = HOST_WORKFLOW_ID.exec(workflowId ?? '')?.[1];
  return id !== undefined && (list.isComplete ? !list.activeIds.includes(id) : list.retiredIds.includes(id));
}

export function getActiveWorkflows({
  workflows,
  workflowList,
}: {
  readonly workflows: readonly WorkflowState[];
  readonly workflowList?: StoredWorkflowList;
}): readonly WorkflowState[] {
  if (!workflowList) return workflows;
  return workflows.filter((workflow) => !isRetired(workflowList, workflow, workflow.runs[0].at));
}
