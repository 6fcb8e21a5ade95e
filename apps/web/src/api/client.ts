import { ROUTES, type FieldError } from '@crowsnest/contracts';
import * as z from 'zod';
import { showToast } from './toast-store';

type Routes = typeof ROUTES;

/** The routes by method and path. GitHub's routes are left out, and take their types from GitHub's own description. */
type Endpoints = {
  [
    Name in keyof Routes as string extends Routes[Name]['path']
      ? never
      : `${Routes[Name]['method']} ${Routes[Name]['path']}`
  ]: Routes[Name];
};

export type Endpoint = keyof Endpoints;
export type ResponseBody<E> = E extends Endpoint
  ? Endpoints[E] extends { response: z.ZodType<infer T> }
    ? T
    : undefined
  : never;
export type Query = Readonly<Record<string, string | number | boolean | null | undefined>>;

export interface Call {
  readonly params?: Readonly<Record<string, string | number>>;
  readonly query?: Query;
  readonly body?: object;
  readonly headers?: Readonly<Record<string, string>>;
  readonly signal?: AbortSignal;
}

export class ApiError extends Error {
  constructor(
    message: string,
    /** 0 if the server could not be reached. */
    readonly status: number,
    readonly fieldErrors: readonly FieldError[] = [],
    readonly code?: string,
  ) {
    super(message);
  }
}

const SERVICE_NOT_CONFIGURED = 'service-not-configured';

/** Returns true if the installation does not run the optional service that a request needs. */
export function isServiceMissing(error: Error | null): boolean {
  return error instanceof ApiError && error.code === SERVICE_NOT_CONFIGURED;
}

export async function call<E extends Endpoint>(
  endpoint: E,
  { params = {}, ...rest }: Call = {},
): Promise<ResponseBody<E>> {
  const [method = '', pattern = ''] = endpoint.split(' ');
  const path = pattern.replace(/:(\w+)/g, (_, name: string) => encodeURIComponent(params[name] ?? ''));
  const { data } = await send<ResponseBody<E>>(method, path, rest);
  // A read is repeated in the background, so its page shows its warnings itself.
  const warnings = method === 'GET' ? undefined : (data as { warnings?: string[] } | undefined)?.warnings;
  if (warnings?.length) showToast({ text: `Saved, with a warning: ${warnings.join(' ')}` });
  return data;
}

export async function send<T>(
  method: string,
  path: string,
  { query = {}, body, headers, signal }: Call,
): Promise<{ data: T; headers: Headers }> {
  const response = await fetch(withQuery(path, query), {
    method,
    headers,
    signal,
    body: body instanceof Blob ? body : JSON.stringify(body),
  }).catch(() => {
    throw new ApiError('Crowsnest cannot be reached.', 0);
  });
  const data: unknown = await response.json().catch(() => undefined);
  if (response.ok) return { data: data as T, headers: response.headers };
  throw toApiError(response.status, data);
}

/** Appends the parameters that have a value to the path. */
export function withQuery(path: string, query: Query): string {
  const search = new URLSearchParams(
    Object.entries(query).flatMap(([name, value]) => ((value ?? '') === '' ? [] : [[name, String(value)]])),
  );
  return search.size > 0 ? `${path}?${search}` : path;
}

export function describeFieldError({ field, message }: FieldError): string {
  return field ? `${toWords(field)} ${message}` : message;
}

/** For example, `snoozedUntil` becomes "snoozed until". */
function toWords(field: string): string {
  return field.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`).replace(/[_.]/g, ' ');
}

/** Reads either a problem document or an error in GitHub's format. */
export function toApiError(status: number, document: unknown): ApiError {
  const {
    code,
    detail,
    message,
    errors = [],
  } = (document ?? {}) as { code?: string; detail?: string; message?: string; errors?: Partial<FieldError>[] };
  const fieldErrors = errors.map((fieldError) => ({
    ...fieldError,
    message:
      fieldError.message?.replace(new RegExp(`^${fieldError.field?.replace(/\W/g, '.')} `), '') ?? 'is not valid',
  }));
  const githubMessage = fieldErrors.map(describeFieldError).join('; ') || message;
  const text = fieldErrors.reduce(
    (words, { field }) => (field ? words.replace(field, toWords(field)) : words),
    detail ?? '',
  );
  // Only these causes are worth showing for a 5xx. They are matched by text, because GitHub's format has no code.
  const isDown =
    status >= 502 && code !== SERVICE_NOT_CONFIGURED && !/^GitHub|disk is nearly full/.test(detail ?? message ?? '');
  return new ApiError(
    isDown ? 'This service is unavailable.' : text || (githubMessage ?? `The server answered ${status}.`),
    status,
    fieldErrors,
    code,
  );
}
