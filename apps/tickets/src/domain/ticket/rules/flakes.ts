/**
 * A failure that belongs to a cause, or that is classed as infrastructure, makes no workflow flaky. That may become
 * known only after the pass, so a flake is always counted first, and then taken back.
 */
import type { RunSummary, WorkflowState } from '@crowsnest/entities';
import { groupBy } from '@crowsnest/utils';
import { addFlakes, removeFlake } from '../../workflows/flakes';
import { toWorkflowRef } from '../../workflows/matching';
import { mapRuns } from '../../workflows/recent-runs';
import { withoutEvents, type Decision } from '../decision';
import type { DomainEvent } from '../events';
import { getFailureGroups } from '../failure-groups';
import { findRunDiagnosis } from '../run-diagnosis';
import { updateCi, type State } from '../state';

export function reviewFlakes(state: State): Decision {
  const { diagnoses, causeLinks, workflows } = state.ci;
  if (!diagnoses && !causeLinks) return withoutEvents(state);

  const events: DomainEvent[] = [];
  const reviewed = workflows.map((workflow) => {
    let { flakes, runs } = workflow;
    for (const [at, failures] of groupBy(workflow.runs, ({ flakeAt }) => flakeAt)) {
      if (at === undefined) continue;
      const wasRetracted = failures.some(({ isFlakeRetracted }) => isFlakeRetracted);
      if ((areExplained(state, workflow, failures) ?? wasRetracted) === wasRetracted) continue;

      flakes = wasRetracted ? addFlakes(flakes, { count: 1, lastAt: at }) : removeFlake(flakes, at);
      runs = mapRuns(runs, (run) =>
        run.flakeAt === at ? { ...run, isFlakeRetracted: !wasRetracted || undefined } : run,
      );
      events.push({ type: 'flakeCorrected', at, workflow: toWorkflowRef(workflow), change: wasRetracted ? 1 : -1 });
    }
    return runs === workflow.runs ? workflow : { ...workflow, flakes, runs };
  });
  return { state: events.length > 0 ? updateCi(state, { workflows: reviewed }) : state, events };
}

/** Returns nothing if nothing is known about any of the failures. */
function areExplained(state: State, workflow: WorkflowState, failures: readonly RunSummary[]): boolean | undefined {
  const inCauses = getFailureGroups(state, workflow)
    .filter(({ causeId, status }) => causeId && status !== 'removed')
    .flatMap((group) => group.failures.map(({ run }) => run));
  const known = failures.flatMap((run) => {
    if (inCauses.includes(run)) return true;
    const category = findRunDiagnosis(state.ci, workflow, run)?.category;
    return category ? category === 'infrastructure' : [];
  });
  return known.length > 0 ? known.every(Boolean) : undefined;
}
