import { hash } from 'node:crypto';
import { LIMITS, truncate, UNTRACKED_JOBS, type JobResults } from '@crowsnest/contracts';

const HASH_LENGTH = 6;
/** The jobs that a failed run skipped cannot be among its untracked failures, which helps to clear those later. */
const RESERVED_FOR_SKIPPED = 100;

/** A long name is cut, and ends in a hash of the whole, because matrix legs often differ only at the end. */
export function toJobName(given: string): string {
  const name = given.trim().toWellFormed() || 'unnamed';
  if (truncate(name, LIMITS.jobNameCharacters) === name) return name;
  return truncate(name, LIMITS.jobNameCharacters - HASH_LENGTH) + hash('sha256', name).slice(0, HASH_LENGTH);
}

/** If two jobs share a name, the worse result stands. Past the limit, passes are dropped first. */
export function cleanJobResults(given: JobResults): JobResults {
  const seen = new Set<string>();
  const clean = (names: readonly string[]): string[] =>
    names.map(toJobName).filter((name) => !seen.has(name) && seen.add(name));
  const allFailed = clean(given.failed);
  const allSkipped = clean(given.skipped);
  const allPassed = clean(given.passed);

  const maxFailed = LIMITS.jobsPerRun - Math.min(allSkipped.length, RESERVED_FOR_SKIPPED);
  const failed = allFailed.length > maxFailed ? [...allFailed.slice(0, maxFailed - 1), UNTRACKED_JOBS] : allFailed;
  const skipped = allSkipped.slice(0, LIMITS.jobsPerRun - failed.length);
  const passed = allPassed.slice(0, LIMITS.jobsPerRun - failed.length - skipped.length);
  // A complete list clears every job that it neither fails nor skips, so it need not name those that passed.
  const isComplete = given.isComplete && failed === allFailed && skipped.length === allSkipped.length;
  return { ...given, failed, passed, skipped, isComplete };
}
