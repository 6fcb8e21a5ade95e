import { getDiagnosisIds, getFailureId, type Ticket, type TicketDiagnosis } from '@crowsnest/contracts';
import type { KnownDiagnosis, WorkflowState } from '@crowsnest/entities';
import { uniq } from 'es-toolkit';
import { getDecidingRun, getRunKey, getVerdict } from '../workflows/verdict';
import type { CiState } from './state';

type DiagnosisFields = Pick<Ticket, 'diagnosis' | 'diagnosisNote'>;

/** A ticket's own diagnosis is only that of its latest failure. That of an earlier one could send people the wrong way. */
export function getDiagnosisFields({ diagnoses = [] }: CiState, failureId: Ticket['failureId']): DiagnosisFields {
  const matches = failureId ? findMatches(diagnoses, failureId) : [];
  const diagnosis = findHeadline(matches, new Set()) ?? null;
  return { diagnosis, diagnosisNote: diagnosis ? null : (matches[0]?.note ?? null) };
}

/** Returns the diagnosis of the failure that makes a workflow red, leaving out the jobs that have passed since. */
export function findWorkflowDiagnosis({ diagnoses }: CiState, workflow: WorkflowState): TicketDiagnosis | undefined {
  const run = getDecidingRun(workflow);
  const { runId, runAttempt, status } = run;
  if (!diagnoses || runId === undefined || status !== 'failure') return undefined;

  const { source, workflowName } = workflow;
  // The repository may have been renamed since the failure.
  const matches = uniq(diagnoses.map(({ repo }) => repo)).flatMap((repo) =>
    findMatches(diagnoses, getFailureId({ repo, source, runId, runAttempt, workflowName })),
  );
  const { open, cleared } = getVerdict(workflow);
  const fixedJobs = new Set(
    cleared.filter((failure) => getRunKey(failure.run) === getRunKey(run)).map(({ job }) => job),
  );
  for (const { job } of open) fixedJobs.delete(job);
  return findHeadline(matches, fixedJobs);
}

function findMatches(diagnoses: readonly KnownDiagnosis[], failureId: string): KnownDiagnosis[] {
  return getDiagnosisIds(failureId).flatMap((id) => diagnoses.filter((known) => known.id === id));
}

function findHeadline(matches: readonly KnownDiagnosis[], fixedJobs: ReadonlySet<string>): TicketDiagnosis | undefined {
  for (const { id, jobs } of matches) {
    const found = jobs.find(({ job }) => job === null || !fixedJobs.has(job));
    if (found) return { id, headline: found.headline, category: found.category, causeId: null };
  }
  return undefined;
}
