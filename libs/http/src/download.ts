import type { Readable } from 'node:stream';
import { errorCode, errorName, timeoutSignal } from '@crowsnest/utils';
import { EnvHttpProxyAgent, request } from 'undici';
import { guardedLookup, LINK_LOCAL } from './guarded-lookup';
import { isLinkLocal } from './link-local';

const MAX_REDIRECTS = 3;
const IDLE_TIMEOUT_MS = 15_000;
const TOTAL_TIMEOUT_MS = 180_000;

/** Its message never has the URL, which may be signed. */
export class DownloadError extends Error {
  constructor(
    message: string,
    readonly status?: number,
    /** True if the address may not be called at all. */
    readonly isForbidden = false,
    /** True if the status is that of a request without credentials, such as one to a signed link. */
    readonly isAnonymous = false,
  ) {
    super(message);
  }
}

export interface DownloadOptions {
  /** They go only with the first request, and never to where it redirects. */
  readonly credentials?: Readonly<Record<string, string>>;
  readonly signal?: AbortSignal;
}

let dispatcher: EnvHttpProxyAgent | undefined;

/** Streams a file. It follows redirects, but never to a link-local address. */
export async function download(address: string, { credentials, signal }: DownloadOptions = {}): Promise<Readable> {
  dispatcher ??= new EnvHttpProxyAgent({ connect: { lookup: guardedLookup } });
  const options = {
    dispatcher,
    signal: timeoutSignal(TOTAL_TIMEOUT_MS, signal),
    headersTimeout: IDLE_TIMEOUT_MS,
    bodyTimeout: IDLE_TIMEOUT_MS,
  };
  let url = toAllowedUrl(address);
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const headers = { 'user-agent': 'crowsnest', ...(redirects === 0 && credentials) };
    const response = await request(url, { ...options, headers }).catch((error: unknown) => {
      throw toDownloadError(error);
    });
    const { statusCode: status, body } = response;
    if (status >= 200 && status < 300) return body;
    await body.dump().catch(() => undefined);
    const { location } = response.headers;
    if (status >= 400 || typeof location !== 'string')
      throw new DownloadError(`it answered ${status}`, status, false, redirects > 0 || !credentials);
    url = toAllowedUrl(location, url);
  }
  throw new DownloadError('it redirects too often', undefined, true);
}

/** Also takes the errors of the stream that `download` returns. */
export function toDownloadError(error: unknown): DownloadError {
  const code = errorCode(error) ?? errorName(error) ?? 'unknown';
  if (code === LINK_LOCAL) return linkLocalError();
  return new DownloadError(
    /timeout|timedout/i.test(code) ? 'it did not answer in time' : `the connection failed (${code})`,
  );
}

function toAllowedUrl(address: string, base?: URL): URL {
  const url = URL.canParse(address, base?.href) ? new URL(address, base) : undefined;
  if (!url || !/^https?:$/.test(url.protocol))
    throw new DownloadError('its address is not an http or https URL', undefined, true);
  if (isLinkLocal(url.hostname)) throw linkLocalError();
  return url;
}

function linkLocalError(): DownloadError {
  return new DownloadError('its address is link-local, which is not allowed', undefined, true);
}
