import * as z from 'zod';
import { lineSchema } from '../common/fields';
import { pageQuerySchema } from '../common/paging';
import { timestampSchema } from '../common/timestamp';
import { LIMITS, MEGABYTE } from '../limits';
import { repoNameSchema } from '../text/repo-name';
import { truncate } from '../text/truncate';
import { normalizeSource, verdictSchema } from './runs';

export const DIAGNOSIS_LIMITS = {
  excerptLines: 30,
  lineCharacters: 400,
  headlineCharacters: 240,
  testNameCharacters: 300,
  testMessageCharacters: 1_000,
  /** The names that one diagnosis lists. */
  failedTests: 50,
  /** The failed and flaky tests that are taken from one report. */
  failuresPerReport: 500,
  reportBytes: 50 * MEGABYTE,
  filesPerArchive: 20_000,
  /** The reports in one zip, together. */
  unpackedBytes: 100 * MEGABYTE,
  logsFetchedPerRun: 3,
  jobsPerDiagnosis: 10,
  /** The lines of the excerpt that a chat message has. */
  previewLines: 6,
  retentionDays: 90,
  /** The longest that a `broke` message waits for its diagnosis. */
  waitSeconds: 20,
  testsPerJob: 300,
  resultsPerTest: 10,
  logRules: 50,
  rulePatternCharacters: 500,
} as const;

export const CATEGORIES = ['code', 'infrastructure', 'unknown'] as const;
export const categorySchema = z.enum(CATEGORIES);
export type Category = z.infer<typeof categorySchema>;

export const excerptLineSchema = z.object({
  line: z.int().describe('Counts from 1, with the log split at each line feed'),
  text: z.string(),
});
export type ExcerptLine = z.infer<typeof excerptLineSchema>;

export const testCountsSchema = z.object({ passed: z.int(), failed: z.int(), skipped: z.int(), flaky: z.int() });
export type TestCounts = z.infer<typeof testCountsSchema>;

/** What a log or a test report says about a failure. */
export const explanationSchema = z.object({
  headline: z.string().nullable().describe('The failure in one line'),
  excerpt: z.array(excerptLineSchema),
  keyLine: z.int().nullable().describe('The line of the excerpt that the headline comes from'),
  step: z.string().nullable().describe('The step that the key line is in'),
  failedTests: z.array(z.string()),
  category: categorySchema,
  categoryLine: z.int().nullable().describe('The line of the excerpt that decided the category'),
  signature: z
    .string()
    .nullable()
    .describe('The kind of error and its subject, such as `host:registry.example.com`. Null if there is no subject'),
  warnings: z.array(z.string()).describe('What could not be read'),
});
export type Explanation = z.infer<typeof explanationSchema>;

const testFailureSchema = z.object({ name: z.string(), message: z.string() });

export const jobDiagnosisSchema = explanationSchema.extend({
  job: z.string().nullable(),
  jobUrl: z.string().nullable(),
  testFailures: z.array(testFailureSchema).describe('The first failed tests of its test reports, with their messages'),
  note: z.string().nullable().describe('Why its log could not be read'),
});
export type JobDiagnosis = z.infer<typeof jobDiagnosisSchema>;

const diagnosisStatusSchema = z
  .enum(['done', 'unavailable'])
  .describe('`unavailable` if there is no headline. `note` then says why');

/** The fields of its most telling job stand at the top, except that `failedTests` covers all of its jobs. */
export const diagnosisSchema = jobDiagnosisSchema
  .extend({
    id: z.string().describe("The failure's id"),
    status: diagnosisStatusSchema,
    repo: z.string(),
    source: z.string(),
    workflowName: z.string().nullable(),
    runId: z.string(),
    runAttempt: z.int(),
    createdAt: timestampSchema,
    updatedAt: timestampSchema,
    jobs: z.array(jobDiagnosisSchema).describe('The most telling first'),
  })
  .meta({ id: 'Diagnosis' });
export type Diagnosis = z.infer<typeof diagnosisSchema>;

/** What other services are told. */
export const diagnosisSummarySchema = diagnosisSchema
  .pick({ id: true, headline: true, category: true, signature: true, note: true, job: true })
  .extend({ lines: z.array(z.string()).describe('A few lines of the excerpt, or the names of some failed tests') });
export type DiagnosisSummary = z.infer<typeof diagnosisSummarySchema>;

export const ticketDiagnosisSchema = z.object({
  id: z.string().describe('Its id under `/api/v1/diagnoses`'),
  headline: z.string(),
  category: categorySchema,
  causeId: z.string().nullable(),
});
export type TicketDiagnosis = z.infer<typeof ticketDiagnosisSchema>;

/** Starts with the job whose headline a ticket shows. That is another than the first if the first has passed since. */
export function putJobFirst(jobs: readonly JobDiagnosis[], { headline }: TicketDiagnosis): JobDiagnosis[] {
  return jobs.toSorted((a, b) => Number(b.headline === headline) - Number(a.headline === headline));
}

export const diagnosisQuerySchema = pageQuerySchema.extend({ repo: repoNameSchema.optional() });
export type DiagnosisQuery = z.infer<typeof diagnosisQuerySchema>;

/** A blank parameter is usually a shell variable that was not set. */
function optionalName(max: number): z.ZodType<string | undefined, string | undefined> {
  return z
    .string()
    .transform((name) => truncate(name.trim().toWellFormed(), max) || undefined)
    .optional();
}

const uploadQuerySchema = z.strictObject({
  repo: repoNameSchema,
  runId: lineSchema(LIMITS.nameCharacters),
  job: optionalName(LIMITS.jobNameCharacters),
  source: optionalName(LIMITS.nameCharacters)
    .transform(normalizeSource)
    .describe("The run's source. The default is `custom`"),
  workflowName: optionalName(LIMITS.nameCharacters),
  runAttempt: z.coerce
    .number()
    .int()
    .min(0)
    .optional()
    .transform((attempt) => attempt || 1),
});

export const logUploadQuerySchema = uploadQuerySchema.extend({
  status: verdictSchema
    .default('failure')
    .describe("A passing job's log only teaches which lines are usual for the job"),
});
export type LogUploadQuery = z.infer<typeof logUploadQuerySchema>;

export const reportUploadQuerySchema = uploadQuerySchema.extend({ commit: optionalName(LIMITS.nameCharacters) });
export type ReportUploadQuery = z.infer<typeof reportUploadQuerySchema>;

export const uploadReceiptSchema = z
  .object({
    failureId: z.string(),
    headline: z.string().nullable(),
    tests: testCountsSchema.optional(),
    warnings: z.array(z.string()),
  })
  .meta({ id: 'UploadReceipt' });
export type UploadReceipt = z.infer<typeof uploadReceiptSchema>;
