import { getDiagnosisIds, getFailureId, type Ticket, type TicketDiagnosis } from '@crowsnest/contracts';
import type { WorkflowState } from '@crowsnest/entities';
import { getDecidingRun } from '../workflows/verdict';
import type { CiState, State } from './state';

type DiagnosisFields = Pick<Ticket, 'diagnosis' | 'diagnosisNote'>;

const NONE: DiagnosisFields = { diagnosis: null, diagnosisNote: null };

/** A ticket shows only the diagnosis of its latest failure. That of an earlier one could send people the wrong way. */
export function getDiagnosisFields({ diagnoses }: CiState, failureId: Ticket['failureId']): DiagnosisFields {
  if (!diagnoses || !failureId) return NONE;
  const matches = getDiagnosisIds(failureId).flatMap((id) => diagnoses.filter((known) => known.id === id));
  for (const { id, headline, category } of matches) {
    if (headline !== null) return { diagnosis: { id, headline, category, causeId: null }, diagnosisNote: null };
  }
  return { diagnosis: null, diagnosisNote: matches[0]?.note ?? null };
}

/** Returns the diagnosis of the failure that makes a workflow red. */
export function findWorkflowDiagnosis({ ci, repoName }: State, workflow: WorkflowState): TicketDiagnosis | undefined {
  const { runId, runAttempt, status } = getDecidingRun(workflow);
  if (!ci.diagnoses || runId === undefined || status !== 'failure') return undefined;
  const { source, workflowName } = workflow;
  const failureId = getFailureId({ repo: repoName, source, runId, runAttempt, workflowName });
  return getDiagnosisFields(ci, failureId).diagnosis ?? undefined;
}
