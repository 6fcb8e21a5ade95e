import type { FieldError, ROUTES } from '@crowsnest/contracts';
import type { z } from 'zod';

type Routes = typeof ROUTES;

/** By method and path. GitHub's routes have no literal paths, and are typed by GitHub's own description. */
type Endpoints = {
  [
    Name in keyof Routes as string extends Routes[Name]['path']
      ? never
      : `${Routes[Name]['method']} ${Routes[Name]['path']}`
  ]: Routes[Name];
};

export type Endpoint = keyof Endpoints;
export type Answer<E> = E extends Endpoint
  ? Endpoints[E] extends { response: z.ZodType<infer T> }
    ? T
    : undefined
  : never;
export type Query = Readonly<Record<string, string | number | boolean | null | undefined>>;

export interface Call {
  readonly params?: Readonly<Record<string, string | number>>;
  readonly query?: Query;
  readonly body?: object;
  readonly signal?: AbortSignal;
}

export class ApiError extends Error {
  constructor(
    message: string,
    /** 0 if the server could not be reached. */
    readonly status: number,
    readonly faults: readonly FieldError[] = [],
  ) {
    super(message);
  }
}

export async function call<E extends Endpoint>(endpoint: E, { params = {}, ...rest }: Call = {}): Promise<Answer<E>> {
  const [method = '', pattern = ''] = endpoint.split(' ');
  const path = pattern.replace(/:(\w+)/g, (_, name: string) => encodeURIComponent(params[name] ?? ''));
  return (await send<Answer<E>>(method, path, rest)).data;
}

export async function send<T>(
  method: string,
  path: string,
  { query = {}, body, signal }: Call,
): Promise<{ data: T; headers: Headers }> {
  const search = new URLSearchParams(
    Object.entries(query).flatMap(([name, value]) => ((value ?? '') === '' ? [] : [[name, String(value)]])),
  );
  const response = await fetch(search.size > 0 ? `${path}?${search}` : path, {
    method,
    signal,
    body: body instanceof Blob ? body : JSON.stringify(body),
  }).catch(() => {
    throw new ApiError('Crowsnest cannot be reached.', 0);
  });
  const data: unknown = await response.json().catch(() => undefined);
  if (response.ok) return { data: data as T, headers: response.headers };
  throw errorOf(response.status, data);
}

/** From a problem document, or from GitHub's form of one. */
function errorOf(status: number, document: unknown): ApiError {
  const {
    detail,
    message,
    errors = [],
  } = (document ?? {}) as { detail?: string; message?: string; errors?: Partial<FieldError>[] };
  const faults = errors.map((fault) => ({
    ...fault,
    message: fault.message?.replace(new RegExp(`^${fault.field?.replace(/\W/g, '.')} `), '') ?? 'is not valid',
  }));
  const ofGithub = faults.map((fault) => [fault.field, fault.message].filter(Boolean).join(' ')).join('; ') || message;
  // Only these causes say more than that something is down. GitHub's form has no code.
  const isDown = status >= 502 && !/^GitHub|disk is nearly full/.test(detail ?? message ?? '');
  return new ApiError(
    isDown ? 'The service behind this is not answering.' : (detail ?? ofGithub ?? `The server answered ${status}.`),
    status,
    faults,
  );
}
