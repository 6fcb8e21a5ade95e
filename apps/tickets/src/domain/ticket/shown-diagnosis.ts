import { getDiagnosisIds, type Ticket } from '@crowsnest/contracts';
import type { CiState } from './state';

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
