import type { RedWorkflow, Ticket } from '@crowsnest/contracts';
import type { WorkflowState } from '@crowsnest/entities';
import { getDecidingRun } from '../workflows/verdict';
import { getFailureGroups } from './failure-groups';
import { findDiagnoses, findRunDiagnosis } from './run-diagnosis';
import type { CiState, State } from './state';

type DiagnosisFields = Pick<Ticket, 'diagnosis' | 'diagnosisNote'>;

/** A ticket's own diagnosis is only that of its latest failure. That of an earlier one could send people the wrong way. */
export function getDiagnosisFields(
  { diagnoses = [] }: CiState,
  { failureId, signatures }: Pick<Ticket, 'failureId' | 'signatures'>,
): DiagnosisFields {
  const matches = failureId ? findDiagnoses(diagnoses, failureId) : [];
  for (const { id, jobs } of matches) {
    if (!jobs[0]) continue;
    const { headline, category } = jobs[0];
    const { causeId = null } =
      signatures?.find(({ status, failureIds }) => status !== 'removed' && failureIds.includes(failureId ?? '')) ?? {};
    return { diagnosis: { id, headline, category, causeId }, diagnosisNote: null };
  }
  return { diagnosis: null, diagnosisNote: matches[0]?.note ?? null };
}

/** Returns why a workflow is red, leaving out the jobs that have passed since. A field that is unknown is left out. */
export function explainWorkflow(state: State, workflow: WorkflowState): Pick<RedWorkflow, 'diagnosis' | 'causeId'> {
  const deciding = getDecidingRun(workflow);
  const found = findRunDiagnosis(state.ci, workflow, deciding);
  const { causeId = null } =
    getFailureGroups(state, workflow).find(
      ({ status, failures }) => status === 'red' && failures.some(({ run }) => run === deciding),
    ) ?? {};
  const diagnosis = found?.isFixed === false && {
    id: found.id,
    headline: found.headline,
    category: found.category,
    causeId,
  };
  return { ...(diagnosis && { diagnosis }), ...(causeId && { causeId }) };
}
