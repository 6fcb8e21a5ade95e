import { ApiError, validationError } from '@crowsnest/contracts';
import { withTimeout, type UnavailableError } from '@crowsnest/utils';
import { GithubRequestError, GithubUnavailableError } from '@crowsnest/github';

const DEFAULT_TIMEOUT_MS = 8_000;

/** For a call to GitHub that a person is waiting for. */
export async function withGithubTimeout<T>(call: Promise<T>, milliseconds = DEFAULT_TIMEOUT_MS): Promise<T> {
  const outcome = await withTimeout(Promise.allSettled([call]), milliseconds, 'GitHub').catch(
    (error: UnavailableError) => {
      throw new GithubUnavailableError(error.message);
    },
  );
  if (outcome[0].status === 'rejected') throw outcome[0].reason;
  return outcome[0].value;
}

/** Turns what GitHub said about a field's value into our answer. */
export function toApiError(error: unknown, field: string, value: string | number): unknown {
  if (error instanceof GithubUnavailableError)
    return new ApiError('github-unavailable', `${error.message}. Try again later.`);
  if (!(error instanceof GithubRequestError)) return error;
  const message =
    error.status === 404 ? `${value} is not on GitHub, or is private` : `${value} cannot be read. ${error.message}`;
  return validationError([{ field, message }], 'not-found');
}
