import * as z from 'zod';
import { LIMITS } from '../limits';
import { matchesPattern } from '../text/patterns';

/** Stands in a list of failed jobs for a failure that no named job explains. */
export const UNKNOWN_JOB = '';

/** Stands in a list of failed jobs for those that a limit left out. Only a run that lists all its jobs can clear it. */
export const UNTRACKED_JOBS = '(jobs beyond the limit)';

// zod counts UTF-16 units, and a character can take two.
const jobNamesSchema = z.array(z.string().max(2 * LIMITS.jobNameCharacters)).max(LIMITS.jobsPerRun);

export const jobResultsSchema = z.object({
  failed: jobNamesSchema,
  passed: jobNamesSchema.describe('Includes the jobs that failed but are allowed to'),
  skipped: jobNamesSchema.describe('The jobs that exist but have no verdict in this run'),
  isComplete: z.boolean().describe('If true, a job that is in none of the lists no longer exists'),
  identifiesPipeline: z
    .boolean()
    .optional()
    .describe('True if several pipelines share the workflow, and only their jobs tell them apart'),
});
/** What each job of one run did. */
export type JobResults = z.infer<typeof jobResultsSchema>;

/** An expression in a job's name, which may have been cut off. */
const EXPRESSION = /\$\{\{.*?(?:\}\}|$)|\bmatrix\.[\w.-]+/g;

/** What GitHub puts between a job's name and its matrix values, or the job that it calls. */
const EXPANSION = / \(| \/ /g;

/** How GitHub and the ingest service end a name that they have shortened. */
const CUT_END = /(?:\.\.\.|…[\da-f]*)$/;

/**
 * Returns a test of whether a job is among the skipped ones. GitHub does not expand a job that it skips.
 * A skipped `test` therefore also stands for the matrix leg `test (20)` and
 * for `test / unit` of a reusable workflow, and `test ${{ matrix.os }}` stands for `test linux`.
 */
export function createSkipTest(skipped: readonly string[]): (job: string) => boolean {
  const all = skipped.map((name) => name.replace(CUT_END, '*').replace(EXPRESSION, '*'));
  const names = new Set(all);
  const patterns = all.filter((name) => name.includes('*'));
  return (job) => {
    const unexpanded = [job, ...[...job.matchAll(EXPANSION)].map(({ index }) => job.slice(0, index))];
    if (unexpanded.some((name) => names.has(name))) return true;
    // What follows a wildcard may be in the part of the job's name that was cut off.
    const toPattern = (pattern: string): string => (CUT_END.test(job) ? pattern.replace(/\*.*/s, '*') : pattern);
    return patterns.some((pattern) => unexpanded.some((name) => matchesPattern(toPattern(pattern), name)));
  };
}

/** Returns a test of whether a run shows that a job which failed earlier now passes, or has been removed. */
export function createClearTest({ failed, passed, skipped, isComplete }: JobResults): (job: string) => boolean {
  const isSkipped = createSkipTest(skipped);
  const mayBeSkipped = (job: string): boolean => (job === UNTRACKED_JOBS ? skipped.length > 0 : isSkipped(job));
  return (job) => !failed.includes(job) && (passed.includes(job) || (isComplete && !mayBeSkipped(job)));
}
