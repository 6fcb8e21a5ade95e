import { ApiError } from '@crowsnest/contracts';
import { GithubUnavailableError } from '@crowsnest/github';

/** After a lookup has failed in this many polls, the watch does without its result. */
const MAX_TRIES = 5;

/** Tracks the calls of one poll other than its pages of runs. One failed call must not hide the other runs. */
export class Lookups {
  count = 0;
  /** For each subject whose lookup failed in this poll, the number of polls in which it has failed. */
  readonly tries: Record<string, number> = {};

  constructor(private readonly earlierTries: Readonly<Record<string, number>> = {}) {}

  /** Returns undefined if the call fails. A call with a `subject` is then retried in a later poll. */
  async attempt<T>(call: Promise<T>, subject?: string): Promise<T | undefined> {
    this.count++;
    try {
      return await call;
    } catch (error) {
      if (!affectsOnlyOneCall(error)) throw error;
      if (subject) this.tries[subject] = (this.earlierTries[subject] ?? 0) + 1;
      return undefined;
    }
  }

  shouldRetry(subject: string): boolean {
    return (this.tries[subject] ?? MAX_TRIES) < MAX_TRIES;
  }

  hasRetries(): boolean {
    return Object.keys(this.tries).some((subject) => this.shouldRetry(subject));
  }
}

/** A rate limit or a bad token makes every call fail, and must not use up the tries. */
function affectsOnlyOneCall(error: unknown): boolean {
  return error instanceof GithubUnavailableError
    ? !error.retryAfterMs && error.status !== 401
    : error instanceof ApiError;
}
