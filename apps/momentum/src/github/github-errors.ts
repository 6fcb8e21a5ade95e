import { ApiError, validationError } from '@crowsnest/contracts';
import { GithubRequestError, GithubUnavailableError } from '@crowsnest/github';
import { withTimeout, type UnavailableError } from '@crowsnest/utils';

const DEFAULT_TIMEOUT_MS = 8_000;

/** Limits the time of a call to GitHub that a user is waiting for. */
export async function withGithubTimeout<T>(call: Promise<T>, milliseconds = DEFAULT_TIMEOUT_MS): Promise<T> {
  // The call is settled first, so that an outage of PostgreSQL within it is not taken for the timeout.
  const settled = await withTimeout(Promise.allSettled([call]), milliseconds, 'GitHub').catch(
    (error: UnavailableError) => {
      throw new GithubUnavailableError(error.message);
    },
  );
  if (settled[0].status === 'rejected') throw settled[0].reason;
  return settled[0].value;
}

/** Converts an error from GitHub into an API error about one field of the request. */
export function toApiError(error: unknown, field: string, value: string | number): unknown {
  if (error instanceof GithubUnavailableError)
    return new ApiError('github-unavailable', `${error.message}. Try again later.`);
  if (!(error instanceof GithubRequestError)) return error;
  const message =
    error.status === 404 ? `${value} is not on GitHub, or is private` : `${value} cannot be read. ${error.message}`;
  return validationError([{ field, message }], 'not-found');
}
