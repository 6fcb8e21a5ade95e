/** What the diagnosis service's findings do to a ticket. They never change its status or its count. */
import { isDeepStrictEqual } from 'node:util';
import { getDiagnosisIds } from '@crowsnest/contracts';
import type { KnownDiagnosis } from '@crowsnest/entities';
import { addMilliseconds, DAY_MS } from '@crowsnest/utils';
import { changeTicket, withoutEvents, type Decision } from '../decision';
import { getDerivedFields } from '../red-workflows';
import { getDiagnosisFields } from '../shown-diagnosis';
import { updateCi, type State } from '../state';
import { refreshTicket } from '../ticket-changes';

/** A diagnosis that the ticket does not show is kept in case its run has yet to arrive. */
export const MAX_WAITING_DIAGNOSES = 20;
const MAX_WAIT_MS = DAY_MS;

export function recordDiagnosis(state: State, diagnosis: KnownDiagnosis): Decision {
  const { ticket, ci } = state;
  const known = ci.diagnoses ?? [];
  if (known.some(({ id, sequence }) => id === diagnosis.id && sequence >= diagnosis.sequence))
    return withoutEvents(state);

  const all = [...known.filter(({ id }) => id !== diagnosis.id), diagnosis];
  const red = ticket ? getDerivedFields(updateCi(state, { diagnoses: all }), ticket.status).redWorkflows : [];
  const shownIds = [
    ...(ticket?.failureId ? getDiagnosisIds(ticket.failureId) : []),
    ...red.flatMap((workflow) => workflow.diagnosis?.id ?? []),
  ];
  const waiting = all
    .filter(
      ({ id, receivedAt }) => !shownIds.includes(id) && addMilliseconds(receivedAt, MAX_WAIT_MS) > diagnosis.receivedAt,
    )
    .slice(-MAX_WAITING_DIAGNOSES);
  const next = updateCi(state, { diagnoses: [...waiting, ...all.filter(({ id }) => shownIds.includes(id))] });

  if (!ticket || ticket.mergedInto) return withoutEvents(next);
  const updated = { ...ticket, ...getDiagnosisFields(next.ci, ticket.failureId), redWorkflows: red };
  if (isDeepStrictEqual(ticket, updated)) return withoutEvents(next);
  const cause = { at: diagnosis.receivedAt, actor: null, via: 'diagnosis' };
  return changeTicket(next, refreshTicket(ticket, cause, { type: 'updated' }));
}
