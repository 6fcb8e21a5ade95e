import {
  ApiError,
  LIMITS,
  problemSchema,
  validationError,
  type ApiErrorCode,
  type Caller,
  type Page,
  type Route,
} from '@crowsnest/contracts';
import type { BackendName } from '@crowsnest/settings';
import { UnavailableError } from '@crowsnest/utils';
import { Injectable } from '@nestjs/common';
import type * as z from 'zod';
import { BackendClient, getTimeoutMs } from './backend.client';

type BackendRoute<Body> = Route & { readonly service: BackendName; readonly response: z.ZodType<Body> };

/** A list becomes a repeated parameter. */
type Query = Readonly<Record<string, string | readonly string[] | undefined>>;

/** Returns the route with the parameter `:id` of its path filled in. */
export function withId<R extends Route>(route: R, id: string): R {
  return { ...route, path: route.path.replace(':id', () => encodeURIComponent(id)) };
}

/** Calls another service's routes on behalf of a caller. */
@Injectable()
export class BackendApi {
  constructor(private readonly backends: BackendClient) {}

  async get<Body>(route: BackendRoute<Body>, query: Query, caller: Caller | null): Promise<Body> {
    const parameters = Object.entries(query).flatMap(([name, value = []]) =>
      [value].flat().map((item): [string, string] => [name, item]),
    );
    const body = await this.call(route, `${route.path}?${new URLSearchParams(parameters).toString()}`, caller);
    if (body === undefined) throw new UnavailableError(`The ${route.service} service answers 404`);
    return body;
  }

  /** Returns nothing if there is no such resource. */
  findById<Body>(route: BackendRoute<Body>, id: string, caller: Caller | null): Promise<Body | undefined> {
    return this.call(route, withId(route, id).path, caller);
  }

  async listAll<Item>(
    route: BackendRoute<Page<Item>>,
    caller: Caller | null,
    query: Record<string, string> = {},
  ): Promise<Item[]> {
    const items: Item[] = [];
    for await (const item of this.scan(route, caller, query)) items.push(item);
    return items;
  }

  /** Reads a page only when its first item is needed. */
  async *scan<Item>(route: BackendRoute<Page<Item>>, caller: Caller | null, query: Query = {}): AsyncGenerator<Item> {
    let cursor: string | null = null;
    do {
      const page: Page<Item> = await this.get(
        route,
        { ...query, limit: String(LIMITS.pageItems), ...(cursor && { cursor }) },
        caller,
      );
      yield* page.items;
      cursor = page.nextCursor;
    } while (cursor);
  }

  /** Returns nothing if there is no such resource. */
  postById<Body>(route: BackendRoute<Body>, id: string, content: object, caller: Caller): Promise<Body | undefined> {
    return this.call(route, withId(route, id).path, caller, Buffer.from(JSON.stringify(content)));
  }

  /** For a route without parameters. `publicUrl` is the base of the links in the answer. */
  async post<Body>(route: BackendRoute<Body>, content: object, caller: Caller, publicUrl?: string): Promise<Body> {
    const body = await this.call(route, route.path, caller, Buffer.from(JSON.stringify(content)), publicUrl);
    if (body === undefined) throw new UnavailableError(`The ${route.service} service answers 404`);
    return body;
  }

  isDeployed(service: BackendName): boolean {
    return this.backends.names.includes(service);
  }

  private async call<Body>(
    route: BackendRoute<Body>,
    url: string,
    caller: Caller | null,
    content?: Buffer,
    publicUrl?: string,
  ): Promise<Body | undefined> {
    const { service, method, response } = route;
    const headers = content ? { 'content-type': 'application/json' } : {};
    const { status, body } = await this.backends.send(
      service,
      { method, path: url, headers, identity: { caller, publicUrl }, body: content },
      getTimeoutMs(route),
    );
    if (status === 404) return undefined;
    if (status === 400) throw validationError(problemSchema.parse(JSON.parse(body.toString())).errors ?? []);
    if (status === 403 || status === 409) {
      const { code, detail } = problemSchema.parse(JSON.parse(body.toString()));
      throw new ApiError(code as ApiErrorCode, detail);
    }
    if (status !== route.status) throw new UnavailableError(`The ${service} service answers ${status}`);
    return response.parse(JSON.parse(body.toString()));
  }
}
