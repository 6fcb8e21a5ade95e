/** Reads GitHub's list of a repository's workflows. */
import type { WorkflowList } from '@crowsnest/contracts';
import type { KnownWorkflows } from '@crowsnest/entities';

export function isWorkflowRetired(
  { byId, isComplete = false }: KnownWorkflows,
  id: string | null | undefined,
): boolean {
  return id ? (byId[id]?.isRetired ?? isComplete) : false;
}

export function getWorkflowIds({
  byId,
  isComplete = false,
}: KnownWorkflows): Pick<WorkflowList, 'activeIds' | 'retiredIds' | 'isComplete'> {
  const ids = Object.keys(byId).sort();
  return {
    activeIds: ids.filter((id) => !byId[id]?.isRetired),
    retiredIds: ids.filter((id) => byId[id]?.isRetired),
    isComplete,
  };
}
