/** What GitHub's list of a repository's workflows says of them. */
import type { WorkflowList } from '@crowsnest/contracts';

export interface KnownWorkflows {
  readonly etag?: string;
  readonly byId: Readonly<Record<string, { readonly name?: string; readonly isRetired: boolean }>>;
  /** If so, a workflow that it lacks has been deleted. */
  readonly isComplete?: boolean;
}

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
