import {
  getEditableTeams,
  GITHUB_API_PATH,
  hasRole,
  notFound,
  parseGithubInput,
  type ListQuery,
} from '@crowsnest/contracts';
import type { User } from '@crowsnest/entities';
import { omitEmptyParameters, parseGithubBody } from '@crowsnest/platform';
import type { FastifyReply, FastifyRequest } from 'fastify';
import type * as z from 'zod';
import type { AccountDirectory } from '../core/account-directory';
import type { Account } from '../model/accounts';
import type { RequestContext } from '../model/context';
import type { ListPage } from '../paging/read-page';
import type { Json, View } from '../presenters/view';
import type { Reader } from '../store/reader';
import { buildLinkHeader } from './link-header';

export interface Exchange {
  readonly request: FastifyRequest;
  readonly reply: FastifyReply;
}

/** One request to GitHub's API. It parses the input and sets the response's headers. */
export class ApiCall implements RequestContext, View {
  readonly api: string;

  constructor(
    readonly exchange: Exchange,
    readonly viewer: User,
    readonly web: string,
    /** Commands do not read through it, so the response to a write shows that write. */
    readonly reader: Reader,
    private readonly directory: AccountDirectory,
  ) {
    this.api = web + GITHUB_API_PATH;
  }

  get isReadOnly(): boolean {
    return this.exchange.request.caller?.role === 'viewer';
  }

  get editableTeams(): readonly string[] | undefined {
    return getEditableTeams(this.exchange.request.caller);
  }

  get members(): readonly string[] {
    return (this.exchange.request.identity?.users ?? [])
      .filter(({ role }) => hasRole(role, 'member'))
      .map(({ login }) => login);
  }

  get traceparent(): string {
    return this.exchange.request.span.traceparent;
  }

  getAccountSummary(login: string): Promise<Account> {
    return this.directory.getCached(login, this.reader);
  }

  param(name: string): string {
    return (this.exchange.request.params as Record<string, string | undefined>)[name] ?? '';
  }

  /** A path parameter that is not a whole number gets a 404. */
  number(name: string): number {
    const input = this.param(name);
    if (!/^\d{1,16}$/.test(input) || !Number.isSafeInteger(Number(input))) throw notFound();
    return Number(input);
  }

  body<T>(resource: string, schema: z.ZodType<T>): T {
    return parseGithubBody(this.exchange.request, resource, schema);
  }

  query<T>(resource: string, schema: z.ZodType<T>): T {
    return parseGithubInput(resource, schema, omitEmptyParameters(this.exchange.request.query));
  }

  accepts(mediaType: RegExp): boolean {
    return mediaType.test(this.exchange.request.headers.accept ?? '');
  }

  /** Presents one page, and sets its `Link` header. */
  page<Item>(query: ListQuery, page: ListPage<Item>, present: (item: Item) => Json | Promise<Json>): Promise<Json[]> {
    const { request, reply } = this.exchange;
    const links = buildLinkHeader(this.web + request.url, query, page);
    if (links) void reply.header('link', links);
    return Promise.all(page.items.map(async (item) => present(item)));
  }

  /** Sets the `Location` header. */
  created(resource: Json): Json {
    void this.exchange.reply.header('location', resource.url);
    return resource;
  }
}
