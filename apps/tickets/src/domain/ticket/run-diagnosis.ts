import { getDiagnosisIds, getFailureId } from '@crowsnest/contracts';
import type { KnownDiagnosis, RunSummary, WorkflowState } from '@crowsnest/entities';
import { uniq } from 'es-toolkit';
import { getRunKey, getVerdict } from '../workflows/verdict';
import type { CiState } from './state';

export interface RunDiagnosis extends Readonly<KnownDiagnosis['jobs'][number]> {
  readonly id: string;
  readonly failureId: string;
  /** True if every job that it explains has passed since. */
  readonly isFixed: boolean;
}

/** Returns what is known about a failed run. A job that has not passed since goes before one that has. */
export function findRunDiagnosis(
  { diagnoses }: CiState,
  workflow: WorkflowState,
  run: RunSummary,
): RunDiagnosis | undefined {
  const { runId, runAttempt, status } = run;
  if (!diagnoses || runId === undefined || status !== 'failure') return undefined;

  const { source, workflowName } = workflow;
  const { open, cleared } = getVerdict(workflow);
  const fixedJobs = new Set(
    cleared.filter((failure) => getRunKey(failure.run) === getRunKey(run)).map(({ job }) => job),
  );
  for (const { job } of open) fixedJobs.delete(job);

  // The repository may have been renamed since the failure.
  const found = uniq(diagnoses.map(({ repo }) => repo)).flatMap((repo) => {
    const failureId = getFailureId({ repo, source, runId, runAttempt, workflowName });
    return findDiagnoses(diagnoses, failureId).flatMap(({ id, jobs }) =>
      jobs.map((found) => ({ id, failureId, isFixed: found.job !== null && fixedJobs.has(found.job), ...found })),
    );
  });
  return found.find(({ isFixed }) => !isFixed) ?? found[0];
}

/** The better match comes first. */
export function findDiagnoses(diagnoses: readonly KnownDiagnosis[], failureId: string): KnownDiagnosis[] {
  return getDiagnosisIds(failureId).flatMap((id) => diagnoses.filter((known) => known.id === id));
}
