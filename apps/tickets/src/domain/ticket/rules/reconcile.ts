import { isDeepStrictEqual } from 'node:util';
import { isRed, type Run, type Ticket } from '@crowsnest/contracts';
import { latest } from '@crowsnest/utils';
import { getRunTime } from '../../workflows/ranking';
import { changeTicket, withoutEvents, type Decision } from '../decision';
import { getDerivedFields, getGreenSince, type DerivedFields } from '../red-workflows';
import type { State } from '../state';
import { getRunDetails, refreshTicket, reopenTicket, resolveTicket, type ChangeCause } from '../ticket-changes';

/**
 * Brings the ticket into line with the workflows and the policy: it reopens, resolves or refreshes the ticket.
 * `pass` is the passing run that led here, if one did.
 */
export function reconcileTicket(state: State, cause: ChangeCause, pass?: Run): Decision {
  const { ticket, policy, ci } = state;
  if (!ticket || ticket.mergedInto) return withoutEvents(state);

  // Resolving a ticket dismisses its failures. So a workflow that is red here was ignored or retired until now.
  if (ticket.status === 'done' && isRed(getDerivedFields(state, 'open'))) {
    return changeTicket(state, reopenTicket(ticket, cause));
  }

  const derived = getDerivedFields(state, ticket.status);
  if (ticket.status === 'open' && !isRed(derived)) {
    const recoveredAt = pass && getRecoveryTime(state, ticket, pass);
    const details = pass && getRunDetails(pass);
    if (policy.autoResolve && !ci.isHeldOpen) {
      const endedAt = recoveredAt ?? ticket.passingSince ?? cause.at;
      const resolved = resolveTicket(ticket, cause, { reason: 'passing', pass: details }, endedAt);
      return changeTicket(state, resolved, recoveredAt);
    }
    if (isRed(ticket)) {
      return changeTicket(state, refreshTicket(ticket, cause, { type: 'passing', pass: details }), recoveredAt);
    }
  }

  if (isUpToDate(ticket, derived)) return withoutEvents(state);
  return changeTicket(state, refreshTicket(ticket, cause, { type: 'updated' }));
}

/** A workflow that missed a run has no failed run in its state, so the pass itself is its recovery. */
function getRecoveryTime(state: State, ticket: Ticket, pass: Run): string | undefined {
  const wasSilent = ticket.redWorkflows.some(({ isSilent }) => isSilent);
  return latest([getGreenSince(state), wasSilent ? getRunTime(pass) : undefined]);
}

function isUpToDate(ticket: Ticket, derived: DerivedFields): boolean {
  const { team, redWorkflows, redWorkflowCount, redSince, passingSince } = ticket;
  return isDeepStrictEqual(derived, { team, redWorkflows, redWorkflowCount, redSince, passingSince });
}
