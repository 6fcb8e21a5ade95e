import * as z from 'zod';
import { diagnosisSchema, diagnosisSummarySchema } from '../api/diagnoses';
import type { RunDetails } from '../api/runs';
import { timestampSchema } from '../common/timestamp';
import { causeUpdatedSchema } from './cause-events';
import { cloudEventSchema, numberedEventSchema } from './cloud-event';
import { repoUpdateSchema } from './run-events';

export const DIAGNOSIS_UPDATED = 'crowsnest.diagnosis.updated.v1';
/** Sent every few minutes. Until it expires, a failure from one of its sources can expect a diagnosis. */
export const DIAGNOSIS_AVAILABLE = 'crowsnest.diagnosis.available.v1';

export const searchableDiagnosisSchema = diagnosisSchema
  .pick({ id: true, repo: true, headline: true, createdAt: true, updatedAt: true })
  .extend({ text: z.string().describe('The headlines, failed tests and excerpts of all its jobs') });
export type SearchableDiagnosis = z.infer<typeof searchableDiagnosisSchema>;

/** The subject is the failure's id. */
const diagnosisUpdatedSchema = numberedEventSchema.extend({
  type: z.literal(DIAGNOSIS_UPDATED),
  data: repoUpdateSchema.pick({ repo: true, repoId: true }).extend({
    diagnosis: diagnosisSummarySchema,
    jobs: z
      .array(diagnosisSummarySchema.pick({ job: true, headline: true, category: true, signature: true }))
      .describe('The most telling first'),
    searchable: searchableDiagnosisSchema.optional().describe('What the search index keeps'),
  }),
});
export type DiagnosisUpdated = z.infer<typeof diagnosisUpdatedSchema>;

export const logSourcesSchema = z.object({
  sources: z.array(z.string()).describe('The CI systems whose logs are fetched'),
  until: timestampSchema,
});
export type LogSources = z.infer<typeof logSourcesSchema>;

export const diagnosisEventSchema = z.discriminatedUnion('type', [
  diagnosisUpdatedSchema,
  causeUpdatedSchema,
  cloudEventSchema.extend({ type: z.literal(DIAGNOSIS_AVAILABLE), data: logSourcesSchema }),
]);
export type DiagnosisEvent = z.infer<typeof diagnosisEventSchema>;

/** A host's run ids are numbers. A token can report any other text as one, but the host has no logs for that. */
export function isFetchable(
  { source, runId }: Pick<RunDetails, 'source' | 'runId'>,
  sources: readonly string[],
): boolean {
  return sources.includes(source) && /^\d{1,20}$/.test(runId ?? '');
}
