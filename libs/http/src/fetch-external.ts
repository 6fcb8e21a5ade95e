import { timeoutSignal } from '@crowsnest/utils';
import { EnvHttpProxyAgent, fetch, type RequestInit, type Response } from 'undici';

/** GitHub gives up on a query after 10 s. */
const TIMEOUT_MS = 15_000;

let dispatcher: EnvHttpProxyAgent | undefined;

/** `fetch` with a time limit, through `HTTPS_PROXY` unless `NO_PROXY` says otherwise. */
export function fetchExternal(url: string, init: RequestInit = {}): Promise<Response> {
  dispatcher ??= new EnvHttpProxyAgent();
  return fetch(url, { ...init, dispatcher, signal: timeoutSignal(TIMEOUT_MS, init.signal) });
}
