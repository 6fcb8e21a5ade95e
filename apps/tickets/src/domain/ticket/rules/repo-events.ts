/** What events from a repository's host do to its ticket. Each event may arrive twice, or late. */
import type { RepoUpdate, WorkflowList } from '@crowsnest/contracts';
import type { WorkflowState } from '@crowsnest/entities';
import { isOnOtherHost } from '../../workflows/matching';
import { getActiveWorkflows } from '../../workflows/retired';
import { changeTicket, withoutEvents, type Decision } from '../decision';
import { updateCi, type State } from '../state';
import { getCause, resolveTicket } from '../ticket-changes';
import { dismissAllFailures, mapDismissals } from './dismissals';
import { applyPolicy } from './policy';
import { hasRunSince, retireMatching } from './removals';

/** The repository was archived or deleted. */
export function retireRepo(state: State, event: RepoUpdate): Decision {
  const { ticket, ci } = state;
  const at = event.acceptedAt;
  const isConfirmedSince = (ci.confirmedAt ?? '') > at;
  if (ci.retiredAt || isConfirmedSince) return withoutEvents(state);

  // A repository of the same name on another host lives on, as after a migration.
  const host = event.repoId?.host;
  const active = getActiveWorkflows(ci);
  if (host !== undefined && active.some((workflow) => isOnOtherHost(workflow, host))) {
    const isOnHost = ({ origin }: WorkflowState): boolean => origin === host;
    if (!active.some(isOnHost)) return withoutEvents(state);
    return retireMatching(updateCi(state, { retiredHost: { host, at } }), isOnHost, getCause(event), at);
  }
  if (ci.workflows.some((workflow) => hasRunSince(workflow, at))) return withoutEvents(state);

  const retired = updateCi(dismissAllFailures(state, at), {
    retiredAt: at,
    retirement: { at, earlierResolvedAt: ci.resolvedAt },
  });
  if (ticket?.status !== 'open') return withoutEvents(retired);
  return changeTicket(retired, resolveTicket(ticket, getCause(event), { reason: 'retired' }));
}

/** The repository is not archived. It may just have been renamed, and so have a different policy. */
export function confirmRepo(state: State, event: RepoUpdate, now: string): Decision {
  const { retiredAt = '', confirmedAt = '' } = state.ci;
  const at = event.acceptedAt;
  const isCurrent = at >= retiredAt && at >= confirmedAt;
  const next = isCurrent
    ? updateCi(undoRetirement(restoreHost(state, event), at), {
        confirmedAt: at,
        retiredAt: undefined,
        retirement: undefined,
      })
    : state;
  return applyPolicy(next, getCause(event), now);
}

/** The host has listed the workflows that can run. */
export function updateWorkflowList(state: State, list: WorkflowList, now: string): Decision {
  const { source, activeIds, retiredIds, isComplete, acceptedAt } = list;
  if (acceptedAt < (state.ci.workflowList?.acceptedAt ?? '')) return withoutEvents(state);

  const listed = updateCi(state, {
    workflowList: { source, origin: list.repoId?.host, activeIds, retiredIds, isComplete, acceptedAt },
  });
  const wereActive = getActiveWorkflows(state.ci);
  const enabled = getActiveWorkflows(listed.ci).filter((workflow) => !wereActive.includes(workflow));
  return applyPolicy(restartDeadlines(listed, enabled, acceptedAt), getCause(list), now);
}

/** Undoes the retirement of one of several hosts. */
function restoreHost(state: State, { repoId, acceptedAt }: RepoUpdate): State {
  const { retiredHost, workflows } = state.ci;
  if (!retiredHost || retiredHost.host !== repoId?.host || retiredHost.at > acceptedAt) return state;
  return updateCi(state, {
    retiredHost: undefined,
    workflows: workflows.map((workflow) =>
      workflow.retiredAt === retiredHost.at ? { ...workflow, retiredAt: undefined, heardAt: acceptedAt } : workflow,
    ),
  });
}

function undoRetirement(state: State, at: string): State {
  const { retirement, resolvedAt, workflows } = state.ci;
  if (!retirement) return state;
  const restarted = restartDeadlines(state, workflows, at);
  // If a person has resolved the ticket since the retirement, its failures stay dismissed.
  if (retirement.at !== resolvedAt) return restarted;

  const { earlierResolvedAt } = retirement;
  return mapDismissals(updateCi(restarted, { resolvedAt: earlierResolvedAt }), (dismissal, failedAt) => {
    if (dismissal !== retirement.at) return dismissal;
    return failedAt < (earlierResolvedAt ?? '') ? earlierResolvedAt : undefined;
  });
}

/** These workflows could not run until `at`, so `expectRuns` gives them their full time from then on. */
function restartDeadlines(state: State, enabled: readonly WorkflowState[], at: string): State {
  return updateCi(state, {
    workflows: state.ci.workflows.map((workflow) =>
      enabled.includes(workflow) && workflow.heardAt < at ? { ...workflow, heardAt: at } : workflow,
    ),
  });
}
