/** Sums up a repository's failures by signature. The diagnosis service builds its causes from this alone. */
import {
  CAUSE_LIMITS,
  getFailureId,
  LIMITS,
  type FailedRun,
  type RedWorkflow,
  type SignatureStatus,
  type TicketSignature,
} from '@crowsnest/contracts';
import type { RunSummary, WorkflowState } from '@crowsnest/entities';
import { addMilliseconds, DAY_MS, groupBy, latest } from '@crowsnest/utils';
import { orderBy, sortBy, uniq } from 'es-toolkit/array';
import { getVerdict } from '../workflows/verdict';
import { findCauseId, getFailureGroups, hasSignatures, type FailureGroup } from './failure-groups';
import type { CiState, State } from './state';

const KEPT_FOR_MS = 30 * DAY_MS;
const MAX_FAILURE_IDS = 20;

/** The red ones come first, and then the latest. An optional field is left out rather than undefined. */
export function getSignatures(state: State, red: readonly RedWorkflow[]): TicketSignature[] {
  const earlier = state.ticket?.signatures ?? [];
  if (earlier.length === 0 && !hasSignatures(state.ci)) return [];

  const groups = groupBy(
    state.ci.workflows.flatMap((workflow) => getFailureGroups(state, workflow)),
    ({ signature }) => signature,
  );
  const forgotten = earlier.filter(({ signature }) => !groups.has(signature));
  const newest = state.ci.latestFailure?.at ?? '';
  const endsNow = ({ signature }: TicketSignature): boolean =>
    earlier.some((known) => known.signature === signature && known.status === 'red');
  return orderBy(
    [
      ...[...groups.values()].map((sameSignature) => summarize(state, sameSignature)),
      ...forgotten.map((known) => endSignature(state.ci, known, red.length > 0)),
    ].filter(
      (found) => found.status === 'red' || endsNow(found) || addMilliseconds(found.lastFailedAt, KEPT_FOR_MS) > newest,
    ),
    [(found) => Number(endsNow(found)), ({ status }) => Number(status === 'red'), 'lastFailedAt', 'signature'],
    ['desc'],
  )
    .slice(0, CAUSE_LIMITS.signaturesPerTicket)
    .sort(compareSignatures);
}

function compareSignatures(a: TicketSignature, b: TicketSignature): number {
  return (
    Number(b.status === 'red') - Number(a.status === 'red') ||
    b.lastFailedAt.localeCompare(a.lastFailedAt) ||
    a.signature.localeCompare(b.signature)
  );
}

/** Describes the signature's latest occurrence, in all of the workflows that it hit at the same time. */
function summarize({ repoName }: State, all: readonly [FailureGroup, ...FailureGroup[]]): TicketSignature {
  const getRank = ({ status, lastFailedAt }: FailureGroup): string =>
    `${Number(status === 'red')}${Number(status === 'other')}${lastFailedAt}`;
  const main = all.reduce((best, group) => (getRank(group) > getRank(best) ? group : best));
  const { signature } = main;
  const groups = all.filter(
    (group) =>
      group === main ||
      (group.status !== 'removed' &&
        (group.endedAt ?? main.firstFailedAt) >= main.firstFailedAt &&
        group.workflow !== main.workflow),
  );

  // It has recovered only if it has in every workflow.
  const status =
    main.status === 'recovered' && groups.some((group) => group.status === 'resolved') ? 'resolved' : main.status;

  const failures = sortBy(
    groups.flatMap(({ workflow, confirmed }) => confirmed.map((failure) => ({ workflow, ...failure }))),
    [({ run }) => run.at],
  );
  const first = failures.find(({ diagnosis }) => diagnosis?.signature === signature)?.diagnosis;
  const failureIds = failures.flatMap(({ workflow, run, diagnosis }) => {
    const failed = toFailedRun(workflow, run);
    return diagnosis?.failureId ?? (failed ? getFailureId({ repo: repoName, ...failed }) : []);
  });
  const endedAt = status === 'red' ? undefined : latest(groups.map((group) => group.endedAt));
  return {
    signature,
    status,
    causeId: main.causeId,
    firstFailedAt: failures[0]?.run.at ?? main.firstFailedAt,
    lastFailedAt: failures.at(-1)?.run.at ?? main.lastFailedAt,
    failureIds: uniq(failureIds).slice(-MAX_FAILURE_IDS),
    runs: groups
      .filter((group) => group.status === 'red')
      .flatMap(({ workflow, failures: own }) => own.slice(-1).flatMap(({ run }) => toFailedRun(workflow, run) ?? []))
      .slice(0, LIMITS.redWorkflowsShown),
    ...(endedAt && { endedAt }),
    ...(first && { diagnosisId: first.id, headline: first.headline }),
  };
}

/** Its failures or their diagnoses are no longer kept. It stays on the ticket, so that its cause learns of its end. */
function endSignature(ci: CiState, known: TicketSignature, isTicketRed: boolean): TicketSignature {
  return {
    ...known,
    causeId: findCauseId(ci, known) ?? known.causeId,
    status: getFinalStatus(ci, known, isTicketRed),
    runs: [],
  };
}

function getFinalStatus(ci: CiState, known: TicketSignature, isTicketRed: boolean): SignatureStatus {
  const signatures = ci.diagnoses?.find(({ id }) => id === known.diagnosisId)?.jobs.map(({ signature }) => signature);
  // A better diagnosis has shown that the failure had another reason.
  if (signatures && !signatures.includes(known.signature)) return 'removed';
  if (known.status !== 'red' && known.status !== 'other') return known.status;

  const failing = ci.workflows.filter((workflow) => getVerdict(workflow).status === 'failure');
  const isStillFailing = ({ source, workflowName }: FailedRun): boolean =>
    failing.some((workflow) => workflow.source === source && workflow.workflowName === workflowName);
  const hasPassed = failing.length === 0 || (known.runs.length > 0 && !known.runs.some(isStillFailing));
  if (hasPassed && ci.workflows.length > 0) return 'recovered';
  // The log of another job has arrived, whose fault goes first. It counts as if that had come first.
  if (known.status === 'red' && signatures && signatures[0] !== known.signature) return 'removed';
  return isTicketRed ? 'other' : 'resolved';
}

function toFailedRun(
  { source, workflowName }: WorkflowState,
  { runId, runAttempt, runUrl, at }: RunSummary,
): FailedRun | undefined {
  if (runId === undefined) return undefined;
  return {
    source,
    runId,
    runAttempt,
    finishedAt: at,
    ...(workflowName && { workflowName }),
    ...(runUrl && { runUrl }),
  };
}
