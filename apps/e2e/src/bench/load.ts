import type { Api } from '@crowsnest/testing';
import autocannon from 'autocannon';

export interface Call {
  readonly path: string;
  /** A call with a body is a POST. */
  readonly body?: string;
  readonly headers?: Readonly<Record<string, string>>;
}

export interface Load {
  readonly connections: number;
  /** No call begins after this time, or past this amount. */
  readonly seconds?: number;
  readonly amount?: number;
  /** If absent, calls are sent as fast as the server accepts them. */
  readonly perSecond?: number;
  readonly next: () => Call;
}

export interface LoadResult {
  readonly completed: number;
  readonly seconds: number;
}

const MAX_SECONDS = 3_600;
/**
 * autocannon would abort its last calls when it stops, leaving their outcome unknown. So it requests this path until
 * they have completed.
 */
const FILLER_PATH = '/healthz';

/** Sends the load, and waits for every response. Throws if any status is not 2xx. */
export function send({ url, token }: Api, load: Load): Promise<LoadResult> {
  const { connections, seconds = Infinity, amount = Infinity, perSecond, next } = load;
  const shared = { 'content-type': 'application/json', ...(token && { authorization: `token ${token}` }) };
  const startedAt = performance.now();
  let started = 0;
  let completed = 0;
  let endedAt = startedAt;
  let failure: Error | undefined;
  const isOver = (): boolean =>
    failure !== undefined || started >= amount || performance.now() - startedAt > seconds * 1000;

  return new Promise((resolve, reject) => {
    const setupRequest = (request: autocannon.Request, context: { path?: string }): autocannon.Request => {
      if (isOver()) return { ...request, method: 'GET', path: FILLER_PATH, body: undefined, headers: {} };
      const { path, body, headers } = next();
      started++;
      context.path = path;
      return { ...request, method: body ? 'POST' : 'GET', path, body, headers: { ...shared, ...headers } };
    };
    const onResponse = (status: number, body: string, { path }: { path?: string }): void => {
      if (path) {
        if (status >= 300) failure ??= new Error(`${path} answered ${status}: ${body.slice(0, 300)}`);
        completed++;
        endedAt = performance.now();
      }
      if (isOver() && completed === started) generator.stop();
    };
    const options = { url, connections, overallRate: perSecond, duration: MAX_SECONDS, timeout: 60, sampleInt: 20 };
    const generator = autocannon({ ...options, requests: [{ setupRequest, onResponse }] }, (error: Error | null) => {
      if (error ?? failure) reject(error ?? (failure as Error));
      else resolve({ completed, seconds: (endedAt - startedAt) / 1000 });
    });
    generator.on('reqError', (error: Error) => {
      failure ??= error;
      generator.stop();
    });
  });
}

export function getRate({ completed, seconds }: LoadResult): number {
  return completed / seconds;
}

/** Gives each of the items in turn, for ever. */
export function cycle<T>(items: readonly T[]): () => T {
  let turn = 0;
  return () => items[turn++ % items.length] as T;
}

export function expectEqual(what: string, found: number, expected: number): void {
  if (found !== expected) throw new Error(`${what}: expected ${expected}, and found ${found}`);
}
