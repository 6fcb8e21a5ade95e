/**
 * A dismissed failure stays in its workflow's state, but does not make the workflow red. The stored field `forgotten`
 * holds the dismissal: the time of the resolution that caused it, or `IGNORED`.
 */
import { mapRuns } from '../../workflows/recent-runs';
import { updateCi, type State } from '../state';

export const IGNORED = 'ignored';

export function dismissAllFailures(state: State, at: string): State {
  const dismissed = mapDismissals(state, (dismissal) => dismissal ?? at);
  return updateCi(dismissed, { resolvedAt: at, isHeldOpen: undefined });
}

/** Replaces the dismissal of every failure and missed run. `at` is when the failure finished or the run was due. */
export function mapDismissals(
  state: State,
  change: (dismissal: string | undefined, at: string) => string | undefined,
): State {
  const { workflows, missedRuns } = state.ci;
  return updateCi(state, {
    missedRuns: missedRuns.map((missed) => ({ ...missed, forgotten: change(missed.forgotten, missed.dueAt) })),
    workflows: workflows.map((workflow) => ({
      ...workflow,
      runs: mapRuns(workflow.runs, (run) =>
        run.status === 'failure' ? { ...run, forgotten: change(run.forgotten, run.at) } : run,
      ),
    })),
  });
}
