import { GithubRequestError, GithubUnavailableError } from '@crowsnest/github';
import { DownloadError, toDownloadError } from '@crowsnest/http';
import { ZodError } from 'zod';
import { HostError } from './ci-host';

export interface HostInfo {
  readonly name: string;
  /** What the admin can do if the host refuses. */
  readonly tokenAdvice: string;
}

/** Turns whatever a call throws into a `HostError` about `what`, such as "the log". */
export async function callHost<T>(host: HostInfo, what: string, call: () => Promise<T>): Promise<T> {
  try {
    return await call();
  } catch (error) {
    throw toHostError(host, what, error);
  }
}

/** Like `callHost`, for a download, which can also fail after it has begun. */
export async function streamFromHost(
  host: HostInfo,
  what: string,
  open: () => Promise<AsyncIterable<Uint8Array> & { on(event: 'error', listener: () => void): unknown }>,
): Promise<AsyncIterable<Uint8Array>> {
  const stream = await callHost(host, what, open);
  // If it fails before anything reads it, the error must wait for the reader.
  stream.on('error', () => undefined);
  async function* read(): AsyncGenerator<Uint8Array> {
    try {
      yield* stream;
    } catch (error) {
      throw toHostError(host, what, toDownloadError(error));
    }
  }
  return read();
}

function toHostError({ name, tokenAdvice }: HostInfo, what: string, error: unknown): unknown {
  if (error instanceof ZodError) return new HostError(`${name}'s answer about ${what} was not understood.`, false);
  if (error instanceof GithubUnavailableError) return new HostError(`${error.message}.`, true, error.retryAfterMs);
  if (!(error instanceof GithubRequestError || error instanceof DownloadError)) return error;

  const { status } = error;
  // A log can be missing for a moment after its job has ended.
  if (status === 404) return new HostError(`${name} did not find ${what} (404), or the token cannot see it.`, true);
  if (status === 410) return new HostError(`${name} no longer keeps ${what} (410).`, false);
  // A signed link expires within a minute, and the next attempt gets a new one.
  if (status === 403 && error instanceof DownloadError && error.isAnonymous)
    return new HostError(`${name}'s storage refused access to ${what} (403).`, true);
  if (status === 401 || status === 403)
    return new HostError(`${name} refused access to ${what} (${status}). ${tokenAdvice}`, status === 401);
  const reason = status === undefined ? error.message : `it answered ${status}`;
  const isTransient = status === undefined ? !(error as DownloadError).isForbidden : status === 429 || status >= 500;
  return new HostError(`Could not get ${what} from ${name}: ${reason}.`, isTransient);
}
