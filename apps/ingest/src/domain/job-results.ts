import { hash } from 'node:crypto';
import { LIMITS, truncate, type JobResults } from '@crowsnest/contracts';

const HASH_LENGTH = 6;

/** A long name is cut, and ends in a hash of the whole, because matrix legs often differ only at the end. */
export function toJobName(given: string): string {
  const name = given.trim().toWellFormed() || 'unnamed';
  if (truncate(name, LIMITS.jobNameCharacters) === name) return name;
  return truncate(name, LIMITS.jobNameCharacters - HASH_LENGTH) + hash('sha256', name).slice(0, HASH_LENGTH);
}

/** If two jobs share a name, the worse result stands. Past the limit, passes are dropped first. */
export function cleanJobResults(given: JobResults): JobResults {
  const seen = new Set<string>();
  let isCut = false;
  const clean = (names: readonly string[]): string[] =>
    names.map(toJobName).filter((name) => {
      if (seen.has(name)) return false;
      isCut ||= seen.size === LIMITS.jobsPerRun;
      return !isCut && seen.add(name);
    });
  const [failed, skipped, passed] = [clean(given.failed), clean(given.skipped), clean(given.passed)];
  return { ...given, failed, passed, skipped, isComplete: given.isComplete && !isCut };
}
