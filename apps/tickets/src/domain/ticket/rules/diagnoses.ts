/** What the diagnosis service's findings do to a ticket. They never change its status or its count. */
import { getDiagnosisIds, LIMITS } from '@crowsnest/contracts';
import type { KnownDiagnosis } from '@crowsnest/entities';
import { addMilliseconds, DAY_MS } from '@crowsnest/utils';
import { getActiveWorkflows } from '../../workflows/retired';
import { getVerdict } from '../../workflows/verdict';
import { chain, refreshDerivedFields, withoutEvents, type Decision } from '../decision';
import { getDerivedFields } from '../red-workflows';
import { findRunDiagnosis } from '../run-diagnosis';
import { updateCi, type State } from '../state';
import { reviewFlakes } from './flakes';

/** A diagnosis that the ticket does not show is kept in case its run has yet to arrive. */
export const MAX_WAITING_DIAGNOSES = 20;
const MAX_WAIT_MS = DAY_MS;

export function recordDiagnosis(state: State, diagnosis: KnownDiagnosis): Decision {
  const known = state.ci.diagnoses ?? [];
  if (known.some(({ id, sequence }) => id === diagnosis.id && sequence >= diagnosis.sequence))
    return withoutEvents(state);

  const all = [...known.filter(({ id }) => id !== diagnosis.id), diagnosis];
  const neededIds = getNeededIds(updateCi(state, { diagnoses: all }));
  const waiting = all
    .filter(
      ({ id, receivedAt }) => !neededIds.has(id) && addMilliseconds(receivedAt, MAX_WAIT_MS) > diagnosis.receivedAt,
    )
    .slice(-MAX_WAITING_DIAGNOSES);
  const next = updateCi(state, { diagnoses: [...waiting, ...all.filter(({ id }) => neededIds.has(id))] });
  return chain(reviewFlakes(next), (current) =>
    refreshDerivedFields(current, { at: diagnosis.receivedAt, actor: null, via: 'diagnosis' }),
  );
}

/** Returns the diagnoses that the ticket shows, and those that decide whether it is in a cause. */
function getNeededIds(state: State): Set<string | undefined> {
  const { ticket, ci } = state;
  if (!ticket) return new Set();
  const { redWorkflows, signatures = [] } = getDerivedFields(state, ticket.status);
  const newestOfEach = getActiveWorkflows(ci).flatMap((workflow) => {
    const found = getVerdict(workflow).redRuns.map((run) => findRunDiagnosis(ci, workflow, run)?.id);
    return found.find(Boolean) ?? [];
  });
  return new Set([
    ...(ticket.failureId ? getDiagnosisIds(ticket.failureId) : []),
    ...redWorkflows.map(({ diagnosis }) => diagnosis?.id),
    ...signatures.flatMap(({ status, diagnosisId }) => (status === 'red' ? diagnosisId : [])),
    ...newestOfEach.slice(-LIMITS.redWorkflowsShown),
  ]);
}
