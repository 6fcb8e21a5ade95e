import pRetry from 'p-retry';
import { UnavailableError } from './errors';

/** What an optimistic write returns if another writer changed the item first. */
export const VERSION_CONFLICT = Symbol('VERSION_CONFLICT');

const MAX_CONFLICT_ATTEMPTS = 40;

class ConflictError extends Error {}

/** Repeats a read-modify-write step for as long as it returns `VERSION_CONFLICT`. An error is not retried. */
export async function retryOnConflict<T>(step: (attempt: number) => Promise<T | typeof VERSION_CONFLICT>): Promise<T> {
  const attemptStep = async (attempt: number): Promise<T> => {
    const result = await step(attempt);
    if (result === VERSION_CONFLICT) throw new ConflictError();
    return result;
  };
  try {
    return await pRetry(attemptStep, {
      retries: MAX_CONFLICT_ATTEMPTS - 1,
      minTimeout: 2,
      maxTimeout: 150,
      randomize: true,
      shouldRetry: ({ error }) => error instanceof ConflictError,
    });
  } catch (error) {
    if (!(error instanceof ConflictError)) throw error;
    throw new UnavailableError('Too many writers are changing the same item at once');
  }
}

/**
 * Exponential backoff with jitter, for loops that `p-retry` does not fit, such as a consumer that runs until it is
 * stopped. Attempts are counted from 1.
 */
export function backoffMs(attempt: number, initialMs = 50, maxMs = 5_000): number {
  return Math.min(maxMs, initialMs * 2 ** (attempt - 1)) * (0.5 + Math.random() / 2);
}
