/** The JSON documents that the diagnosis service stores. */
import { categorySchema, testResultStatusSchema, verdictSchema } from '@crowsnest/contracts';
import * as z from 'zod';
import { TASK_QUEUES } from './diagnosis';

const runRefSchema = z.object({
  repo: z.string(),
  repoId: z.object({ host: z.string(), id: z.string() }).optional(),
  source: z.string(),
  workflowName: z.string().optional(),
  runId: z.string(),
  runAttempt: z.number(),
});
export type RunRef = z.infer<typeof runRefSchema>;

const explanationSchema = z.object({
  headline: z.string().nullable(),
  excerpt: z.array(z.object({ line: z.number(), text: z.string() })),
  keyLine: z.number().nullable(),
  step: z.string().nullable(),
  failedTests: z.array(z.string()),
  category: categorySchema,
  categoryLine: z.number().nullable(),
  signature: z.string().nullable(),
  warnings: z.array(z.string()),
});

const jobEvidenceSchema = z.object({
  name: z.string().nullable(),
  url: z.string().optional(),
  /** Set if its log was fetched, or was to be. It is the host's id of the job. */
  hostJobId: z.string().optional(),
  log: explanationSchema.optional(),
  /** What the host itself says, in GitLab's `failure_reason` or GitHub's annotations. */
  host: explanationSchema.optional(),
  report: explanationSchema.optional(),
  /** The step that failed, by the host's account. */
  failedStep: z.string().optional(),
  testFailures: z.array(z.object({ name: z.string(), message: z.string() })).optional(),
  /** Why there is no `log`. */
  note: z.string().optional(),
});
/** What is known about one failed job. */
export type JobEvidence = z.infer<typeof jobEvidenceSchema>;

export const storedDiagnosisSchema = runRefSchema.extend({
  createdAt: z.string(),
  updatedAt: z.string(),
  jobs: z.array(jobEvidenceSchema),
  /** Why the run's jobs could not be read. */
  note: z.string().optional(),
});
export type StoredDiagnosis = z.infer<typeof storedDiagnosisSchema>;

/** The fingerprints of a job's last logs, oldest first. */
export const baselineSchema = z.array(z.object({ failureId: z.string(), fingerprints: z.array(z.number()) }));
export type Baseline = z.infer<typeof baselineSchema>;

const testRunSchema = z.object({
  key: z.string(),
  runId: z.string(),
  commit: z.string().optional(),
  at: z.string(),
  /** Set for a run that has a failed test. */
  failureId: z.string().optional(),
  /** True if a cause or the infrastructure explains its failures, which then make no test flaky. */
  isExplained: z.boolean().optional(),
  /** Where the names of the tests that passed are stored. Only recent runs keep them. */
  passedSets: z.array(z.object({ digest: z.string(), parts: z.number(), storedAt: z.string() })),
});
export type TestRun = z.infer<typeof testRunSchema>;

const storedTestSchema = z.object({
  name: z.string(),
  message: z.string(),
  lastFailedAt: z.string(),
  failingSince: z.object({ at: z.string(), commit: z.string().optional() }).optional(),
  /** Newest first. Each has the `key` of one of the suite's runs. */
  results: z.array(z.tuple([z.string(), testResultStatusSchema])),
  /** `revision` is a commit, or the id of a run whose commit is unknown. */
  flakes: z.array(z.object({ revision: z.string(), at: z.string() })),
});
export type StoredTest = z.infer<typeof storedTestSchema>;

export const storedSuiteSchema = z.object({
  repo: z.string(),
  workflowName: z.string().optional(),
  job: z.string().optional(),
  /** Hashes of the last reports, so that none counts twice. */
  seenReports: z.array(z.string()),
  /** Newest first. */
  runs: z.array(testRunSchema),
  tests: z.array(storedTestSchema),
});
/** The tests of one job that have failed. They share one item, so that a report costs one write. */
export type StoredSuite = z.infer<typeof storedSuiteSchema>;

export const suiteListingSchema = z.object({ jobKey: z.string(), hasFailingTests: z.boolean() });
export const flakyListingSchema = z.object({ jobKey: z.string(), name: z.string() });

export const fetchTaskSchema = z.object({
  id: z.string(),
  queue: z.enum(TASK_QUEUES),
  dueAt: z.string(),
  /** The attempts that have failed. Waiting for the rate limit is not counted. */
  failures: z.number(),
  run: runRefSchema.extend({
    status: verdictSchema,
    commit: z.string().optional(),
    acceptedAt: z.string(),
    finishedAt: z.string().optional(),
    failedJobs: z.array(
      z.object({
        name: z.string(),
        url: z.string().optional(),
        reason: z.string().optional(),
        failedStep: z.string().optional(),
      }),
    ),
    /** True if a token reported the run, perhaps from inside it, and not its host. */
    isPlain: z.boolean(),
  }),
});
/** A run whose logs or test reports have yet to be fetched. */
export type FetchTask = z.infer<typeof fetchTaskSchema>;

export const logRuleListSchema = z.array(
  z.object({
    id: z.string(),
    pattern: z.string(),
    title: z.string(),
    category: categorySchema,
    updatedAt: z.string(),
    updatedBy: z.string(),
  }),
);

/** The names of the jobs whose failures are explained. Null stands for all of them. */
export const explainedJobsSchema = z.array(z.string().nullable());
export type ExplainedJobs = z.infer<typeof explainedJobsSchema>;
