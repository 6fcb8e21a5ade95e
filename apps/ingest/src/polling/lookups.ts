import { ApiError } from '@crowsnest/contracts';
import { GithubUnavailableError } from '@crowsnest/github';

/** In so many polls, after which the watch does without the answer. */
const MAX_TRIES = 5;

/** The calls of one poll besides its pages of runs. One that fails must not blind the watch to the rest. */
export class Lookups {
  count = 0;
  /** By subject, for those that have failed in this poll: in how many polls they have. */
  readonly tries: Record<string, number> = {};

  constructor(private readonly earlierTries: Readonly<Record<string, number>> = {}) {}

  /** Undefined if it fails. With a `subject`, it is then owed another try. */
  async make<T>(call: Promise<T>, subject?: string): Promise<T | undefined> {
    this.count++;
    try {
      return await call;
    } catch (error) {
      if (!isAboutOneCall(error)) throw error;
      if (subject) this.tries[subject] = (this.earlierTries[subject] ?? 0) + 1;
      return undefined;
    }
  }

  isOwed(subject: string): boolean {
    return (this.tries[subject] ?? MAX_TRIES) < MAX_TRIES;
  }

  isAnyOwed(): boolean {
    return Object.keys(this.tries).some((subject) => this.isOwed(subject));
  }
}

/** A rate limit or a bad token fails every call, and must use up no tries. */
function isAboutOneCall(error: unknown): boolean {
  return error instanceof GithubUnavailableError
    ? !error.retryAfterMs && error.status !== 401
    : error instanceof ApiError;
}
