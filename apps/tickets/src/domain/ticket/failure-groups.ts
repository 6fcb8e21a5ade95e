/**
 * Splits a workflow's failures into groups that share a signature. A failure that has no diagnosis is taken to have the
 * same reason as the one before it, so a repository does not leave its cause only because a log is late.
 */
import type { SignatureStatus } from '@crowsnest/contracts';
import type { RunSummary, WorkflowState } from '@crowsnest/entities';
import { earliest, latest } from '@crowsnest/utils';
import { isIgnored } from '../policy/policy';
import { isRetired } from '../workflows/retired';
import { getVerdict } from '../workflows/verdict';
import { IGNORED } from './rules/dismissals';
import { findRunDiagnosis, type RunDiagnosis } from './run-diagnosis';
import type { CiState, State } from './state';

export interface Failure {
  readonly run: RunSummary;
  readonly diagnosis?: RunDiagnosis;
}

export interface FailureGroup {
  readonly workflow: WorkflowState;
  readonly signature: string;
  readonly causeId: string | null;
  readonly status: SignatureStatus;
  readonly endedAt?: string;
  /** Oldest first. It includes those without a diagnosis. */
  readonly failures: readonly Failure[];
  /** The failures that have the signature, or all of them if a person put them in its cause. */
  readonly confirmed: readonly Failure[];
  readonly firstFailedAt: string;
  readonly lastFailedAt: string;
}

/** Consecutive failures, oldest first, with no recovery and no resolution between them. */
interface RedPeriod {
  readonly failures: Failure[];
  recoveredAt?: string;
}

export function hasSignatures({ diagnoses, causeLinks }: CiState): boolean {
  return causeLinks !== undefined || diagnoses?.some(({ jobs }) => jobs.some(({ signature }) => signature)) === true;
}

/** Oldest first. */
export function getFailureGroups(state: State, workflow: WorkflowState): FailureGroup[] {
  if (!hasSignatures(state.ci)) return [];
  const counts = !isIgnored(state.policy, workflow) && !isRetired(state.ci.workflowList, workflow);
  return getRedPeriods(state.ci, workflow).flatMap((period) => {
    const { movedTo, forgotten } = period.failures.at(-1)?.run ?? {};
    const getEnd = (next?: Failure, last?: Failure): Pick<FailureGroup, 'status' | 'endedAt'> => {
      if (period.recoveredAt) return { status: 'recovered', endedAt: next?.run.at ?? period.recoveredAt };
      if (forgotten || !counts) return { status: 'resolved', endedAt: next?.run.at ?? forgotten };
      return next || last?.diagnosis?.isFixed ? { status: 'other', endedAt: next?.run.at } : { status: 'red' };
    };

    const natural = splitBySignature(period.failures).flatMap((failures, index, all) => {
      const signature = failures[0]?.diagnosis?.signature;
      if (!signature || signature === movedTo) return [];
      const confirmed = failures.filter(({ diagnosis }) => diagnosis);
      const end =
        movedTo === undefined ? getEnd(all[index + 1]?.[0], confirmed.at(-1)) : { status: 'removed' as const };
      return toGroup(state.ci, { workflow, signature, failures, confirmed, ...end });
    });
    if (!movedTo) return natural;
    const { failures } = period;
    return [
      ...natural,
      toGroup(state.ci, { workflow, signature: movedTo, failures, confirmed: failures, ...getEnd() }),
    ];
  });
}

function getRedPeriods(ci: CiState, workflow: WorkflowState): RedPeriod[] {
  const { redPasses } = getVerdict(workflow);
  const periods: RedPeriod[] = [];
  for (const run of workflow.runs.toReversed()) {
    if (run.status === 'success') {
      if (!redPasses.includes(run)) for (const period of periods) period.recoveredAt ??= run.at;
    } else if (run.forgotten !== IGNORED) {
      const failure = { run, diagnosis: findRunDiagnosis(ci, workflow, run) };
      const last = periods.at(-1);
      if (last && !last.recoveredAt && last.failures[0]?.run.forgotten === run.forgotten) last.failures.push(failure);
      else periods.push({ failures: [failure] });
    }
  }
  return periods;
}

/** Each part starts with a failure that has a diagnosis. The failures before the first of those are left out. */
function splitBySignature(failures: readonly Failure[]): Failure[][] {
  const parts: Failure[][] = [];
  for (const failure of failures) {
    const part = parts.at(-1);
    const isNewReason = failure.diagnosis && (!part || failure.diagnosis.signature !== part[0]?.diagnosis?.signature);
    if (isNewReason) parts.push([failure]);
    else part?.push(failure);
  }
  return parts;
}

function toGroup(
  { causeLinks = [] }: CiState,
  group: Omit<FailureGroup, 'causeId' | 'firstFailedAt' | 'lastFailedAt'>,
): FailureGroup {
  const times = group.confirmed.map(({ run }) => run.at);
  const [firstFailedAt = '', lastFailedAt = ''] = [earliest(times), latest(times)];
  const link = causeLinks.findLast(
    (known) =>
      known.signature === group.signature && firstFailedAt <= known.lastFailedAt && lastFailedAt >= known.firstFailedAt,
  );
  return { ...group, firstFailedAt, lastFailedAt, causeId: link?.causeId ?? null };
}
