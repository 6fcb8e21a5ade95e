import { truncate } from '@crowsnest/contracts';
import { guardedLookup, LINK_LOCAL } from '@crowsnest/http';
import { errorCode, HOUR_MS, timeoutSignal } from '@crowsnest/utils';
import { attempt } from 'es-toolkit/util';
import { EnvHttpProxyAgent, request, type Dispatcher } from 'undici';
import * as z from 'zod';
import { TrackerError } from '../../domain/trackers/tracker-error';
import { TIMEOUT_MS, toFailedResult } from '../send-errors';

interface Connection {
  /** What messages call the service. */
  readonly service: string;
  readonly baseUrl: string;
  readonly authorization: string;
  readonly token: string;
  readonly signal?: AbortSignal;
}

type ResponseHeaders = Dispatcher.ResponseData['headers'];

/** A page of GitHub's issues has up to 100 bodies. */
const MAX_RESPONSE_BYTES = 32 * 1024 * 1024;
const MAX_REASON_CHARACTERS = 500;
/** With these errors, no request has left. */
const NOT_CONNECTED = new RegExp(
  `^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UND_ERR_CONNECT_TIMEOUT|${LINK_LOCAL})$|CERT|UNABLE_TO_VERIFY`,
);

/** Jira has `errorMessages`, and `errors` by field. GitHub has `message`, and a list of `errors`. */
const errorBodySchema = z.object({
  message: z.string().optional(),
  errorMessages: z.array(z.string()).optional(),
  errors: z
    .union([
      z.array(z.union([z.string(), z.object({ field: z.string(), code: z.string(), message: z.string() }).partial()])),
      z.record(z.string(), z.string()),
    ])
    .optional(),
});

let dispatcher: EnvHttpProxyAgent | undefined;

/** Calls a tracker's JSON API. It follows no redirect, and repeats no request. */
export class TrackerHttp {
  constructor(private readonly connection: Connection) {}

  get<T>(path: string, schema: z.ZodType<T>): Promise<T> {
    return this.send('GET', path, undefined, schema);
  }

  async send<T>(
    method: 'GET' | 'POST' | 'PATCH',
    path: string,
    body: object | undefined,
    schema: z.ZodType<T>,
  ): Promise<T> {
    const { service, baseUrl, authorization, signal } = this.connection;
    const isWrite = method !== 'GET';
    dispatcher ??= new EnvHttpProxyAgent({ connect: { lookup: guardedLookup }, maxResponseSize: MAX_RESPONSE_BYTES });
    let response: Dispatcher.ResponseData, text: string;
    try {
      response = await request(baseUrl + path, {
        dispatcher,
        method,
        body: body && JSON.stringify(body),
        headers: {
          authorization,
          accept: 'application/json',
          'content-type': 'application/json',
          'user-agent': 'crowsnest',
        },
        signal: timeoutSignal(TIMEOUT_MS, signal),
      });
      text = await response.body.text();
    } catch (error) {
      const mayHaveApplied = isWrite && !NOT_CONNECTED.test(errorCode(error) ?? '');
      throw new TrackerError(`${service}: ${toFailedResult(error).error}`, { isTransient: true, mayHaveApplied });
    }
    const [, json] = attempt((): unknown => JSON.parse(text));
    if (response.statusCode >= 300) throw this.toError(response, json, isWrite);
    const parsed = schema.safeParse(json);
    if (parsed.success) return parsed.data;
    throw new TrackerError(`The answer is not that of ${service}'s API. Check the tracker's URL`, {
      isTransient: true,
      mayHaveApplied: isWrite,
    });
  }

  private toError(
    { statusCode: status, headers }: Dispatcher.ResponseData,
    json: unknown,
    isWrite: boolean,
  ): TrackerError {
    const { service, token } = this.connection;
    const reason = truncate(describeErrorBody(json).replaceAll(token, '…'), MAX_REASON_CHARACTERS);
    const advice =
      status === 401
        ? 'The token is wrong or has expired'
        : status < 400 && 'Redirects are not followed. Check the URL and the project';
    const retryAfterMs = getRetryAfterMs(status, headers);
    // GitHub also answers 403 when a rate limit applies.
    const isThrottled =
      status === 429 || (status === 403 && (retryAfterMs !== undefined || /rate limit/i.test(reason)));
    const isOutage = status >= 500 || status === 408;
    const details = [reason.replace(/\.$/, ''), advice].filter(Boolean).join('. ');
    return new TrackerError(`${service} answered ${status}${details && `: ${details}`}`, {
      isTransient: isThrottled || isOutage || status === 409,
      mayHaveApplied: isWrite && isOutage,
      retryAfterMs: Math.min(HOUR_MS, retryAfterMs ?? (isThrottled ? 60_000 : 0)),
    });
  }
}

function describeErrorBody(json: unknown): string {
  const { message, errorMessages = [], errors = [] } = errorBodySchema.safeParse(json).data ?? {};
  const byField = Array.isArray(errors)
    ? errors.map((error) =>
        typeof error === 'string' ? error : [error.field, error.message ?? error.code].filter(Boolean).join(': '),
      )
    : Object.entries(errors).map(([field, text]) => `${field}: ${text}`);
  return [message, ...errorMessages, ...byField].filter(Boolean).join('; ');
}

function getRetryAfterMs(status: number, headers: ResponseHeaders): number | undefined {
  // Jira Data Center sends 0 with every answer while the caller has calls left.
  const seconds = Number(headers['retry-after']);
  if (seconds > 0) return 1000 * seconds;
  const remaining = headers['x-ratelimit-remaining'];
  if (remaining === undefined ? status !== 429 : remaining !== '0') return undefined;
  // GitHub gives epoch seconds, and Jira Cloud gives an ISO 8601 time.
  const reset = String(headers['x-ratelimit-reset']);
  const resetsAt = 1000 * Number(reset) || Date.parse(reset);
  return resetsAt > Date.now() ? resetsAt - Date.now() : undefined;
}
