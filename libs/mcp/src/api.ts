import { LIMITS, type Page, type Route } from '@crowsnest/contracts';
import { errorMessage } from '@crowsnest/utils';
import * as z from 'zod';
import { cut, ToolError } from './answer';

export interface ApiRequest {
  readonly method: Route['method'];
  /** With its query. */
  readonly path: string;
  readonly body?: object;
}

export interface ApiResponse {
  readonly status: number;
  readonly location?: string;
  readonly retryAfter?: string;
  readonly text: string;
}

interface CallOptions {
  /** The path's parameters, in order. */
  readonly params?: readonly (string | number)[];
  readonly query?: Readonly<Record<string, string | number | boolean | undefined>>;
  readonly body?: object;
}

/** The routes of GitHub's API have no schema for their responses. */
type ResponseBody<R, Otherwise> = R extends { response: z.ZodType<infer T> } ? T : Otherwise;

/** A problem document, or an error of GitHub's API. */
const errorSchema = z.object({
  code: z.string().optional(),
  detail: z.string().optional(),
  message: z.string().optional(),
  errors: z.array(z.object({ message: z.string().optional() })).optional(),
});

export class ApiFailure extends ToolError {
  constructor(
    advice: string,
    /** It is absent if there was no response. */
    readonly status: number | undefined,
    readonly reason: string | undefined,
  ) {
    super(advice, { reason: cut(reason, 1_000) });
  }
}

/** Calls Crowsnest's public routes. `send` adds the caller's token, so their rights and their rate limit apply. */
export class Api {
  constructor(private readonly send: (request: ApiRequest) => Promise<ApiResponse>) {}

  async call<R extends Route>(route: R, options: CallOptions = {}): Promise<ResponseBody<R, unknown>> {
    const request = { method: route.method, path: buildPath(route, options), body: options.body };
    let response = await this.sendOrFail(request);
    // A repository that was renamed redirects to its id.
    if (response.location && [301, 307].includes(response.status)) {
      const { pathname, search } = new URL(response.location);
      response = await this.sendOrFail({ ...request, path: pathname.slice(pathname.indexOf('/api/')) + search });
    }
    if (response.status !== route.status) throw toFailure(request, response);
    return JSON.parse(response.text) as ResponseBody<R, unknown>;
  }

  /** Returns nothing if the resource does not exist, or if the caller may not see it. */
  async find<R extends Route>(route: R, options?: CallOptions): Promise<ResponseBody<R, unknown> | undefined> {
    try {
      return await this.call(route, options);
    } catch (error) {
      if (error instanceof ApiFailure && error.status === 404) return undefined;
      throw error;
    }
  }

  async listUpTo<Item>(
    route: Route & { response: z.ZodType<Page<Item>> },
    { params, query }: CallOptions,
    maxPages: number,
  ): Promise<{ items: Item[]; isComplete: boolean }> {
    const items: Item[] = [];
    let cursor: string | null | undefined;
    for (let pages = 0; pages < maxPages && cursor !== null; pages++) {
      const page = await this.call<typeof route>(route, {
        params,
        query: { ...query, limit: LIMITS.pageItems, cursor },
      });
      items.push(...page.items);
      cursor = page.nextCursor;
    }
    return { items, isComplete: cursor === null };
  }

  private sendOrFail(request: ApiRequest): Promise<ApiResponse> {
    return this.send(request).catch((error: unknown) => {
      throw new ApiFailure(adviseOnOutage(request), undefined, errorMessage(error));
    });
  }
}

/** For a part that an answer can do without. The answer must then say that the part is missing. */
export async function orFailure<T>(call: Promise<T>): Promise<T | ApiFailure> {
  try {
    return await call;
  } catch (error) {
    if (error instanceof ApiFailure) return error;
    throw error;
  }
}

function buildPath({ path }: Route, { params = [], query = {} }: CallOptions): string {
  const values = [...params];
  const given = Object.entries(query).flatMap(([name, value]) => (value === undefined ? [] : [[name, `${value}`]]));
  const search = new URLSearchParams(given as [string, string][]).toString();
  return path.replace(/:\w+/g, () => encodeURIComponent(values.shift() ?? '')) + (search && `?${search}`);
}

function toFailure(request: ApiRequest, response: ApiResponse): ApiFailure {
  const { code, detail, message, errors = [] } = parseError(response.text);
  const reason = detail ?? [...new Set([message, ...errors.map((error) => error.message)])].filter(Boolean).join('. ');
  const advice =
    code === 'service-not-configured'
      ? 'This installation does not run the service that is needed. Trying again will not help.'
      : advise(request, response);
  return new ApiFailure(advice, response.status, reason || `The status was ${response.status}.`);
}

function parseError(text: string): z.infer<typeof errorSchema> {
  try {
    return errorSchema.parse(JSON.parse(text));
  } catch {
    return {};
  }
}

function advise(request: ApiRequest, { status, retryAfter }: ApiResponse): string {
  if (status === 401) return 'Crowsnest does not accept the token. Ask the user for a valid one.';
  if (status === 403) return 'This is not allowed, and nothing was changed. Tell the user why, and do not try again.';
  if (status === 404 || status === 410)
    return 'It does not exist, or this token may not see it. Check the name, or use search to find it.';
  if (status === 429) return `The rate limit is used up. Try again in ${Number(retryAfter) || 60} seconds.`;
  if (status >= 400 && status < 500)
    return 'Crowsnest rejected the request, and nothing was changed. Correct the arguments as the reason says.';
  return adviseOnOutage(request);
}

function adviseOnOutage({ method }: ApiRequest): string {
  return method === 'GET'
    ? 'Crowsnest, or a part of it, is unavailable, so the answer is unknown. Try again in a minute.'
    : 'Crowsnest, or a part of it, is unavailable, and the change may or may not have been made. Check that before you try again.';
}
