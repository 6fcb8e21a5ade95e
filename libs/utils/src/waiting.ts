import { setMaxListeners } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { UnavailableError } from './errors';

/** Returns early, without an error, if the signal is aborted. */
export async function sleep(milliseconds: number, signal?: AbortSignal): Promise<void> {
  await delay(milliseconds, undefined, { signal }).catch(() => undefined);
}

/**
 * Throws an `UnavailableError` that names `component` if the work takes too long. The work itself is not cancelled.
 * `p-timeout` is not used, because it creates an error for every call, which cost up to 10% of a request's time.
 */
export function withTimeout<T>(work: Promise<T>, milliseconds: number, component: string): Promise<T> {
  return new Promise((resolve, reject) => {
    const timeOut = (): void =>
      reject(new UnavailableError(`${component} did not answer within ${milliseconds / 1000} s`));
    const timer = setTimeout(timeOut, milliseconds);
    void work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/**
 * Returns a signal that is aborted when `parent` is, or with a `TimeoutError` after the given time.
 * `AbortSignal.any` is not used, because Node 20 can garbage-collect its timeout signal before that fires.
 */
export function timeoutSignal(milliseconds: number, parent?: AbortSignal | null): AbortSignal {
  if (parent?.aborted) return parent;
  const controller = new AbortController();
  if (parent) setMaxListeners(0, parent);
  parent?.addEventListener('abort', () => controller.abort(parent.reason), { signal: controller.signal });
  const abort = (): void => controller.abort(new DOMException('It did not answer in time', 'TimeoutError'));
  setTimeout(abort, milliseconds).unref();
  return controller.signal;
}
