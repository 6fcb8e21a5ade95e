import { setMaxListeners } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { UnavailableError } from './errors';

/** Returns early, without an error, once the signal is aborted. */
export async function sleep(milliseconds: number, signal?: AbortSignal): Promise<void> {
  await delay(milliseconds, undefined, { signal }).catch(() => undefined);
}

/** Doubles with each attempt (counted from 1), with jitter so that rivals do not collide again. */
export function backoffMs(attempt: number, firstMs = 50, longestMs = 5_000): number {
  return Math.min(longestMs, firstMs * 2 ** (attempt - 1)) * (0.5 + Math.random() / 2);
}

/** Stops waiting for the work, which itself goes on. */
export async function withTimeout<T>(work: Promise<T>, milliseconds: number, what: string): Promise<T> {
  let timer: NodeJS.Timeout | undefined;
  const deadline = new Promise<never>((_, reject) => {
    timer = setTimeout(
      () => reject(new UnavailableError(`${what} did not answer within ${milliseconds / 1000} s`)),
      milliseconds,
    );
  });
  try {
    return await Promise.race([work, deadline]);
  } finally {
    clearTimeout(timer);
  }
}

/** Aborts with the other signal, or with a `TimeoutError`. Under `AbortSignal.any`, Node 20 collects a timeout before it fires. */
export function timeoutSignal(milliseconds: number, signal?: AbortSignal | null): AbortSignal {
  if (signal?.aborted) return signal;
  const limited = new AbortController();
  if (signal) setMaxListeners(0, signal);
  signal?.addEventListener('abort', () => limited.abort(signal.reason), { signal: limited.signal });
  setTimeout(() => limited.abort(new DOMException('It did not answer in time', 'TimeoutError')), milliseconds).unref();
  return limited.signal;
}

/** What an optimistic write returns when another writer came first. */
export const VERSION_CONFLICT = Symbol('lost race');

const MAX_RACES = 40;

/** Runs a read, decide and write step again until no other writer gets in between. */
export async function retryOnConflict<T>(step: (race: number) => Promise<T | typeof VERSION_CONFLICT>): Promise<T> {
  for (let race = 1; race <= MAX_RACES; race++) {
    const result = await step(race);
    if (result !== VERSION_CONFLICT) return result;
    await sleep(backoffMs(race, 4, 200));
  }
  throw new UnavailableError('Too many writers are changing the same thing at once');
}
