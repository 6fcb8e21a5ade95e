import { isDeepStrictEqual } from 'node:util';
import { isRed, type Run, type Ticket } from '@crowsnest/contracts';
import { latest } from '@crowsnest/utils';
import { getRunTime } from '../../workflows/ranking';
import { changeTicket, withoutEvents, type Decision } from '../decision';
import { getDerivedFields, getGreenSince, type DerivedFields } from '../red-workflows';
import type { State } from '../state';
import {
  getRunDetails,
  refreshTicket,
  reopenTicket,
  resolveTicket,
  resumeEpisode,
  type ChangeCause,
} from '../ticket-changes';

interface ReconcileOptions {
  /** The passing run that led here, if one did. */
  readonly pass?: Run;
  /** True if a pass may have turned out not to fix what it seemed to. */
  readonly isCorrection?: boolean;
}

/** Brings the ticket into line with the workflows and the policy: it reopens, resolves or refreshes the ticket. */
export function reconcileTicket(
  state: State,
  cause: ChangeCause,
  { pass, isCorrection }: ReconcileOptions = {},
): Decision {
  const { ticket, policy, ci } = state;
  if (!ticket || ticket.mergedInto) return withoutEvents(state);

  // Resolving a ticket dismisses its failures. So a workflow that is red here was ignored, retired or thought fixed.
  const redSince = ticket.status === 'done' ? getDerivedFields(state, 'open').redSince : null;
  if (redSince) {
    const wasNeverFixed = isCorrection === true && redSince <= (ticket.episode?.resolvedAt ?? '');
    // Whoever sent the report that led here has not reopened anything.
    const reopened = (wasNeverFixed ? resumeEpisode : reopenTicket)(ticket, { ...cause, actor: null });
    return changeTicket(state, reopened, { isCorrection });
  }

  const derived = getDerivedFields(state, ticket.status);
  if (ticket.status === 'open' && !isRed(derived)) {
    const recoveredAt = pass && getRecoveryTime(state, ticket, pass);
    const details = pass && getRunDetails(pass);
    if (policy.autoResolve && !ci.isHeldOpen) {
      const endedAt = recoveredAt ?? ticket.passingSince ?? cause.at;
      const resolved = resolveTicket(ticket, cause, { reason: 'passing', pass: details }, endedAt);
      return changeTicket(state, resolved, { recoveredAt });
    }
    if (isRed(ticket)) {
      return changeTicket(state, refreshTicket(ticket, cause, { type: 'passing', pass: details }), { recoveredAt });
    }
  }

  if (isUpToDate(ticket, derived)) return withoutEvents(state);
  return changeTicket(state, refreshTicket(ticket, cause, { type: 'updated' }), { isCorrection });
}

/** A workflow that missed a run has no failed run in its state, so the pass itself is its recovery. */
function getRecoveryTime(state: State, ticket: Ticket, pass: Run): string | undefined {
  const wasSilent = ticket.redWorkflows.some(({ isSilent }) => isSilent);
  return latest([getGreenSince(state), wasSilent ? getRunTime(pass) : undefined]);
}

function isUpToDate(ticket: Ticket, derived: DerivedFields): boolean {
  const { team, priority, signatures, redWorkflows, redWorkflowCount, redSince, passingSince } = ticket;
  return isDeepStrictEqual(derived, {
    team,
    priority,
    signatures,
    redWorkflows,
    redWorkflowCount,
    redSince,
    passingSince,
  });
}
