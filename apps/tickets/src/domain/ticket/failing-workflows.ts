import type { RedWorkflow } from '@crowsnest/contracts';
import { getVerdict } from '../workflows/verdict';
import { getRedWorkflows } from './red-workflows';
import { mapDismissals } from './rules/dismissals';
import type { CiState, State } from './state';

/**
 * Returns the workflows that are red by their latest runs, whatever a person has resolved. Returns undefined if the
 * repository has no verdict to go by: it has never run, or it was archived, deleted or merged into another.
 */
export function getFailingWorkflows(state: State): RedWorkflow[] | undefined {
  const { isMerged, ci } = state;
  if (isMerged || ci.retiredAt) return undefined;
  const failing = getRedWorkflows(mapDismissals(state, () => undefined));
  return failing.length > 0 || ci.workflows.length > 0 ? failing : undefined;
}

/** Returns false if no policy could make one of the repository's workflows count as failing. */
export function mayBeFailing({ workflows, missedRuns }: CiState): boolean {
  return missedRuns.length > 0 || workflows.some((workflow) => getVerdict(workflow).status === 'failure');
}
